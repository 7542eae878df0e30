"""Plates in the window: their layers, tools and panels, and the rules of editing them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...solvers import Scene, SceneError
from ...solvers.geometry.region import Region
from ...solvers.scene.edges import CONDITIONS
from ...solvers.scene.materials import Material, NameOrTable, TwoPoints, library
from ...solvers.scene.plate import PlateScene
from ...solvers.scene.units import FREQUENCY, TIME
from .editing.contour import tidy
from .editing.items import Changes, Item, Layer, addition, is_within, items
from .editing.rows import Entry, Number, Options, Row
from .editing.shape_rows import SHAPE_ROWS, condition_rows
from .kind import Kind, ToolButton
from .panels.spectrogram import SpectrogramPlot
from .panels.spectrum import SpectrumPlot
from .panels.traces import TracePlot
from .tools.brush import Brush
from .tools.draw import DrawBox, DrawCircle
from .tools.pen import Pen
from .tools.place import Place

OUTLINE = Layer("outline", "Outline", "vector-square", "shape")
HOLES = Layer("holes", "Hole", "circle-double", "shape", is_list=True)
PINS = Layer("pins", "Pin", "pin", "point", is_list=True)
STRIKES = Layer("strikes", "Strike", "hammer", "point", is_list=True)
PROBES = Layer("probes", "Probe", "crosshairs", "point", is_list=True)
MICROPHONES = Layer("microphones", "Microphone", "microphone", "point", is_list=True)
_ON_THE_PLATE = (PINS, STRIKES, PROBES)
_OWN = "your own"
_OTHER_HOLES = (
    ToolButton(
        "Rectangular hole", "checkbox-intermediate", "Shift+R", partial(DrawBox, HOLES, "rectangle")
    ),
    ToolButton("Elliptical hole", "circle-double", "Shift+E", partial(DrawBox, HOLES, "ellipse")),
    ToolButton("Pen hole", "vector-polygon", "Shift+P", partial(Pen, HOLES)),
)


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
        (
            ToolButton(
                "Rectangle", "rectangle-outline", "R", partial(DrawBox, OUTLINE, "rectangle")
            ),
            ToolButton("Ellipse", "ellipse-outline", "E", partial(DrawBox, OUTLINE, "ellipse")),
            ToolButton("Pen", "fountain-pen-tip", "P", partial(Pen, OUTLINE)),
            ToolButton("Round hole", "circle-box", "H", partial(DrawCircle, HOLES), _OTHER_HOLES),
        ),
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
        self.row_makers = {**SHAPE_ROWS, **condition_rows(CONDITIONS), **own}
        outline = {"shape": "rectangle", "width": 0.3, "height": 0.2}
        self.blank = {"format": 1, "kind": "plate", "outline": outline, "run": {"cells": 48}}

    def region(self, scene: Scene) -> Region:
        return _plate(scene).region

    def edited(self, scene: Scene, changes: Changes) -> tuple[Scene, str]:
        """A marker that a change of shape would leave off the plate is brought back onto it."""
        old, moved = _plate(scene), []
        shaping = {
            p: v for p, v in changes.items() if is_within(p, "outline") or is_within(p, "holes")
        }
        if not shaping:
            return scene.edited(changes), ""
        with suppress(SceneError):  # the usual case, in one pass
            return scene.edited(changes), ""
        shaped = old.edited(shaping | {layer.key: () for layer in _ON_THE_PLATE})
        rest = {path: value for path, value in changes.items() if path not in shaping}
        for item in items(old, _ON_THE_PLATE):
            path = f"{item.path}.at"
            at = rest.get(path, item.of(old).at)
            is_given = item.layer.key in old.model_fields_set or path in rest
            if is_given and not shaped.region.covers(at):
                parts = (at - old.region.lower) / old.region.size
                rest[path] = tidy(np.round(shaped.region.inner_point(*parts), 6))
                moved.append(item.title(old))
        shapes = {key: shaped.given().get(key) for key in ("outline", "holes")}
        note = f"Moved to stay on the plate: {', '.join(moved)}." if moved else ""
        return old.edited(shapes | rest), note

    def drawn(self, scene: Scene, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
        """A new outline is held as the old one was, if that was alike all round, and keeps the
        holes that fit in it."""
        old = _plate(scene)
        if layer is not OUTLINE:
            return addition(old, layer, shape)
        held = {edge.condition for edge in old.outline.split(is_hole=False)}
        shape = shape | ({"edges": held.pop()} if len(held) == 1 else {})
        try:
            inside = PlateScene.from_data({"kind": "plate", "outline": shape}).region.polygon
        except SceneError:  # the edit itself will report it
            return addition(old, layer, shape)
        fitting = [h for h in old.holes if inside.contains_properly(h.loop.polygon)]
        return {"outline": shape, "holes": fitting or None}, Item(layer)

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
