"""Changing one thing about a plate until a mode sounds a note."""
