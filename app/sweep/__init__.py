"""Solving one scene for many values, in other processes. It has no Qt."""
