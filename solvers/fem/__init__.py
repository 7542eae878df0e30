"""Finite elements on immersed, hierarchical B-splines, for any outline and any energy form.

Three systems of coordinates are used:

- *Points* are in the scene, in metres, as arrays of shape (..., 2).
- *z* is in the `ReferenceFrame`, where the domain's area is 1, as complex numbers.
- *Positions* are on the `HierarchicalGrid`, in units of its largest cells, as complex numbers.
"""
