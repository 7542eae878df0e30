"""Laplace's equation by the method of fundamental solutions."""
