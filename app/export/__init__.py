"""Result files, playback and video."""
