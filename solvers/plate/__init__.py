"""Thin (Kirchhoff) plates: the physics that every engine shares."""
