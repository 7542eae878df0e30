"""Plates in the window: their layers, tools and panels, and the rules of editing them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...solvers import Scene
from ...solvers.geometry.region import Region
from ...solvers.scene.edges import CLAMPED, CONDITIONS
from ...solvers.scene.materials import Material, NameOrTable, TwoPoints, library
from ...solvers.scene.plate import PlateScene
from ...solvers.scene.units import FREQUENCY, TIME
from .editing.contour import tidy
from .editing.items import Changes, Item, Layer, addition, items
from .editing.outlines import HOLES, OUTLINE, drawn_shape, reshaped
from .editing.rows import Cell, Entry, Number, Options, Row
from .editing.shape_rows import MIXED, SHAPE_ROWS, condition_rows
from .kind import Kind, ToolButton
from .panels.spectrogram import SpectrogramPlot
from .panels.spectrum import SpectrumPlot
from .panels.traces import TracePlot
from .tools.brush import Brush
from .tools.outlines import OUTLINE_TOOLS
from .tools.place import Place

PINS = Layer("pins", "Pin", "pin", "point", is_list=True)
STRIKES = Layer("strikes", "Strike", "hammer", "point", is_list=True)
PROBES = Layer("probes", "Probe", "crosshairs", "point", is_list=True)
MICROPHONES = Layer("microphones", "Microphone", "microphone", "point", is_list=True)
_ON_THE_PLATE = (PINS, STRIKES, PROBES)
_OWN = "your own"


def _material_rows(entry: Entry) -> Iterator[Row]:
    def choose(name: str) -> Changes:
        return {entry.path: entry.table.solid if name == _OWN else name}

    is_own = isinstance(entry.value, Material)
    options = Options(entry.path, _OWN if is_own else entry.value, choose, (*library(), _OWN))
    yield entry.row(options)
    if is_own:
        inner = entry.inner(entry.value, entry.path)
        yield from (replace(row, label=f"    {row.label}") for row in inner)


def _decay_rows(entry: Entry) -> Iterator[Row]:
    usual = entry.table.solid.decay if entry.is_optional else "none"
    if usual == "none":
        usual = Material.model_fields["decay"].default
    ways = {"the material's": None} if entry.is_optional else {}
    ways |= {"two points": entry.value if isinstance(entry.value, tuple) else usual, "none": "none"}
    way = next(name for name, value in ways.items() if value == entry.value)
    yield entry.row(Options(entry.path, way, lambda name: {entry.path: ways[name]}, tuple(ways)))
    points: Any = entry.value if way == "two points" else ()
    for n, (frequency, time) in enumerate(points):
        path = f"{entry.path}.{n}"
        cells = (
            Number(f"{path}.0", frequency, None, FREQUENCY),
            Number(f"{path}.1", time, None, TIME),
        )
        yield Row(
            f"    {('Low', 'High')[n]} T60", "A frequency, and its time to fall 60 dB", path, cells
        )


def _condition_cells(
    path: str, condition: str | None, write: Callable[[Any], Changes]
) -> tuple[Cell, ...]:
    return (Options(path, condition or MIXED, write, CONDITIONS),)


def _plate(scene: Scene) -> PlateScene:
    assert isinstance(scene, PlateScene)
    return scene


class PlateKind(Kind):
    noun = "plate"
    layers = (
        Layer("plate", "Plate", "layers-outline"),
        OUTLINE, HOLES, PINS, STRIKES, PROBES, MICROPHONES,
        Layer("run", "Run", "timer-outline"),
        Layer("", "Title", "text"),
    )  # fmt: skip
    tools = (
        OUTLINE_TOOLS,
        tuple(
            ToolButton(f"{name.capitalize()} edge", name, name[0].upper(), partial(Brush, name))
            for name in CONDITIONS
        ),
        tuple(
            ToolButton(layer.title, layer.icon, keys, partial(Place, layer))
            for layer, keys in ((STRIKES, "K"), (PINS, "I"), (PROBES, "B"), (MICROPHONES, "M"))
        ),
    )
    panels = (TracePlot, SpectrumPlot, SpectrogramPlot)
    conditions = CONDITIONS
    tap_label, tap_hint = "Strike", "Click the plate to strike it."

    def __init__(self) -> None:
        own = {NameOrTable: _material_rows, TwoPoints: _decay_rows}
        self.row_makers = {
            **SHAPE_ROWS,
            **condition_rows(_condition_cells, CLAMPED, "How it is held"),
            **own,
        }
        outline = {"shape": "rectangle", "width": 0.3, "height": 0.2}
        self.blank = {"format": 1, "kind": "plate", "outline": outline, "run": {"cells": 48}}

    def region(self, scene: Scene) -> Region:
        return _plate(scene).region

    def edited(self, scene: Scene, changes: Changes) -> tuple[Scene, str]:
        return reshaped(scene, changes, _ON_THE_PLATE, "on the plate")

    def drawn(self, scene: Scene, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
        return drawn_shape(scene, layer, shape)

    def new_point(self, scene: Scene, layer: Layer, at: np.ndarray) -> Changes:
        """It takes after the last of its sort."""
        others: Any = getattr(scene, layer.key)
        like = {k: v for k, v in others[-1].given().items() if k != "name"} if others else {}
        size = round(float(_plate(scene).region.size.max()), 2)
        height = [others[-1].at[2] if others else max(0.3, size)] if layer is MICROPHONES else []
        return like | {"at": (*tidy(at), *height)}

    def confined(self, scene: Scene, layer: Layer, at: np.ndarray) -> np.ndarray:
        x, y = at.tolist()
        return np.array(_plate(scene).region.nearest((x, y))) if layer in _ON_THE_PLATE else at

    def passengers(self, scene: Scene, item: Item) -> list[Item]:
        aboard = (HOLES, *_ON_THE_PLATE, MICROPHONES) if item.layer is OUTLINE else ()
        return list(items(scene, aboard))

    def tapped(
        self, scene: Scene, chosen: Item | None, at: np.ndarray
    ) -> tuple[Changes, float] | None:
        """The selected strike, or else the first, moves there."""
        plate = _plate(scene)
        if not plate.region.covers(tidy(at)):
            return None
        if not plate.strikes:
            return addition(plate, STRIKES, self.new_point(plate, STRIKES, at))[0], 0.0
        strike = chosen if chosen and chosen.layer is STRIKES else Item(STRIKES)
        return strike.prefixed({"at": tidy(at)}), strike.of(plate).time
