"""Thin-plate theory, in SI.

w_tt = −κ² ∇⁴w − 2 σ0 w_t + 2 σ1 ∇²w_t + F(t) s(x, y) / (ρ H),     κ² = D / (ρ H)
"""

import numpy as np

from ..scene.edges import CLAMPED
from ..scene.plate import Plate, PlateScene, Strike

AIR_DENSITY = 1.204  # at 20 °C
SPEED_OF_SOUND = 343.2
SIXTY_DB = np.log(1000)


def surface_density(plate: Plate) -> float:
    """ρ H, in kg/m²."""
    return plate.solid.density * plate.thickness


def kappa(plate: Plate) -> float:
    """κ in m²/s, with D = E H³ / (12 (1 − ν²)). A bending wave has ω = κ k²."""
    E, nu, H = plate.solid.youngs_modulus, plate.solid.poisson_ratio, plate.thickness
    return float(np.sqrt(E * H**3 / (12 * (1 - nu**2)) / surface_density(plate)))


def loss_coefficients(scene: PlateScene) -> tuple[float, float]:
    """σ0 in 1/s and σ1 in m²/s, which give the two T60s asked for.

    A mode decays at σ0 + σ1 g, where g is its mean square slope over its mean square. That is
    k² = ω / κ, less about k / 2 times the clamped length over the area: a clamp flattens the mode.
    """
    decay = scene.plate.decay or scene.plate.solid.decay
    if decay == "none":
        return 0.0, 0.0
    frequencies, times = np.array(decay).T
    k = np.sqrt(2 * np.pi * frequencies / kappa(scene.plate))
    clamped = sum(edge.length for edge in scene.edges if edge.condition == CLAMPED)
    g = np.maximum(k**2 - 0.48 * k * clamped / scene.region.area, 2 / 3 * k**2)
    rates = SIXTY_DB / times
    sigma1 = (rates[1] - rates[0]) / (g[1] - g[0])
    return float(rates[0] - sigma1 * g[0]), float(sigma1)


def impulse(strike: Strike, time: np.ndarray) -> np.ndarray:
    """The integral of a strike's force up to each time, in N·s."""
    phase = np.clip((time - strike.time) / strike.duration, 0, 1)
    return strike.force * strike.duration / 2 * (phase - np.sin(2 * np.pi * phase) / (2 * np.pi))


def stress_per_curvature(plate: Plate) -> float:
    """E H / (2 (1 − ν²)), in Pa·m."""
    E, nu, H = plate.solid.youngs_modulus, plate.solid.poisson_ratio, plate.thickness
    return float(E * H / (2 * (1 - nu**2)))


def surface_stresses(
    plate: Plate, wxx: np.ndarray, wyy: np.ndarray, wxy: np.ndarray
) -> dict[str, np.ndarray]:
    """The stresses on the +z face from the curvatures; tension is positive."""
    scale, nu = -stress_per_curvature(plate), plate.solid.poisson_ratio
    xx, yy, xy = scale * (wxx + nu * wyy), scale * (wyy + nu * wxx), scale * (1 - nu) * wxy
    mises = np.sqrt((xx**2 + yy**2 + (xx - yy) ** 2) / 2 + 3 * xy**2)
    return {"stress_xx_pa": xx, "stress_yy_pa": yy, "stress_xy_pa": xy, "von_mises_pa": mises}
