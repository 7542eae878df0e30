"""Plays sound: that of finished runs, and live notes from a mixer in a process of its own."""
