"""Draws fields, charts and previews as pixels, without Qt: for the window, pictures and video."""
