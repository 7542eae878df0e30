"""Result files and playback."""
