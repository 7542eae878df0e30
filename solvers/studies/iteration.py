"""The progress of an iteration whose number of steps is not known beforehand."""

from ..core.progress import Progress

# The fraction of the remaining progress that each step takes. Most iterations take about three.
_STEP_SHARE = 0.45


def iteration_progress(progress: Progress, step: int) -> Progress:
    """Return the part of `progress` for one step, counted from 0. The parts never reach its end."""
    remaining = (1 - _STEP_SHARE) ** step
    return progress.part(1 - remaining, 1 - remaining * (1 - _STEP_SHARE))
