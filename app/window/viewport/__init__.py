"""The middle of the window: the canvas, its colour bar and its timeline."""
