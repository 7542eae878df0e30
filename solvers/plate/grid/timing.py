"""The time step, and how steps line up with samples."""

from dataclasses import dataclass
from math import ceil, sqrt

from ...core.errors import SceneError
from ...core.units import TIME
from ...dsp.decimation import HALF_WIDTH
from ...scene.plate.schema import PlateScene
from ..theory.decay import loss_coefficients
from ..theory.kirchhoff import stiffness_parameter

# The automatic step, as a part of the limit of stability.
SAFETY = 0.99
# A sin² pulse of length T is 80 dB down at this multiple of 1 / T.
PULSE_BANDWIDTH = 15
# Records need come no faster than this, in Hz, however hard the strike.
FASTEST_RECORDS = 384_000


@dataclass(frozen=True)
class Timing:
    """A record is taken every `stride` steps, and `oversampling` records make one sample."""

    sample_rate: int
    samples: int
    oversampling: int
    stride: int

    @property
    def dt(self) -> float:
        return 1 / (self.sample_rate * self.oversampling * self.stride)

    @property
    def last_sample_step(self) -> int:
        return self.samples * self.oversampling * self.stride

    @property
    def steps(self) -> int:
        """The filter that takes records down to samples looks a little past the end."""
        return (self.samples + HALF_WIDTH + 1) * self.oversampling * self.stride


def stable_step(
    scene: PlateScene, top_stiffness: float, top_loss: float, touch: float = 0
) -> float:
    """The dt at which κ² A dt² + (4 σ1 G + 2 T) dt = 4, for the largest eigenvalues A, G and T."""
    damping = loss_coefficients(scene)[1] * top_loss + touch / 2
    return 2 / (damping + sqrt(damping**2 + stiffness_parameter(scene.plate) ** 2 * top_stiffness))


def choose_timing(scene: PlateScene, limit: float) -> Timing:
    """The longest step below `limit` that goes a whole number of times into a record."""
    run = scene.run
    if run.time_step is not None and run.time_step >= limit:
        raise SceneError(
            f"{TIME.show(run.time_step)} would blow up: this grid is stable only below "
            f"{TIME.show(limit)}. Lower it, or leave it out and a stable step is chosen.",
            "run.time_step",
        )
    per_sample = ceil(1 / (run.sample_rate * (run.time_step or SAFETY * limit)) - 1e-9)
    bandwidth = max((PULSE_BANDWIDTH / strike.duration for strike in scene.strikes), default=0)
    needed = ceil(min(bandwidth + run.sample_rate / 2, FASTEST_RECORDS) / run.sample_rate)
    oversampling = max(2, min(needed, per_sample))
    samples = max(1, round(run.duration * run.sample_rate))
    return Timing(run.sample_rate, samples, oversampling, ceil(per_sample / oversampling))
