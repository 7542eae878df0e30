"""The linear modes of a round plate or a dome, as a list and as pictures."""

from functools import cached_property

import numpy as np

from ...modal.animation import Swing
from ...results.field import FieldLayout
from ...scene.plate.schema import PlateScene
from ..mode_solver import Shelf
from ..modes import Modes, t60_of
from ..theory.decay import decay_rates, describe_growth
from .diagnostics import shape_warnings
from .gong import Gong
from .model import Model, Resolution
from .painting import Painter

# A dome's modes are mixtures of a flat plate's, up to this many times the wavenumber that matters.
_COARSE, _FINE = 1.1, 1.45


def _slots(model: Model) -> np.ndarray:
    """In order of pitch."""
    slots = np.append(np.arange(model.count), model.count + np.flatnonzero(model.orders))
    return slots[np.lexsort([slots, model.omega[slots % model.count]])]


class RoundModes:
    is_final = True

    def __init__(self, scene: PlateScene, count: int) -> None:
        self.gong = gong = Gong(scene.edited({"strikes": []}))
        wavenumber = max(gong.least, 2 * np.sqrt(count) + 4)
        coarse, self._model = (
            gong.model_at(Resolution.complete(wavenumber * more), 2) for more in (_COARSE, _FINE)
        )
        self._slots = _slots(self._model)[:count]
        omega, before = (
            each.omega[_slots(each)[:count] % each.count] for each in (self._model, coarse)
        )
        #: In rad/s.
        self.omega, self._errors = omega / gong.t0, abs(before / omega - 1) + 1e-9

    def listing(self, scene: PlateScene) -> Modes:
        hertz, rates = self.omega / (2 * np.pi), decay_rates(scene, self.omega)
        warnings, model = [*shape_warnings(self.gong)], self._model
        if reason := describe_growth(hertz, rates):
            warnings.append(f"plate.decay: {reason}")
        cells, rigid = (model.radii, model.angles), 3 * (self.gong.rim == "free")
        return Modes(
            hertz, 100 * self._errors, t60_of(rates), rigid, cells, tuple(warnings), "shell"
        )

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self.gong, self._model)

    def view(self, scene: PlateScene, index: int) -> Swing:
        index = min(index, len(self.omega) - 1)
        mode = index, float(self.omega[index])
        return Swing(scene, "shell", mode, *self.planes(np.s_[index : index + 1]))

    def planes(self, chosen: slice) -> tuple[FieldLayout, np.ndarray]:
        """Each with a largest displacement of 1."""
        painter, slots = self._painter, np.arange(self._model.slots)
        planes = np.array([painter.displacement(1.0 * (slots == n)) for n in self._slots[chosen]])
        largest = abs(planes[:, painter.is_inside]).max(axis=1, keepdims=True)
        return painter.layout, (planes / largest).astype(np.float32)


_FOUND = Shelf(2)


def round_modes(scene: PlateScene, count: int) -> RoundModes:
    return _FOUND.get((scene.body, count), lambda: RoundModes(scene, count))
