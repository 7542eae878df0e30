"""How many modes a plate has below a frequency, by Weyl's law, without solving it."""

import numpy as np

from ...scene.edges import CLAMPED, FREE, SUPPORTED, Spring
from ...scene.plate.schema import PlateScene
from ..diagnostics import audible_band
from ..theory.kirchhoff import wavenumber_under_tension
from .plate import ThinPlate

# For each boundary condition, the coefficient of an edge's length in Weyl's count.
_EDGE_COEFFICIENTS = {FREE: 1.7, SUPPORTED: -1.0, CLAMPED: -1.76}
# A sound is made of at least this many modes, even if fewer are audible.
MIN_SOUND_MODES = 30


def _edge_term(plate: ThinPlate) -> float:
    """Return the length of the boundary in the frame, weighted by its coefficients."""
    names = [each.base if isinstance(each, Spring) else each for each in plate.conditions]
    coefficients = np.array([_EDGE_COEFFICIENTS[name] for name in names])
    return float(sum(np.diff(ring.s) @ coefficients[ring.labels] for ring in plate.domain.rings))


def wavenumber_at(plate: ThinPlate, omega: float) -> float:
    """Return the wavenumber in the frame at ω rad/s, where the plate is of mean thickness."""
    untensioned = np.sqrt(omega / plate.thickness.stiffness_parameter)
    return float(wavenumber_under_tension(plate.scene.plate, untensioned) * plate.frame.size)


def wavenumber_of_mode(plate: ThinPlate, count: int) -> float:
    """Estimate the wavenumber, in the frame, of the highest of the lowest `count` modes."""
    edges = min(_edge_term(plate), 7)
    return float(np.sqrt(edges**2 / 4 + 4 * np.pi * (count + 3)) - edges / 2)


def count_modes_below(plate: ThinPlate, hertz: float) -> int:
    """Estimate the number of modes below a frequency, erring towards too many."""
    k = wavenumber_at(plate, 2 * np.pi * hertz)
    Q = plate.stiffness
    # Wood that twists easily has more modes than its two main stiffnesses suggest.
    twist = (Q[0, 1] + 2 * Q[2, 2]) / plate.modulus
    area = np.mean((1 + (twist - 1) / 2 * np.sin(np.linspace(0, np.pi, 32)) ** 2) ** -0.5)
    edges = np.clip(_edge_term(plate) * k, -area * k**2, 8 * k + area * k**2)
    return int(1.02 * (area * k**2 + edges) / (4 * np.pi) + 5)


def count_audible_modes(plate: ThinPlate, scene: PlateScene) -> int:
    """Estimate the number of modes in the band that a run of the scene should fill."""
    return count_modes_below(plate, audible_band(scene))


def count_sound_modes(plate: ThinPlate, scene: PlateScene) -> int:
    """Return the number of modes that a strike's sound is summed from."""
    return min(scene.run.modes, max(MIN_SOUND_MODES, count_audible_modes(plate, scene)))
