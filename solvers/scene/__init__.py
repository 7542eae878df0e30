"""Scenes: frozen, validated values in SI, and their files."""
