"""A Shapely polygon for an object that several threads share."""

import threading
from collections.abc import Sequence

import numpy as np
import shapely


class ThreadLocalPolygon(threading.local):
    """Gives each thread its own copy of a polygon, as the attribute `polygon`.

    Threads must not share one. GEOS builds the index of a prepared geometry on first use, with no
    lock and without the GIL, and predicates such as `shapely.contains_xy` prepare their argument in
    place. `threading.local` runs `__init__` again, with the same arguments, in each thread that
    reads an attribute, and frees that thread's copy when the thread ends.
    """

    def __init__(
        self, shell: np.ndarray, holes: Sequence[np.ndarray] = (), prepare: bool = False
    ) -> None:
        self._arguments = shell, holes, prepare
        self.polygon = shapely.Polygon(shell, holes)
        if prepare:
            shapely.prepare(self.polygon)

    def __reduce__(self) -> tuple:
        """Pickle and copy by the arguments, which `threading.local` cannot do by itself."""
        return type(self), self._arguments
