"""A simulation watched slowly, with frames kept to go back to. Nothing here knows Qt."""

from bisect import bisect_right
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from ....solvers.gpu import Gpu
from ....solvers.results.field import Field
from ....solvers.results.simulation import Simulation, has_reached
from ...export.recording import usual_slowing
from ...render.scale import round_limit

MOST_FRAMES = 900
FRAME_BUDGET = 120 * 2**20  # bytes
# A run at full speed keeps this many frames, closest at the start, where the most happens.
RUN_FRAMES = 300
# On the clock, the most computing that goes into one frame.
_FRAME_WORK = 0.03


def run_marks(duration: float) -> np.ndarray:
    return duration * np.linspace(0, 1, RUN_FRAMES + 1)[1:] ** 2


class Reel:
    """Fields in order of time. When it is full, the one with the closest neighbours goes."""

    def __init__(self, first: Field) -> None:
        self.fields = [first]
        self._room = int(np.clip(FRAME_BUDGET // first.buffer.size, 3, MOST_FRAMES))

    def keep(self, field: Field) -> None:
        n = bisect_right(self.fields, field.time, key=lambda each: each.time)
        if self.fields[n - 1].time != field.time:
            self.fields.insert(n, field)
        if len(self.fields) > self._room:
            places = np.sqrt([each.time for each in self.fields])  # as on the timeline
            del self.fields[1 + int(np.argmin(places[2:] - places[:-2]))]

    def before(self, time: float) -> Field:
        return self.fields[max(1, bisect_right(self.fields, time, key=lambda each: each.time)) - 1]

    def nearest(self, time: float) -> Field:
        return min(self.fields, key=lambda each: abs(each.time - time))


@dataclass(frozen=True, eq=False)
class Frame:
    """Frames with the same `take` follow on from one another. `slowing` is as it is achieved."""

    field: Field
    take: object
    slowing: float
    kept_until: float


class SlowMotion:
    """`pace` is how many times faster than usual it goes."""

    def __init__(self, simulation: Simulation, gpu: Gpu) -> None:
        self.simulation, self._gpu, self.pace = simulation, gpu, 1.0
        self.reel = Reel(simulation.field(gpu))
        self._take, self._shown_time, self._lag = object(), 0.0, 1.0
        #: A time that it is on its way to, at full speed.
        self.goal: float | None = None
        # The time of the edit that it was carried across, if it was.
        self._joined = 0.0

    def join(self, earlier: "SlowMotion") -> bool:
        """Go on from the view of the scene before an edit, if the engine can."""
        if not self.simulation.take_over(earlier.simulation):
            return False
        self._take, self._shown_time, self._lag = earlier._take, earlier._shown_time, earlier._lag
        self._joined, self.goal = self.simulation.time, earlier.goal
        self.reel.keep(self.simulation.field(self._gpu))
        return True

    def keep(self, field: Field) -> None:
        """A frame of a whole run. A view that has been carried across an edit is not of that run,
        so it starts again."""
        if self._joined:
            self.seek(0)
        self.reel.keep(field)

    @property
    def slowing(self) -> float:
        return max(1.0, round_limit(usual_slowing(self.simulation) / self.pace))

    def seek(self, time: float, slack: float = 0.0) -> None:
        """Go to a time, or to a kept frame that is within `slack` of it."""
        time = min(max(time, 0.0), self.simulation.duration)
        if abs((nearest := self.reel.nearest(time)).time - time) <= slack:
            time = nearest.time
        if not (base := self.reel.before(time)).time <= self.simulation.time <= time:
            self.simulation.resume(self._gpu, base)
            if base.time < self._joined:  # its later frames had another past
                self.reel, self._joined = Reel(base), 0.0
        self.goal, self._take, self._lag = time, object(), 1.0

    def step(self, seconds: float) -> None:
        """Go on, or back, by what `seconds` on the clock would show."""
        take, now = self._take, self.simulation.time if self.goal is None else self.goal
        wanted = now + seconds / self.slowing
        if seconds < 0:  # onto a kept frame that is close, or a short step would land on `now`
            earlier = self.reel.before(now * (1 - 1e-9)).time
            kept = min(self.reel.nearest(wanted).time, earlier)
            is_close = abs(kept - wanted) < max((now - wanted) / 2, self.simulation.period / 200)
            wanted = kept if is_close else wanted
        self.seek(wanted)
        self._take = take

    def frame(self, seconds: float) -> Frame:
        """The next picture: nearer the goal if there is one, and otherwise `seconds` later."""
        simulation = self.simulation
        if self.goal is None and seconds and has_reached(simulation, simulation.duration):
            self.seek(simulation.onset if simulation.onset < simulation.duration else 0)
        if self.goal is not None:
            self._advance(self.goal)
            self._shown_time = simulation.time
            self.goal = None if has_reached(simulation, self.goal) else self.goal
        elif seconds:
            # A view that cannot keep up is not left with a debt of time.
            began, wanted = min(self._shown_time, simulation.time), seconds / self.slowing
            self._shown_time = began + wanted
            self._advance(min(self._shown_time, simulation.duration))
            self._lag += 0.1 * (min(1, (simulation.time - began) / wanted) - self._lag)
        self.reel.keep(field := simulation.field(self._gpu))
        slowing = (
            self.slowing if self._lag > 0.8 else round_limit(self.slowing / max(self._lag, 1e-6))
        )
        return Frame(field, self._take, slowing, self.reel.fields[-1].time)

    def _advance(self, time: float) -> None:
        simulation, deadline = self.simulation, perf_counter() + _FRAME_WORK
        while not has_reached(simulation, time) and perf_counter() < deadline:
            simulation.advance(until=time)
