"""The steady response to a sine at one point: q = f / (ω_m² − ω² + i ω C) for each shape.

The shapes are the rigid motions, the modes, and one more that stands for all the modes left out:
what remains of the static deflection under the drive.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.errors import SceneError
from ..core.units import FREQUENCY
from ..plate.mode_solver import body_of, lowest
from ..plate.splines.eigensolver import HEARD, ModeSet, count_below
from ..plate.theory.decay import decay_rates
from ..results.result import ResultTable
from ..scene.plate.schema import PlateScene
from .sensors import footprint

_FEWEST_MODES, _HEADROOM = 100, 1.6
# A lossless plate is given this loss factor, or a resonance would have no finite response.
_LEAST_LOSS = 1e-6
_CURVE_POINTS = 900


def driven_modes(scene: PlateScene) -> ModeSet:
    """In a few sizes only, so that most changes of frequency need no new ones."""
    assert scene.drive
    top = max(scene.drive.frequency or 0, scene.drive.end_frequency or 0)
    needed = count_below(body := body_of(scene), _HEADROOM * top)
    if count_below(body, 1.1 * top) > scene.run.modes + 10:
        raise SceneError(
            f"{FREQUENCY.show(top)} would need about {needed:,} modes. Lower it, or raise "
            "run.modes.",
            "drive.frequency" if top == scene.drive.frequency else "drive.end_frequency",
        )
    count = _FEWEST_MODES * 2 ** int(np.ceil(np.log2(max(1, needed / _FEWEST_MODES))))
    return lowest(scene, min(count, scene.run.modes), cells=HEARD)


@dataclass(frozen=True, eq=False)
class Curve:
    """The plate's RMS velocity over its mass, in m/s, and the numbers of the points that are
    peaks."""

    hertz: np.ndarray
    velocity: np.ndarray
    peaks: np.ndarray

    def table(self) -> ResultTable:
        rows = list(zip(self.hertz, self.velocity, strict=True))
        return ResultTable(("frequency_hz", "rms_velocity_m_s"), rows)


class Response:
    def __init__(self, scene: PlateScene, modes: ModeSet) -> None:
        assert scene.drive
        self.modes, pencil = modes, modes.pencil
        force = footprint(pencil, scene.drive.at, 0)
        known = np.hstack([pencil.rigid, modes.shapes])
        rest = pencil.factor.solve(force - pencil.mass @ (known @ (force @ known)))
        rest -= known @ (known.T @ (pencil.mass @ rest))
        mass = max(rest @ (pencil.mass @ rest), 1e-300)
        beyond = np.sqrt(max(force @ rest / mass - pencil.shift, modes.omega[-1] ** 2))
        self.shapes = np.column_stack([known, rest / np.sqrt(mass)])
        self._omega = np.concatenate([np.zeros(len(modes.body.planes)), modes.omega, [beyond]])
        rates = decay_rates(scene, self._omega) * (self._omega > 0)
        self._rates = np.maximum(rates, _LEAST_LOSS * self._omega)
        self._force = scene.drive.force * force @ self.shapes
        touched = pencil.space.at([finger.at for finger in scene.fingers]) @ self.shapes
        self._touch = touched * np.sqrt([finger.damping for finger in scene.fingers])[:, None]

    def amplitudes(self, hertz: np.ndarray) -> np.ndarray:
        """Of each shape, shape (frequencies, shapes). Fingers enter by Woodbury's identity."""
        omega, U = 2 * np.pi * hertz[:, None], self._touch
        free = 1 / (self._omega**2 - omega**2 + 2j * self._rates * omega)
        q = free * self._force
        if len(U):
            inner = np.einsum("am,fm,bm->fab", U, free, U, optimize=True)
            inner += np.eye(len(U)) / (1j * omega[..., None])
            q -= free * (np.linalg.solve(inner, (q @ U.T)[..., None])[..., 0] @ U)
        return q

    def _velocity(self, hertz: np.ndarray) -> np.ndarray:
        mass = self.modes.pencil.mass.sum()
        parts = np.array_split(hertz, 1 + len(hertz) // 500)
        sizes = np.concatenate([np.linalg.norm(self.amplitudes(part), axis=1) for part in parts])
        return 2 * np.pi * hertz * sizes / np.sqrt(2 * mass)

    @cached_property
    def curve(self) -> Curve:
        """With points at each mode and down its flanks, however narrow it is."""
        from scipy.signal import find_peaks  # which takes a second to import

        modal, rigid = self.modes.omega / (2 * np.pi), len(self.modes.body.planes)
        low, high = modal[0] / 2, max(modal[-1] / 1.1, 1.5 * modal[0])
        widths = self._rates[rigid:-1, None] / (2 * np.pi) * np.array([0, 1, 4, 16, 64])
        flanks = modal[:, None] + np.hstack([widths, -widths])
        hertz = np.append(np.geomspace(low, high, _CURVE_POINTS), flanks)
        hertz = np.unique(hertz[(hertz >= low) & (hertz <= high)])
        velocity = self._velocity(hertz).clip(1e-300)
        return Curve(hertz, velocity, find_peaks(np.log10(velocity), prominence=0.3)[0])

    @property
    def usual_frequency(self) -> float:
        """That of one of the first few peaks, which has a figure worth seeing."""
        curve = self.curve
        strong = curve.peaks[curve.velocity[curve.peaks] > 0.02 * curve.velocity.max()]
        return float(curve.hertz[strong[:4][-1] if len(strong) else curve.velocity.argmax()])
