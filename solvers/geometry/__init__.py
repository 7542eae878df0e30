"""Plane geometry: exact curves, closed loops of them with their corners, and regions with holes."""
