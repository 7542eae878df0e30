"""What both steppers share: the scene on its grid, in single precision."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol
from weakref import WeakValueDictionary

import numpy as np
from scipy import sparse

from ..scene.waves.schema import WaveScene
from .loads import Loads
from .operator import Operator
from .plan import Plan
from .pml import Damping, damping
from .points import reading_rows

if TYPE_CHECKING:
    import wgpu

    from ..gpu.device import Gpu

# The planes of a state: the pressure, its rise over the last step, its running mean square, and
# the layer's memory for the links across x and across y.
PRESSURE, RISE, MEAN_SQUARE, MEMORY = range(4)
PLANES = 5
# The most pushes, and the most readings, in one batch.
CAPACITY = 2**20

# While a source or a probe is dragged, each new run shares the operator of the last.
_OPERATORS: WeakValueDictionary[tuple, Operator] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Setup:
    """`probes` has a row over the nodes for each. With `averages`, the mean square is kept."""

    scene: WaveScene
    plan: Plan
    operator: Operator
    damping: tuple[Damping, Damping]
    loads: Loads
    probes: sparse.csr_array
    averages: bool

    @classmethod
    def of(cls, scene: WaveScene, watched: bool = False) -> "Setup":
        plan = Plan.of(scene)
        key = scene.tank, scene.regions, plan.lattice, plan.dt
        if (operator := _OPERATORS.get(key)) is None:
            operator = _OPERATORS[key] = Operator.of(*key)
        can_trap = bool(scene.regions) or not scene.tank.fluid.is_uniform
        layers = damping(operator, 0, can_trap), damping(operator, 1, can_trap)
        probes = reading_rows(operator, np.array([probe.at for probe in scene.probes]))
        loads = Loads(scene, plan, operator, layers)
        return cls(scene, plan, operator, layers, loads, probes, watched or bool(scene.profiles))

    @property
    def forgetting(self) -> float:
        """The part of the mean square that each step replaces."""
        return float(-np.expm1(-self.plan.dt / self.plan.averaging))


class Stepper(Protocol):
    name: str
    #: The most steps in one batch.
    capacity: int
    #: In bytes.
    export_size: int

    def advance(self, pushes: np.ndarray) -> np.ndarray:
        """Take a step for each row of pushes, and return the probes' readings after each."""
        ...

    def read(self, planes: int = PLANES) -> np.ndarray:
        """The first planes of the state, shape (planes, ny, nx)."""
        ...

    def write(self, state: np.ndarray) -> None: ...

    def export(self, gpu: "Gpu") -> "wgpu.GPUBuffer":
        """A copy of the state that starts with p and d, and the mean square if it is kept."""
        ...

    def restore(self, gpu: "Gpu", exported: "wgpu.GPUBuffer") -> None: ...
