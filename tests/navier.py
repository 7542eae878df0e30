"""A struck, supported rectangle by Navier's double sine series.

Each mode is a damped oscillator, solved in closed form. Nothing here comes from the solvers.
"""

import numpy as np
from scipy.special import j0


class Navier:
    def __init__(self, scene, orders=24):
        solid, self.thickness = scene.plate.material_constants, scene.plate.thickness
        self.E, self.nu = solid.youngs_modulus, solid.poisson_ratio
        self.a, self.b, self.strikes = scene.outline.width, scene.outline.height, scene.strikes
        m, n = np.mgrid[1 : orders + 1, 1 : orders + 1].reshape(2, -1)
        self.kx, self.ky = m * np.pi / self.a, n * np.pi / self.b
        self.k = np.hypot(self.kx, self.ky)
        self.omega = (
            self.thickness * np.sqrt(self.E / (12 * (1 - self.nu**2) * solid.density)) * self.k**2
        )
        self.mass = solid.density * self.thickness * self.a * self.b / 4
        (f1, t1), (f2, t2) = scene.plate.decay
        slope = (1 / t2 - 1 / t1) / (f2 - f1)
        self.sigma = np.log(1000) * (1 / t1 + slope * (self.omega / (2 * np.pi) - f1))

    def shapes(self, x, y, along=np.sin):
        x, y = np.asarray(x)[..., None] + self.a / 2, np.asarray(y)[..., None] + self.b / 2
        return along(self.kx * x) * along(self.ky * y)

    def amplitudes(self, t, derivative=0):
        """Return each mode's coordinate, or a time derivative of it, shape (modes, times)."""
        root = (-self.sigma + 1j * np.sqrt(self.omega**2 - self.sigma**2))[:, None]
        r = (np.arange(200) + 0.5) / 200
        ring = r * np.cos(np.pi * r / 2) ** 2
        total = 0
        for strike in self.strikes:
            spread = j0(np.outer(self.k, r) * strike.radius) @ ring / ring.sum()
            gain = (strike.force * self.shapes(*strike.at) * spread / self.mass)[:, None]
            since, turn = np.maximum(t - strike.time, 0), 2j * np.pi / strike.duration
            upto = np.minimum(since, strike.duration)
            # z' = root z + sin²(π t / T), and q = Im z / Im root.
            z = sum(
                weight
                * (np.exp(s * upto + root * (since - upto)) - np.exp(root * since))
                / (s - root)
                for weight, s in ((0.5, 0), (-0.25, turn), (-0.25, -turn))
            )
            q = (root**derivative * z).imag / root.imag
            if derivative == 2:
                q = q + np.sin(np.pi * upto / strike.duration) ** 2
            total = total + gain * q
        return total

    def probe(self, at, t):
        q, shape = self.amplitudes(t), self.shapes(*at)
        wxx, wyy = -(self.kx**2 * shape) @ q, -(self.ky**2 * shape) @ q
        wxy = (self.kx * self.ky * self.shapes(*at, np.cos)) @ q
        scale = -self.E * self.thickness / (2 * (1 - self.nu**2))
        xx, yy = scale * (wxx + self.nu * wyy), scale * (wyy + self.nu * wxx)
        xy = scale * (1 - self.nu) * wxy
        return {
            "displacement_m": shape @ q,
            "velocity_m_s": shape @ self.amplitudes(t, 1),
            "stress_xx_pa": xx,
            "stress_yy_pa": yy,
            "stress_xy_pa": xy,
            "von_mises_pa": np.sqrt(xx**2 - xx * yy + yy**2 + 3 * xy**2),
        }

    def pressure(self, at, t):
        """Return the Rayleigh integral by Gauss quadrature, in air at 20 °C."""
        nodes, weights = np.polynomial.legendre.leggauss(48)
        x, y = (g.ravel() for g in np.meshgrid(nodes * self.a / 2, nodes * self.b / 2))
        areas = np.outer(weights, weights).ravel() * self.a * self.b / 4
        distance = np.sqrt((x - at[0]) ** 2 + (y - at[1]) ** 2 + at[2] ** 2)
        fine = np.linspace(0, t[-1], 4 * len(t))
        accelerations = self.shapes(x, y) @ self.amplitudes(fine, 2)
        heard = [
            np.interp(t - R / 343.2, fine, a) for R, a in zip(distance, accelerations, strict=True)
        ]
        return np.sign(at[2]) * 1.204 / (2 * np.pi) * (areas / distance) @ heard
