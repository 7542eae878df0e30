"""What a picture and a profile need of a tank."""

import numpy as np
import shapely
import wgpu
from scipy import sparse

from ..gpu.device import Gpu
from ..results.field import DECIBELS, FieldLayout, Mark, Quantity
from ..scene.waves.schema import Patch, WaveScene
from .operator import Operator
from .points import reading_rows
from .setup import MEAN_SQUARE, PRESSURE, Setup

# The pressure of 0 dB, in pascals.
REFERENCE = 20e-6
_PRESSURE = Quantity("pressure", "Pa", True, PRESSURE)
_LEVEL = Quantity("RMS level", DECIBELS, False, MEAN_SQUARE, REFERENCE**-2)


class _Speeds:
    """The speed of sound, as a Derivation that needs nothing of the field."""

    def __init__(self, setup: Setup, layout: FieldLayout) -> None:
        operator, self._layout = setup.operator, layout
        self._values = setup.scene.tank.fluid.speed * operator.speed * operator.moves
        self._held: tuple[Gpu, wgpu.GPUBuffer] | None = None

    def fill(self) -> tuple[np.ndarray, sparse.csr_array]:
        return self._layout.ghosts, self._layout.ghost_rows

    def record(
        self, gpu: Gpu, encoder: wgpu.GPUCommandEncoder, plane: wgpu.GPUBuffer, out: wgpu.GPUBuffer
    ) -> None:
        if not self._held or self._held[0] is not gpu:
            self._held = gpu, gpu.upload(self._values.astype(np.float32))
        encoder.copy_buffer_to_buffer(self._held[1], 0, out, 0, 4 * self._values.size)


def quantities_of(setup: Setup, layout: FieldLayout) -> tuple[Quantity, ...]:
    slowest, fastest = np.transpose([medium.speeds for medium in setup.scene.fluids])
    limits = 0.99 * float(slowest.min()), 1.01 * float(fastest.max())
    speed = Quantity("sound speed", "m/s", False, PRESSURE, 1.0, _Speeds(setup, layout), limits)
    return _PRESSURE, *[_LEVEL] * setup.averages, speed


def layout_of(setup: Setup) -> FieldLayout:
    scene, lattice = setup.scene, setup.plan.lattice
    (x, y), (hx, hy) = lattice.origin.tolist(), lattice.spacing.tolist()
    return FieldLayout(
        "pressure", "Pa", scene.region, scene.edges, (x, y), (hx, hy), lattice.shape,
        *_ghosts(setup.operator), _marks(scene, setup.operator),
    )  # fmt: skip


def _ghosts(operator: Operator) -> tuple[np.ndarray, sparse.csr_array]:
    """Nodes within two cells of the fluid take the mean of their nearest moving neighbours, so
    that a wall has no dark fringe. Those of a soft wall stay at zero."""
    moves, nx = operator.moves, operator.lattice.shape[1]
    is_soft = operator.links.any(axis=0)
    is_soft |= np.roll(operator.links[0] > 0, -1, 1) | np.roll(operator.links[1] > 0, -1, 0)
    near = moves.copy()
    for axis in (0, 0, 1, 1):
        near |= np.roll(near, 1, axis) | np.roll(near, -1, axis)
    ghosts = np.flatnonzero(near & ~moves & ~is_soft)
    dy, dx = np.mgrid[-2:3, -2:3].reshape(2, -1)
    around = (ghosts[:, None] + dy * nx + dx) % moves.size
    away = np.where(moves.ravel()[around], dx**2 + dy**2, 99)
    row, which = np.nonzero(away == away.min(axis=1, keepdims=True))
    weights = 1 / np.bincount(row)[row]
    return ghosts, sparse.csr_array((weights, (row, around[row, which])), (len(ghosts), moves.size))


def _role(patch: Patch) -> str:
    return "medium" if patch.fluid else str(patch.medium)


def _marks(scene: WaveScene, operator: Operator) -> tuple[Mark, ...]:
    tank, size, positions = scene.region.polygon, scene.tank.size, operator.lattice.positions
    # A region of the tank's own medium is only a gap in those below it.
    shown = zip(scene.regions, operator.cover.visible, strict=True)
    marks = [
        Mark(_role(patch), shapely.transform(area, positions))
        for patch, area in shown
        if patch.fluid != scene.tank.fluid
    ]
    marks += [Mark("profile", shapely.LineString(p.ends(size)) & tank) for p in scene.profiles]
    for source in scene.sources:
        is_line = source.form == "line"
        form = (
            shapely.LineString(source.ends(size))
            if is_line
            else shapely.MultiPoint(source.points())
        )
        marks.append(Mark("source", form & tank))
    marks += [Mark("probe", shapely.Point(probe.at)) for probe in scene.probes]
    return tuple(mark for mark in marks if not mark.geometry.is_empty)


def profile_points(scene: WaveScene, spacing: float) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each profile, the distances from its start and the points, within the tank."""
    found = {}
    for profile in scene.profiles:
        start, end = profile.ends(scene.tank.size)
        inside = shapely.LineString([start, end]) & scene.region.polygon.buffer(1e-9 * spacing, 1)
        first, last = shapely.get_coordinates(inside)[[0, -1]]
        points = np.linspace(first, last, 2 + int(np.hypot(*(last - first)) / spacing))
        found[profile.name] = np.hypot(*(points - start).T), points
    return found


def profiles_of(setup: Setup, state: np.ndarray) -> dict[str, dict[str, np.ndarray]]:
    """The columns of each profile. Inside a wall the pressure and the level are NaN."""
    tables, spacing = {}, float(setup.plan.lattice.spacing.min()) / 2
    for name, (distances, points) in profile_points(setup.scene, spacing).items():
        rows = reading_rows(setup.operator, points)
        walls = np.where(np.diff(rows.indptr) > 0, 0, np.nan)
        power = (rows @ state[MEAN_SQUARE].ravel()) / REFERENCE**2
        tables[name] = {
            "distance_m": distances,
            "x_m": points[:, 0],
            "y_m": points[:, 1],
            "pressure_pa": rows @ state[PRESSURE].ravel() + walls,
            "level_db": 10 * np.log10(power.clip(1e-20)) + walls,
        }
    return tables
