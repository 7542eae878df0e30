"""Playing sound: finished runs, and live notes in a process of their own."""
