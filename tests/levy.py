"""A rectangle supported on its left and right, by Lévy's separation w = sin(m π x / a) Y(y).

Y is found with cubic Hermite elements. Nothing here comes from the solvers.
"""

import numpy as np
from scipy.linalg import eigh


def _hermite(h):
    """Y, Y′ and Y″ of the four functions at Gauss points, with those points and their weights."""
    t, weights = np.polynomial.legendre.leggauss(6)
    t = (t + 1) / 2
    functions = [[1, 0, -3, 2], [0, h, -2 * h, h], [0, 0, 3, -2], [0, 0, -h, h]]
    Y = [[np.polynomial.Polynomial(f).deriv(n)(t) / h**n for f in functions] for n in range(3)]
    return *np.array(Y), t, weights * h / 2


def frequencies(a, b, density, moduli, thickness, lines=(), held=(), elements=40):
    """Return the lowest ten frequencies in hertz. `thickness` is a function of y, from 0 to b.

    `moduli` are Ex, Ey, G and ν_xy. Each of `lines` is y, and a function of the wavenumber that
    gives the stiffness to moving, that to turning, and the mass, for each metre.
    """
    (Ex, Ey, G, nu), h, found = moduli, b / elements, []
    Qx, Qy, Qxy = np.array([Ex, Ey, nu * Ey]) / (1 - nu**2 * Ey / Ex)
    Y, Y1, Y2, t, weights = _hermite(h)
    kept = np.delete(np.arange(2 * elements + 2), [2 * round(y / h) for y in held])
    for k in np.pi * np.arange(1, 8) / a:
        K, M = np.zeros((2, 2 * elements + 2, 2 * elements + 2))
        for e in range(elements):
            H, own = thickness(h * (e + t)) + 0 * t, np.s_[2 * e : 2 * e + 4, 2 * e : 2 * e + 4]
            w = weights * H**3 / 12
            K[own] += Qx * k**4 * Y * w @ Y.T + Qy * Y2 * w @ Y2.T + 4 * G * k**2 * Y1 * w @ Y1.T
            K[own] -= Qxy * k**2 * (Y * w @ Y2.T + Y2 * w @ Y.T)
            M[own] += density * Y * weights * H @ Y.T
        for y, line in lines:
            n, (moving, turning, mass) = 2 * round(y / h), line(k)
            K[n, n] += moving
            K[n + 1, n + 1] += turning
            M[n, n] += mass
        found += list(eigh(M[np.ix_(kept, kept)], K[np.ix_(kept, kept)])[0][-10:] ** -0.5)
    return np.sort(found)[:10] / (2 * np.pi)
