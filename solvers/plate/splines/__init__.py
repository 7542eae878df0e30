"""The modal engine's structure: Kirchhoff's plate theory on immersed quintic B-splines."""
