"""Setting scenes up on threads of their own, so that a long set-up holds nothing else back.

A set-up cannot be interrupted. One that is no longer wanted is left to end by itself.
"""

import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from time import perf_counter, sleep
from typing import Generic, TypeVar

from ....solvers.results.simulation import Simulation

# Most take less than this many seconds, and are quickest with nothing running beside them.
_USUAL = 0.7
# A newer request stops waiting for a set-up that has taken this long.
_PATIENCE = 1.5
_MOST_AT_ONCE = 3
# Each edit starts a run again. One that is given up while it waits for a turn costs nothing.
_JOB_TURNS = threading.Semaphore(2)

Request = TypeVar("Request")


@dataclass(frozen=True)
class _SetUp(Generic[Request]):
    request: Request
    made: Future[Simulation] = field(default_factory=Future)
    began: float = field(default_factory=perf_counter)


class SetUps(Generic[Request]):
    """Only the latest request that is waiting is begun."""

    def __init__(self, make: Callable[[Request], Simulation]) -> None:
        self._make = make
        self.waiting: Request | None = None
        self._running: list[_SetUp[Request]] = []
        self._latest_given = 0.0

    def finished(self, patience: float = _USUAL) -> Iterator[tuple[Request, Future[Simulation]]]:
        """Begin what can be begun, and give what has ended, unless a newer one has been given."""
        has_room = len(self._running) < _MOST_AT_ONCE
        is_free = all(perf_counter() - each.began > _PATIENCE for each in self._running)
        if self.waiting is not None and has_room and is_free:
            self._running.append(new := _SetUp(self.waiting))
            self.waiting = None
            threading.Thread(target=self._run, args=[new], name="set-up", daemon=True).start()
            wait([new.made], patience)
        for each in [each for each in self._running if each.made.done()]:
            self._running.remove(each)
            if each.began > self._latest_given:
                self._latest_given = each.began
                yield each.request, each.made

    def _run(self, set_up: _SetUp[Request]) -> None:
        try:
            set_up.made.set_result(self._make(set_up.request))
        except Exception as error:  # it is raised again where the result is asked for
            set_up.made.set_exception(error)


def awaited(make: Callable[[], Simulation]) -> Generator[float, None, Simulation]:
    """One set-up, as the steps of a job."""

    def make_in_turn(_: bool) -> Simulation:
        try:
            return make()
        finally:
            _JOB_TURNS.release()

    while not _JOB_TURNS.acquire(timeout=0.01):
        yield 0.0
    set_ups = SetUps[bool](make_in_turn)
    set_ups.waiting = True
    while True:
        for _, made in set_ups.finished(0.01):
            return made.result()
        yield 0.0
        sleep(0.01)
