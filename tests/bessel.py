"""A disc's exact frequencies. Nothing here comes from the solvers."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ivp, jvp


def disc_frequencies(scene, edges, count):
    """The roots of the Bessel determinant (Leissa 1969, section 2.1)."""
    solid, radius = scene.plate.solid, scene.region.size[0] / 2
    nu = solid.poisson_ratio

    def determinant(x, n):
        rows = []
        for bessel, sign in ((jvp, -1), (ivp, 1)):
            w, w1, w2 = (x**d * bessel(n, x, d) for d in range(3))
            moment, shear = w2 + nu * (w1 - n**2 * w), sign * x**2 * w1 - (1 - nu) * n**2 * (w1 - w)
            rows.append({"clamped": (w, w1), "supported": (w, moment)}.get(edges, (moment, shear)))
        return rows[0][0] * rows[1][1] - rows[0][1] * rows[1][0]

    roots = []
    for n in range(24):
        x = np.arange(max(1, 0.7 * n), 26, 0.1)
        for k in np.flatnonzero(np.diff(np.sign(determinant(x, n)))):
            roots += [brentq(determinant, x[k], x[k + 1], (n,))] * (2 if n else 1)
    speed = scene.plate.thickness * np.sqrt(
        solid.youngs_modulus / (12 * (1 - nu**2) * solid.density)
    )
    return speed * (np.sort(roots)[:count] / radius) ** 2 / (2 * np.pi)
