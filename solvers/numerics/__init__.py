"""Numerical methods that know nothing of plates or scenes."""
