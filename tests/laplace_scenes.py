"""Laplace scenes for the tests, and harmonic functions that solve them exactly."""

import numpy as np
from plate_studio.solvers import load_scene

# The instances of the benchmark laplace-dirichlet-2d, version 1, from
# github.com/concept-collection/fastandaccurate: the boundary, and how far off the sources lie.
BENCHMARK_INSTANCES = {
    "disk-easy": ({"shape": "circle", "radius": 1}, 0.5),
    "star-medium": ({"shape": "star", "radius": 1, "depth": 0.2, "lobes": 3}, 0.4),
    "star-hard": ({"shape": "star", "radius": 1, "depth": 0.3, "lobes": 5}, 0.08),
    "flower-15": ({"shape": "star", "radius": 1, "depth": 0.2, "lobes": 15}, 0.25),
    "square-corners": ({"shape": "superellipse", "width": 2, "height": 2, "power": 100}, 0.25),
    "star-nearfield": ({"shape": "star", "radius": 1, "depth": 0.3, "lobes": 5}, 0.08),
}
# The strengths of the three sources of that benchmark's exact solution.
_BENCHMARK_STRENGTHS = (1, -0.6, 0.8)

DISC = {"shape": "circle", "radius": 1}
SQUARE = {"shape": "rectangle", "width": 2, "height": 2}
L_SHAPE = {"shape": "polygon", "points": [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]}


def laplace(outline, edges, precision="single", run=None, probes=(), **keys):
    """Return a Laplace scene with these boundary conditions on its outline. `probes` are points."""
    data = {
        "kind": "laplace",
        "outline": outline | {"edges": edges},
        "run": {"precision": precision} | (run or {}),
        "probes": [{"at": point} for point in probes],
    }
    return load_scene(data | keys)


def xy(z):
    """Convert complex points to an array of shape (n, 2)."""
    return np.column_stack([z.real, z.imag])


def log_potential(z, sources, strengths):
    """Return the sum of c log |z − a| over sources at complex points a, with strengths c."""
    return np.log(abs(z[:, None] - sources)) @ np.array(strengths)


def log_potential_formula(sources, strengths):
    """Return `log_potential` as a scene's formula."""
    terms = (
        f"{strength:+} * log(hypot(x {-source.real:+}, y {-source.imag:+}))"
        for strength, source in zip(strengths, sources.tolist(), strict=True)
    )
    return " ".join(terms).lstrip("+")


def benchmark_potential(name, z):
    """Return the exact solution of a benchmark instance at complex points."""
    shape, distance = BENCHMARK_INSTANCES[name]
    on_boundary, normals = _boundary_at_angles(shape, 2 * np.pi * np.arange(3) / 3 + 0.4)
    return log_potential(z, on_boundary + distance * normals, _BENCHMARK_STRENGTHS)


def benchmark_targets(name):
    """Return the complex points at which the benchmark measures an instance's error."""
    shape = BENCHMARK_INSTANCES[name][0]
    rays = _boundary_at_angles(shape, 2 * np.pi * np.arange(32) / 32 + 0.13)[0]
    targets = [np.zeros(1), np.outer(np.arange(1, 10) / 10, rays).ravel()]
    depths = np.array([0.005, 0.01, 0.02, 0.05])[:, None]
    if name == "square-corners":
        z = _boundary_at_angles(shape, np.pi / 4 + np.pi / 2 * np.arange(4))[0]
        targets.append((z - depths * z / abs(z)).ravel())
    if name == "star-nearfield":
        z, normals = _boundary_at_angles(shape, 2 * np.pi * np.arange(8) / 8 + 0.07)
        targets.append((z - depths * normals).ravel())
    return np.concatenate(targets)


def _boundary_at_angles(shape, theta):
    """Return a benchmark boundary's complex points at polar angles, and its outward normals."""
    ray = np.exp(1j * theta)
    if shape["shape"] == "superellipse":
        z = ray * (ray.real**100 + ray.imag**100) ** -0.01
        normals = z.real**99 + 1j * z.imag**99
    else:
        depth, lobes = shape.get("depth", 0), shape.get("lobes", 0)
        z = ray * (1 + depth * np.cos(lobes * theta))
        normals = z + 1j * ray * depth * lobes * np.sin(lobes * theta)
    return z, normals / abs(normals)
