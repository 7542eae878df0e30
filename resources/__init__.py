"""Example scenes and the material library."""
