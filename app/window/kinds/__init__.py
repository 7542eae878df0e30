"""What the window has for each kind of scene."""
