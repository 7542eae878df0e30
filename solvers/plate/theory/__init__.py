"""Thin-plate (Kirchhoff) theory, which every plate engine shares."""
