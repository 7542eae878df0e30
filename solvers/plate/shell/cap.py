"""A scene's plate as a shallow spherical cap, with conversions to and from the model's units."""

import numpy as np

from ...core.errors import SceneError
from ...core.units import LENGTH
from ...scene.edges import FREE
from ...scene.plate.schema import PlateScene
from ..theory.kirchhoff import stiffness_parameter, surface_density
from .model import CapParameters, RimCondition

# The highest wavenumber of any run, in 1 / radius. It gives about 3,000 modes.
MAX_WAVENUMBER = 110.0
# The modes always reach this wavenumber, in 1 / radius, however narrow the band.
_MIN_WAVENUMBER = 12.0
# To resolve a dome's boundary layer, they reach this many times its wavenumber, plus the margin.
_BOUNDARY_LAYER_FACTOR = 1.6
_BOUNDARY_LAYER_MARGIN = 4
# The highest dome, as a fraction of its radius.
_MAX_RISE = 0.5


class ShallowCap:
    """The geometry and the material of a disc or a dome. A dome that is too high is a `SceneError`.

    The model's angle θ is measured from `axis_angle`, which is in radians from +x.
    """

    def __init__(self, scene: PlateScene, axis_angle: float = 0.0) -> None:
        region, plate = scene.region, scene.plate
        self.scene = scene
        self.axis_angle = axis_angle
        #: The centre, in metres.
        self.centre = region.lower + region.size / 2
        #: The radius a in metres, which is the model's unit of length.
        self.radius = float(region.size.max()) / 2
        #: The thickness in metres, which is the model's unit of displacement.
        self.thickness = plate.thickness

        kappa = stiffness_parameter(plate)
        rigidity = kappa**2 * surface_density(plate)
        #: The model's units of time in seconds, of force in newtons, and of stress in pascals.
        self.time_unit = self.radius**2 / kappa
        self.force_unit = rigidity * self.thickness / self.radius**2
        self.stress_unit = rigidity / (self.thickness * self.radius**2)

        is_free = scene.edges[0].condition == FREE
        self.parameters = CapParameters(
            poisson_ratio=plate.material_constants.poisson_ratio,
            rim=RimCondition.FREE if is_free else RimCondition(plate.rim),
            curvature=-2 * plate.dome_height / self.thickness,
        )
        #: The dimensionless ring frequency: that of a dome's breathing, below which only its rim
        #: carries waves. It is zero for a flat plate.
        self.ring_omega = float(np.sqrt(self.parameters.epsilon) * abs(self.parameters.curvature))
        #: The wavenumber, in 1 / radius, that the modes must reach at least.
        self.min_wavenumber = max(
            _MIN_WAVENUMBER,
            _BOUNDARY_LAYER_FACTOR * np.sqrt(self.ring_omega) + _BOUNDARY_LAYER_MARGIN,
        )
        self._check_dome_height()

    def _check_dome_height(self) -> None:
        height = abs(self.scene.plate.dome_height)
        if self.min_wavenumber <= MAX_WAVENUMBER and height <= _MAX_RISE * self.radius:
            return
        # The boundary layer's wavenumber grows as the square root of the height.
        margin = _BOUNDARY_LAYER_MARGIN
        resolved_height = height * ((MAX_WAVENUMBER - margin) / (self.min_wavenumber - margin)) ** 2
        max_height = min(_MAX_RISE * self.radius, resolved_height)
        raise SceneError(
            f"this plate can be domed by up to {LENGTH.show(0.99 * max_height, 3)}. Lower it.",
            "plate.dome_height",
        )

    def to_hertz(self, omega: np.ndarray | float) -> np.ndarray:
        """Convert dimensionless angular frequencies to hertz."""
        return np.asarray(omega) / (2 * np.pi * self.time_unit)

    def frequency_at(self, wavenumber: float) -> float:
        """Return the frequency in hertz of a wave whose wavenumber is given in 1 / radius."""
        return float(self.to_hertz(np.hypot(wavenumber**2, self.ring_omega)))

    def wavenumber_at(self, frequency_hz: float) -> float:
        """Return the wavenumber in 1 / radius at a frequency, or zero below the ring frequency."""
        omega = 2 * np.pi * self.time_unit * frequency_hz
        return max(0, omega**2 - self.ring_omega**2) ** 0.25

    def to_polar(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Convert points in metres, shape (n, 2), to the model's r and θ."""
        z = (np.reshape(points, (-1, 2)) - self.centre) @ (1, 1j) / self.radius
        return abs(z), np.angle(z) - self.axis_angle

    def to_cartesian(self, r: np.ndarray, theta: np.ndarray) -> np.ndarray:
        """Convert the model's r and θ, broadcast together, to points in metres, shape (n, 2)."""
        z = np.ravel(self.radius * r * np.exp(1j * (theta + self.axis_angle)))
        return self.centre + np.column_stack([z.real, z.imag])

    def face_stresses(self, curvatures: np.ndarray, airy_curvatures: np.ndarray) -> np.ndarray:
        """Return σrr, σθθ and σrθ on the +z face in pascals, along the first axis.

        The arguments hold A, B and C of the displacement, and of the Airy stress function.
        """
        nu = self.parameters.poisson_ratio
        A, B, C = curvatures
        bending = np.array([A + nu * B, B + nu * A, (1 - nu) * C])
        membrane = np.array([airy_curvatures[1], airy_curvatures[0], -airy_curvatures[2]])
        return self.stress_unit * (membrane - 6 * bending)
