"""The largest jobs that the grid engine takes, checked before anything is built."""

from ...core.errors import SceneError
from ...core.units import TIME
from ...dsp.decimation import HALF_WIDTH
from ...numerics.lattice import Lattice
from ...scene.plate.schema import PlateScene
from ..limits import check_memory, check_radiating_size
from .section_properties import Makeup, is_plain
from .timing import Timing, choose_timing, stable_step

MAX_CELLS = 4096
MAX_STEPS = 500_000_000
MAX_NODE_STEPS = 5e13


def check_cells(lattice: Lattice) -> None:
    across, up = lattice.cells
    if max(across, up) > MAX_CELLS:
        raise SceneError(
            f"{max(across, up)} cells would make {across * up:.3g} nodes. "
            f"The limit is {MAX_CELLS} cells; 128 gives the first modes within 0.5%.",
            "run.cells",
        )


def estimated_timing(scene: PlateScene, lattice: Lattice) -> Timing:
    """The timing if the edges and braces do not shorten the step."""
    top = Makeup(scene, lattice).top
    return choose_timing(scene, stable_step(scene, top, lattice.max_wavenumber_squared))


def run_bytes(scene: PlateScene, lattice: Lattice, timing: Timing) -> tuple[float, float]:
    """Roughly the most memory that the grid and the traces take."""
    radii = {(strike.at, strike.radius): strike.radius for strike in scene.strikes}.values()
    footprints = sum(min(4 * radius**2 / lattice.cell_area, lattice.size) for radius in radii)
    grid = (
        lattice.size * ((200 if is_plain(scene) else 4000) + 200 * len(scene.microphones))
        + 12 * footprints
    )
    filters = 2 * HALF_WIDTH * timing.oversampling
    return grid, 8 * (timing.samples + filters) * (
        12 * len(scene.contacts) + 3 * len(scene.microphones)
    )


def check_run(scene: PlateScene, lattice: Lattice, timing: Timing) -> None:
    check_radiating_size(scene)
    nodes, steps = lattice.cells[0] * lattice.cells[1], timing.steps
    if steps > MAX_STEPS or steps * nodes > MAX_NODE_STEPS:
        raise SceneError(
            f"{TIME.show(scene.run.duration)} would take {steps:.3g} steps of "
            f"{TIME.show(timing.dt, 2)} on {nodes:,} nodes. The limits are {MAX_STEPS:.0e} "
            f"steps and {MAX_NODE_STEPS:.0e} steps × nodes. "
            "Shorten run.duration, or lower run.cells: "
            "half the cells is a sixteenth of the work.",
            "run.duration",
        )
    grid, traces = run_bytes(scene, lattice, timing)
    if grid > traces:
        check_memory(grid + traces, "run.cells", "Lower run.cells, or use fewer microphones.")
    else:
        remedy = "Shorten run.duration, lower run.sample_rate, or use fewer probes."
        check_memory(grid + traces, "run.duration", remedy)


def check_modes(lattice: Lattice, count: int) -> None:
    nodes = lattice.cells[0] * lattice.cells[1]
    factors = 170 * nodes * max(lattice.cells) ** 0.6  # the sparse LU, with room to spare
    check_memory(
        factors + 32 * nodes * count, "run.cells", "Lower run.cells, or ask for fewer modes."
    )
