"""The tools, which turn clicks and drags on the canvas into edits of the scene."""
