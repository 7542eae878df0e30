"""A scene as the shell engine takes it: its units, its resolution and its step."""

from collections.abc import Iterator
from functools import cached_property
from math import ceil

import numpy as np

from ...core.errors import SceneError
from ...core.units import FREQUENCY, LENGTH
from ...scene.edges import CLAMPED, FREE
from ...scene.plate.schema import STRIKE, PlateScene
from ..theory.kirchhoff import stiffness_parameter, surface_density
from ..theory.thickness import ThicknessField
from .model import Model, Resolution, model_of

# Wavenumbers, in 1 / radius: the least that is taken, the most by default, and the most of all.
# There are about k² / 4 modes.
_LEAST, USUAL, MOST = 12.0, 48.0, 110.0
# Parts of the rate of stepping: the band by default, and the highest mode that is stable.
_BAND, _TOP = 0.34, 0.36
# The modes reach this many times the wavenumber of a dome's boundary layer.
_LAYER = 1.6


def _is_round(scene: PlateScene) -> bool:
    region = scene.region
    away = np.hypot(*(region.outline.points - region.lower - region.size / 2).T)
    return bool(
        np.ptp(away) < 1e-3 * away.max()
        and region.outline.polygon.area > 0.998 * np.pi * away.max() ** 2
    )


def obstacles(scene: PlateScene) -> Iterator[tuple[str, str]]:
    """Each key that this engine cannot take, and what it needs instead."""
    if not _is_round(scene):
        yield "outline", "a circle"
    for key in ("holes", "pins", "patches", "braces", "masses", "fingers"):
        if getattr(scene, key):
            yield f"{key}[0]", f"a plate with no {key}"
    if scene.plate.solid.is_wood:
        yield "plate.material", "an isotropic material, which wood is not"
    if scene.plate.tension:
        yield "plate.tension", "a plate with no tension"
    if not ThicknessField(scene).is_uniform:
        yield "plate.end_thickness", "a uniform thickness"
    if {str(edge.condition) for edge in scene.rings[0]} not in ({FREE}, {CLAMPED}):
        yield "outline.edges", "an edge that is free all round or clamped all round"


def check_suits(scene: PlateScene, for_sound: bool) -> None:
    remedy = 'Change that, or go back to a linear engine, such as "auto".'
    if scene.plate.dome_height:
        remedy = "No other engine does a dome: change that, or leave out plate.dome_height."
    if for_sound and scene.experiment != STRIKE:
        reason = f"the shell engine does only strikes, and not the {scene.experiment} experiment."
        raise SceneError(f"{reason} {remedy}", "run.experiment")
    for key, needed in obstacles(scene):
        raise SceneError(f"the shell engine needs {needed}. {remedy}", key)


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
