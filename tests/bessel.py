"""The exact natural frequencies of a flat disc. Nothing here comes from the solvers."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ivp, jvp

# Roots are looked for below this wavenumber, in 1 / radius. About 160 modes lie below it.
_MAX_WAVENUMBER = 26
# They are looked for with up to this many nodal diameters.
_MAX_ORDER = 23
# The step in wavenumber of the search for changes of sign. Roots of one order are about π apart.
_SEARCH_STEP = 0.1


def _frequency_determinant(k, m, nu, edges):
    """Return the determinant of the boundary conditions on J_m(k r) and I_m(k r) at r = 1."""
    columns = []
    for bessel, laplacian_sign in ((jvp, -1), (ivp, 1)):
        w, slope, curvature = (k**d * bessel(m, k, d) for d in range(3))
        moment = curvature + nu * (slope - m**2 * w)
        shear = laplacian_sign * k**2 * slope - (1 - nu) * m**2 * (slope - w)
        conditions = {"clamped": (w, slope), "supported": (w, moment), "free": (moment, shear)}
        columns.append(conditions[edges])
    (a, b), (c, d) = columns
    return a * d - b * c


def disc_frequencies(scene, edges, count):
    """Return the lowest `count` frequencies in hertz of a scene's disc, with pairs repeated.

    `edges` is "free", "supported" or "clamped". The wavenumbers are the roots of the Bessel
    determinant (Leissa 1969, section 2.1).
    """
    solid = scene.plate.material_constants
    nu = solid.poisson_ratio
    roots = []
    for m in range(_MAX_ORDER + 1):
        k = np.arange(max(1, 0.7 * m), _MAX_WAVENUMBER, _SEARCH_STEP)
        for n in np.flatnonzero(np.diff(np.sign(_frequency_determinant(k, m, nu, edges)))):
            root = brentq(_frequency_determinant, k[n], k[n + 1], (m, nu, edges))
            roots += [root, root] if m else [root]
    radius = scene.region.size[0] / 2
    kappa = scene.plate.thickness * np.sqrt(
        solid.youngs_modulus / (12 * (1 - nu**2) * solid.density)
    )
    return kappa * (np.sort(roots)[:count] / radius) ** 2 / (2 * np.pi)
