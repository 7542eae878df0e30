"""A scene as the shell engine takes it: its units, its resolution and its step."""

from functools import cached_property
from math import ceil

import numpy as np

from ...core.errors import SceneError
from ...core.units import FREQUENCY, LENGTH
from ...scene.edges import FREE
from ...scene.plate.schema import PlateScene
from ..theory.kirchhoff import stiffness_parameter, surface_density
from .model import Model, Resolution, model_of
from .requirements import check_supported, unsupported_features

# Wavenumbers, in 1 / radius: the least that is taken, the most by default, and the most of all.
# There are about k² / 4 modes.
_LEAST, USUAL, MOST = 12.0, 48.0, 110.0
# Parts of the rate of stepping: the band by default, and the highest mode that is stable.
_BAND, _TOP = 0.34, 0.36
# The modes reach this many times the wavenumber of a dome's boundary layer.
_LAYER = 1.6


obstacles, check_suits = unsupported_features, check_supported


class Gong:
    """`t0` is the model's unit of time, and `force` and `stress` are its units of those."""

    def __init__(self, scene: PlateScene) -> None:
        self.scene, region, plate = scene, scene.region, scene.plate
        self.centre, self.radius = region.lower + region.size / 2, float(region.size.max()) / 2
        self.thickness, self.nu = plate.thickness, plate.solid.poisson_ratio
        self.t0, rigidity = (
            self.radius**2 / stiffness_parameter(plate),
            stiffness_parameter(plate) ** 2 * surface_density(plate),
        )
        self.force = rigidity * self.thickness / self.radius**2
        self.stress = rigidity / (self.thickness * self.radius**2)
        self.curvature = -2 * plate.dome_height / self.thickness
        self.rim = FREE if scene.edges[0].condition == FREE else plate.rim
        #: ω of a dome's breathing, below which only its rim can wave.
        self.ring = float(np.sqrt(12 * (1 - self.nu**2)) * abs(self.curvature))
        self.least = max(_LEAST, _LAYER * np.sqrt(self.ring) + 4)
        if self.least > MOST or abs(plate.dome_height) > self.radius / 2:
            most = min(
                self.radius / 2, abs(plate.dome_height) * ((MOST - 4) / (self.least - 4)) ** 2
            )
            reason = f"this plate can be domed by up to {LENGTH.show(0.99 * most, 3)}. Lower it."
            raise SceneError(reason, "plate.dome_height")
        places = np.array([complex(*(s.at - self.centre)) for s in scene.strikes] or [0j])
        self._turn = float(np.angle(places[abs(places).argmax()]))
        #: Whether all strikes lie on one diameter, so that the motion is symmetric about it.
        self.is_mirrored = abs(np.imag(places / np.exp(1j * self._turn))).max() < 1e-9 * self.radius

    def hertz(self, omega: np.ndarray | float) -> np.ndarray:
        return np.asarray(omega) / (2 * np.pi * self.t0)

    def band_at(self, wavenumber: float) -> float:
        return float(self.hertz(np.hypot(wavenumber**2, self.ring)))

    def polar(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """r and t of points in metres."""
        z = (np.reshape(points, (-1, 2)) - self.centre) @ (1, 1j) / self.radius
        return abs(z), np.angle(z) - self._turn

    def bearing(self, t: np.ndarray) -> np.ndarray:
        """From x."""
        return t + self._turn

    @cached_property
    def resolution(self) -> Resolution:
        run = self.scene.run
        if run.band and run.band > (most := self.band_at(MOST)):
            raise SceneError(
                f"{FREQUENCY.show(run.band)} is more than the 3,000 modes of this plate can fill. "
                f"Use up to {FREQUENCY.show(0.99 * most, 2)}, or make it thicker or smaller.",
                "run.band",
            )
        band = run.band or min(2e4, _BAND * run.sample_rate, self.band_at(USUAL))
        omega = 2 * np.pi * self.t0 * band
        return Resolution.complete(max(self.least, max(0, omega**2 - self.ring**2) ** 0.25))

    def model_at(self, resolution: Resolution, kinds: int) -> Model:
        return model_of(resolution, self.nu, self.rim, self.curvature, kinds)

    @cached_property
    def model(self) -> Model:
        return self.model_at(self.resolution, 1 if self.is_mirrored else 2)

    @property
    def complete_below(self) -> float:
        """In Hz."""
        return self.band_at(self.resolution.wavenumber)

    @cached_property
    def factor(self) -> int:
        """Steps for each sample, unless a hit calls for more."""
        top = float(self.hertz(self.model.omega.max()))
        return ceil(top / (_TOP * self.scene.run.sample_rate))

    @property
    def rate(self) -> int:
        return self.factor * self.scene.run.sample_rate
