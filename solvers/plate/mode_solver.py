"""The last few solutions, so that an edit which leaves the plate itself alone costs nothing."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ..scene.plate.schema import PlateScene
from .splines.eigensolver import HEARD, LISTED, Grades, ModeSet, count_below
from .splines.plate import Body
from .splines.system import Poll

AUDIBLE = 20.0, 20_000.0
# A draft has this many modes, about this error, and no more unknowns than this.
DRAFT_MODES, _DRAFT_ERROR, _DRAFT_UNKNOWNS = 30, 0.01, 1500

Made = TypeVar("Made")


class Shelf:
    """A thread that asks for what another is making waits for it."""

    def __init__(self, room: int) -> None:
        self._room, self._lock = room, threading.Lock()
        self._slots: OrderedDict[Hashable, tuple[threading.Lock, list[Any]]] = OrderedDict()

    def peek(self, key: Hashable) -> Any:
        with self._lock:
            return next(iter(self._slots[key][1]), None) if key in self._slots else None

    def get(self, key: Hashable, make: Callable[[], Made]) -> Made:
        with self._lock:
            lock, made = self._slots.setdefault(key, (threading.Lock(), []))
            self._slots.move_to_end(key)
            if len(self._slots) > self._room:
                self._slots.popitem(last=False)
        with lock:
            if not made:
                made.append(make())
            return made[0]


_BODIES, _DRAFTS, _SETS = Shelf(3), Shelf(2), Shelf(4)


def _go_on() -> None: ...


def body_of(scene: PlateScene) -> Body:
    """Its `scene` may be another with the same body."""
    return _BODIES.get(scene.body, lambda: Body(scene))


def band_of(scene: PlateScene) -> float:
    """The highest frequency that a run should have, in Hz."""
    return min(AUDIBLE[1], 0.45 * scene.run.sample_rate)


def audible_count(scene: PlateScene) -> int:
    return count_below(body_of(scene), band_of(scene))


def _heard_count(scene: PlateScene) -> int:
    return min(scene.run.modes, max(DRAFT_MODES, audible_count(scene)))


def heard_grades(scene: PlateScene) -> Grades:
    return Grades(body_of(scene), _heard_count(scene), HEARD)


def draft(scene: PlateScene) -> ModeSet:
    """Quick enough to follow a drag."""
    return _DRAFTS.get(
        scene.body,
        lambda: Grades(body_of(scene), DRAFT_MODES, HEARD).draft(_DRAFT_ERROR, _DRAFT_UNKNOWNS),
    )


def _key(scene: PlateScene, count: int, cells: float) -> tuple:
    return scene.body, count, cells, scene.run.tolerance


def lowest(scene: PlateScene, count: int, poll: Poll = _go_on, cells: float = LISTED) -> ModeSet:
    def solve() -> ModeSet:
        found = None
        for found in Grades(body_of(scene), count, cells, poll).climb(scene.run.tolerance):  # noqa: B007
            poll()
        assert found
        return found

    return _SETS.get(_key(scene, count, cells), solve)


def heard(scene: PlateScene, poll: Poll = _go_on, most: int = 10**9) -> ModeSet:
    """The modes that a strike is a sum of."""
    return lowest(scene, min(most, _heard_count(scene)), poll, HEARD)


def if_heard(scene: PlateScene) -> ModeSet | None:
    """Those, if they have been found already."""
    return _SETS.peek(_key(scene, _heard_count(scene), HEARD))


def if_listed(scene: PlateScene, count: int) -> ModeSet | None:
    return _SETS.peek(_key(scene, count, LISTED))
