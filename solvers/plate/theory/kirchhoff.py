"""Thin-plate theory, in SI.

w_tt = −κ² ∇⁴w + c² ∇²w − 2 σ0 w_t + 2 σ1 ∇²w_t + F(t) s(x, y) / (ρ H)

κ² = D / (ρ H), and c² = N / (ρ H) for a tension N.

That is the plain plate: isotropic, and all of `plate.thickness`. sheet.py has the energy of any
other.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...results.field import Quantity
from ...results.result import Traces
from ...scene.edges import CLAMPED
from ...scene.plate.schema import Plate, PlateScene, Strike
from .thickness import mean_modulus, plane_stiffness

AIR_DENSITY = 1.204  # at 20 °C
SPEED_OF_SOUND = 343.2
SIXTY_DB = np.log(1000)
# What a struck plate shows, where its field is made from modes.
QUANTITIES = (
    Quantity("displacement", "m", signed=True, plane=0),
    Quantity("velocity", "m/s", signed=True, plane=1),
    Quantity("von Mises stress", "Pa", signed=False, plane=2),
    Quantity("peak displacement", "m", signed=False, plane=3),
)


def surface_density(plate: Plate) -> float:
    """ρ H, in kg/m²."""
    return plate.solid.density * plate.thickness


def kappa(plate: Plate) -> float:
    """κ in m²/s, with D = E H³ / (12 (1 − ν²)). A bending wave has ω = κ k²."""
    return float(
        np.sqrt(mean_modulus(plate.solid) * plate.thickness**3 / 12 / surface_density(plate))
    )


def stretch(plate: Plate) -> float:
    """τ = N / D in 1/m², so that a wave has ω² = κ² (k⁴ + τ k²)."""
    return plate.tension / (kappa(plate) ** 2 * surface_density(plate))


def wavenumber(plate: Plate, slack: Any) -> Any:
    """k in 1/m, of a wave that would have the wavenumber `slack` with no tension."""
    half = stretch(plate) / 2
    return slack**2 / np.sqrt(np.hypot(half, slack**2) + half + 1e-300)


def decay_rates(scene: PlateScene, omega: np.ndarray) -> np.ndarray:
    """σ in 1/s, without the fingers."""
    decay = scene.plate.decay or scene.plate.solid.decay
    if decay == "none":
        return np.zeros(len(omega))
    (f0, t0), (f1, t1) = decay
    return SIXTY_DB * (1 / t0 + (1 / t1 - 1 / t0) * (omega / (2 * np.pi) - f0) / (f1 - f0))


def loss_coefficients(scene: PlateScene) -> tuple[float, float]:
    """σ0 in 1/s and σ1 in m²/s, which give the two T60s asked for.

    A mode decays at σ0 + σ1 g, where g is its mean square slope over its mean square. That is
    k² = ω / κ, less about k / 2 times the clamped length over the area: a clamp flattens the mode.
    """
    decay = scene.plate.decay or scene.plate.solid.decay
    if decay == "none":
        return 0.0, 0.0
    frequencies, times = np.array(decay).T
    k = wavenumber(scene.plate, np.sqrt(2 * np.pi * frequencies / kappa(scene.plate)))
    clamped = sum(edge.length for edge in scene.edges if edge.condition == CLAMPED)
    g = np.maximum(k**2 - 0.48 * k * clamped / scene.region.area, 2 / 3 * k**2)
    rates = SIXTY_DB / times
    sigma1 = (rates[1] - rates[0]) / (g[1] - g[0])
    return float(rates[0] - sigma1 * g[0]), float(sigma1)


def impulse(strike: Strike, time: np.ndarray) -> np.ndarray:
    """The integral of a strike's force up to each time, in N·s."""
    phase = np.clip((time - strike.time) / strike.duration, 0, 1)
    return strike.force * strike.duration / 2 * (phase - np.sin(2 * np.pi * phase) / (2 * np.pi))


def face_stresses(
    plate: Plate, thickness: np.ndarray | float, curvatures: np.ndarray
) -> np.ndarray:
    """σxx, σyy and σxy on the +z face, from w_xx, w_yy and w_xy along the first axis. Tension is
    positive."""
    Q = plane_stiffness(plate.solid, plate.grain_angle) * [1, 1, 2]
    return -thickness / 2 * np.tensordot(Q, curvatures, 1)


def von_mises(xx: np.ndarray, yy: np.ndarray, xy: np.ndarray) -> np.ndarray:
    return np.sqrt((xx**2 + yy**2 + (xx - yy) ** 2) / 2 + 3 * xy**2)


def traces_of(
    scene: PlateScene, contacts: Iterable[Sequence[np.ndarray]], sounds: np.ndarray, top: float
) -> Traces:
    """From each contact's displacement, velocity and three stresses, and a row for each
    microphone. Nothing rings above `top` hertz."""
    names = "displacement_m", "velocity_m_s", "stress_xx_pa", "stress_yy_pa", "stress_xy_pa"
    probes = {
        probe.name: dict(zip(names, own, strict=True)) | {"von_mises_pa": von_mises(*own[2:])}
        for probe, own in zip(scene.contacts, contacts, strict=True)
    }
    heard = {each.name: own for each, own in zip(scene.microphones, sounds, strict=True)}
    pickups = tuple(pickup.name for pickup in scene.pickups)
    return Traces(scene.run.sample_rate, sounds.shape[1], probes, heard, top, pickups=pickups)
