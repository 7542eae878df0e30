"""What every part of the window uses: the theme, preferences and background tasks."""
