"""Laplace problems in the window: their layers, tools and panels, and the rules of editing them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .....solvers import Scene
from .....solvers.geometry.region import Region
from .....solvers.scene.laplace.boundary_conditions import FLUX, INSULATED, VALUE, AnyDatum, Datum
from .....solvers.scene.laplace.schema import LaplaceScene
from .....solvers.scene.schema import fold
from ....editing.contour import tidy
from ....editing.items import Changes, Item, Layer, items
from ....editing.outlines import HOLES, OUTLINE, drawn_shape, reshaped
from ....editing.rows import Cell, Entry, Options, Row, Text, plain_rows
from ....editing.shape_rows import MIXED, SHAPE_ROWS, condition_rows
from ...tools.brush import Brush
from ...tools.outlines import OUTLINE_TOOLS
from ...tools.place import Place
from ..kind import Kind, Switch, ToolButton

PROBES = Layer("probes", "Probe", "crosshairs", "point", is_list=True)
_DATUM_TIP = "A number, or a formula in x, y, r and theta"
_BRUSHES = {"high": "C", "low": "S", "insulated": "F"}


def _laplace(scene: Scene) -> LaplaceScene:
    assert isinstance(scene, LaplaceScene)
    return scene


def _datum_cells(
    path: str, datum: Datum | None, write: Callable[[Any], Changes]
) -> tuple[Cell, ...]:
    """With no datum, the sides differ."""
    sort = datum.sort if datum else VALUE

    def typed(text: str) -> Changes:
        if not text.strip():
            raise ValueError("Type a number, or a formula in x, y, r and theta.")
        if fold(text) == "insulated":
            return write(INSULATED)
        with suppress(ValueError):
            return write({sort: float(text)})
        return write({sort: text.strip()})

    def chosen(new: str) -> Changes:
        return write({new: datum.typed if datum and not datum.unit else 0})

    chooser = Options(f"{path}.sort", sort if datum else MIXED, chosen, (VALUE, FLUX), True)
    return chooser, Text(f"{path}.text", datum.text if datum else "", typed)


def _stretch_rows(entry: Entry) -> Iterator[Row]:
    yield entry.row(*_datum_cells(entry.path, entry.value, lambda datum: {entry.path: datum}))


def _rows_in_use(is_used: Callable[[Entry], bool], entry: Entry) -> Iterator[Row]:
    if is_used(entry) or entry.key in entry.table.unusual():
        yield from plain_rows(entry)


def _charge_rows(entry: Entry) -> Iterator[Row]:
    (row,) = plain_rows(entry)
    yield replace(row, cells=(replace(row.cells[0], unset="adaptive"),))


class LaplaceKind(Kind):
    other_tables = "sides", "boundary", "charges"
    noun = "Laplace problem"
    layers = (
        OUTLINE, HOLES, PROBES,
        Layer("medium", "Medium", "texture-box"),
        Layer("run", "Solver", "function-variant"),
        Layer("", "Title", "text"),
    )  # fmt: skip
    tools = (
        OUTLINE_TOOLS,
        tuple(
            ToolButton(f"{name.capitalize()} edge", name, keys, partial(Brush, name))
            for name, keys in _BRUSHES.items()
        ),
        (ToolButton("Probe", PROBES.icon, "B", partial(Place, PROBES)),),
    )
    conditions = tuple(_BRUSHES)
    switches = (
        Switch("field line", "Field lines", "weather-windy", "D", True),
        Switch("charge", "Charges", "dots-circle", "Q", False),
    )
    is_steady, marks_peak = True, False
    tap_hint = "Type each side's value or flux in the inspector."

    def __init__(self) -> None:
        uses = {
            "conductivity": lambda entry: entry.table.physics in ("auto", "heat"),
            "permittivity": lambda entry: entry.table.physics in ("auto", "electric"),
            "offset": lambda entry: bool(entry.table.charges),
            "max_charges": lambda entry: not entry.table.charges,
        }
        self.row_makers = {
            **SHAPE_ROWS,
            **condition_rows(_datum_cells, INSULATED, _DATUM_TIP),
            **{key: partial(_rows_in_use, test) for key, test in uses.items()},
            AnyDatum: _stretch_rows, "charges": _charge_rows,
        }  # fmt: skip
        self.blank = {
            "format": 1,
            "kind": "laplace",
            "outline": {
                "shape": "rectangle", "width": 0.3, "height": 0.2,
                "edges": {"left": {"value": 1}, "right": {"value": 0}},
            },
            "holes": [{"shape": "circle", "radius": 0.04, "center": [-0.02, 0.015]}],
        }  # fmt: skip

    @cached_property
    def panels(self) -> tuple:  # type: ignore
        """Imported late: they bring Numba, which a plate on a GPU never needs."""
        from .boundary_error import BoundaryErrorPlot
        from .convergence import ConvergencePlot
        from .readings import ReadingsList

        return BoundaryErrorPlot, ReadingsList, ConvergencePlot

    def region(self, scene: Scene) -> Region:
        return _laplace(scene).region

    def condition(self, scene: Scene, name: str) -> Datum:
        """High and low are the greatest and the least constant value that the scene has."""
        if name == "insulated":
            return INSULATED
        data = {each for shape in _laplace(scene).shapes.values() for each in shape.conditions()}
        constants = {each.constant: each for each in data if each.sort == VALUE}
        levels = sorted(level for level in constants if level is not None) or [0.0]
        level = levels[0] if name == "low" else levels[-1]
        if len(levels) == 1 and (name == "low") == (level > 0):
            level = 0.0 if level > 0 else level + 1
        return constants.get(level) or Datum.model_validate({VALUE: level})

    def edited(self, scene: Scene, changes: Changes) -> tuple[Scene, str]:
        return reshaped(scene, changes, (PROBES,), "in the region")

    def drawn(self, scene: Scene, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
        """If the old outline's sides differed, the new one is given a gradient along x."""
        old = _laplace(scene)
        if layer is OUTLINE and len(set(old.outline.conditions())) > 1:
            is_alike = shape["shape"] == old.outline.shape == "rectangle"
            shape = shape | {"edges": old.outline.edges if is_alike else {VALUE: "x"}}
        return drawn_shape(old, layer, shape)

    def new_point(self, scene: Scene, layer: Layer, at: np.ndarray) -> Changes:
        return {"at": tidy(at)}

    def confined(self, scene: Scene, layer: Layer, at: np.ndarray) -> np.ndarray:
        x, y = at.tolist()
        return np.array(_laplace(scene).region.nearest((x, y)))

    def passengers(self, scene: Scene, item: Item) -> list[Item]:
        return list(items(scene, (HOLES, PROBES) if item.layer is OUTLINE else ()))
