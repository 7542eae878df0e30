"""Finite elements on immersed, hierarchical B-splines, for any outline and any energy form."""
