"""Outlines of exact curves that know their real corners."""
