"""Laplace scenes with exact answers."""

import numpy as np
from plate_studio.solvers import load_scene

STRENGTHS = (1, -0.6, 0.8)
# The instances of the benchmark laplace-dirichlet-2d, version 1, from
# github.com/concept-collection/fastandaccurate: the boundary, and how far off the sources lie.
INSTANCES = {
    "disk-easy": ({"shape": "circle", "radius": 1}, 0.5),
    "star-medium": ({"shape": "star", "radius": 1, "depth": 0.2, "lobes": 3}, 0.4),
    "star-hard": ({"shape": "star", "radius": 1, "depth": 0.3, "lobes": 5}, 0.08),
    "flower-15": ({"shape": "star", "radius": 1, "depth": 0.2, "lobes": 15}, 0.25),
    "square-corners": ({"shape": "superellipse", "width": 2, "height": 2, "power": 100}, 0.25),
    "star-nearfield": ({"shape": "star", "radius": 1, "depth": 0.3, "lobes": 5}, 0.08),
}
DISC = {"shape": "circle", "radius": 1}
SQUARE = {"shape": "rectangle", "width": 2, "height": 2}
L_SHAPE = {"shape": "polygon", "points": [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]}


def laplace(outline, edges, precision="single", **keys):
    """Probes may be plain points."""
    run = {"precision": precision} | keys.pop("run", {})
    probes = [p if isinstance(p, dict) else {"at": p} for p in keys.pop("probes", [])]
    outline = outline | {"edges": edges}
    return load_scene({"kind": "laplace", "outline": outline, "run": run, "probes": probes} | keys)


def rim(shape, theta):
    """The boundary's points at these polar angles, and its outward normals, as complex numbers."""
    way = np.exp(1j * theta)
    if shape["shape"] == "superellipse":
        z = way * (way.real**100 + way.imag**100) ** -0.01
        normal = z.real**99 + 1j * z.imag**99
    else:
        depth, lobes = shape.get("depth", 0), shape.get("lobes", 0)
        z = way * (1 + depth * np.cos(lobes * theta))
        normal = z + 1j * way * depth * lobes * np.sin(lobes * theta)
    return z, normal / abs(normal)


def sources_of(name):
    shape, distance = INSTANCES[name]
    z, normal = rim(shape, 2 * np.pi * np.arange(3) / 3 + 0.4)
    return z + distance * normal


def targets_of(name):
    shape = INSTANCES[name][0]
    rays = rim(shape, 2 * np.pi * np.arange(32) / 32 + 0.13)[0]
    targets = [np.zeros(1), np.outer(np.arange(1, 10) / 10, rays).ravel()]
    depths = np.array([0.005, 0.01, 0.02, 0.05])[:, None]
    if name == "square-corners":
        z = rim(shape, np.pi / 4 + np.pi / 2 * np.arange(4))[0]
        targets.append((z - depths * z / abs(z)).ravel())
    if name == "star-nearfield":
        z, normal = rim(shape, 2 * np.pi * np.arange(8) / 8 + 0.07)
        targets.append((z - depths * normal).ravel())
    return np.concatenate(targets)


def formula_of(sources, strengths=STRENGTHS):
    terms = (
        f"{c:+} * log(hypot(x {-s.real:+}, y {-s.imag:+}))"
        for c, s in zip(strengths, sources.tolist(), strict=True)
    )
    return " ".join(terms).lstrip("+")


def potential(z, sources, strengths=STRENGTHS):
    return np.log(abs(z[:, None] - sources)) @ np.array(strengths)


def points(z):
    return np.column_stack([z.real, z.imag])
