"""Wave tanks in the window: their layers, tools and panels, and the rules of editing them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import shapely

from .....solvers import Scene
from .....solvers.geometry.region import Region
from .....solvers.scene.waves.media import (
    ABSORBING,
    RIGID,
    SOFT,
    WALLS,
    AnyMedium,
    Medium,
    spelled_out,
)
from .....solvers.scene.waves.schema import SIDE_CONDITIONS, PerTankSide, WaveScene
from .....solvers.scene.waves.sources import Source
from ....editing.contour import tidy
from ....editing.items import Changes, Item, Layer, addition, is_within, items
from ....editing.rows import Entry, Options, Row, plain_rows
from ....editing.shape_rows import SHAPE_ROWS
from ....render.style import sentence
from ...panels.profile import ProfilePlot
from ...panels.spectrogram import SpectrogramPlot
from ...panels.spectrum import SpectrumPlot
from ...panels.traces import TracePlot
from ...tools.draw import DrawBox
from ...tools.line import DrawBar, DrawLine
from ...tools.pen import Pen
from ...tools.place import Place
from ..kind import Kind, ToolButton

_OWN = "your own"
_WALL_NAMES = {RIGID: "Wall", SOFT: "Soft wall", ABSORBING: "Absorber"}
_SOURCE_NAMES = {"point": "Source", "line": "Line source", "array": "Array"}
_UNSET = {
    "focus": "none",
    "repeat": "never",
    "length": "whole tank",
    "end_speed": "the same",
    "end_density": "the same",
}
# A newly drawn medium has this part of the tank's speed, which makes a good lens.
_SLOWER = 0.7


def _region_name(patch: Any) -> str:
    if isinstance(patch.medium, Medium):
        return "Medium"
    return _WALL_NAMES.get(patch.medium) or sentence(patch.medium)


REGIONS = Layer("regions", "Wall", "shape-outline", "shape", True, _region_name)
SOURCES = Layer("sources", "Source", "access-point", "point", True, lambda s: _SOURCE_NAMES[s.form])
PROBES = Layer("probes", "Probe", "microphone", "point", is_list=True)
PROFILES = Layer("profiles", "Profile", "chart-bell-curve", "point", is_list=True)
_MARKERS = (SOURCES, PROBES, PROFILES)
# What the tools draw into. Each stands for one of the layers above, with keys of its own.
_MEDIA = replace(REGIONS, title="Medium")
_LINES, _ARRAYS = (replace(SOURCES, title=_SOURCE_NAMES[form]) for form in ("line", "array"))


def _tank(scene: Scene) -> WaveScene:
    assert isinstance(scene, WaveScene)
    return scene


def _medium_rows(entry: Entry) -> Iterator[Row]:
    assert isinstance(entry.reader, AnyMedium)
    value, is_own = entry.value, isinstance(entry.value, Medium)

    def choose(name: str) -> Changes:
        own = Medium.model_validate({"speed": 240}) if value in WALLS else spelled_out(value)
        unused = {"absorption": None} if value == ABSORBING else {}
        return entry.own({"medium": own if name == _OWN else name} | unused)

    yield entry.row(
        Options(entry.path, _OWN if is_own else value, choose, (*entry.reader.names, _OWN))
    )
    if is_own:
        yield from (
            replace(row, label=f"    {row.label}") for row in entry.inner(value, entry.path)
        )


def _side_rows(entry: Entry) -> Iterator[Row]:
    sides = entry.table.sides
    shown = sides["left"] if len(set(sides.values())) == 1 else "mixed"
    whole = entry.row(Options(entry.path, shown, None, SIDE_CONDITIONS), label="Sides")
    yield replace(whole, help="An open side lets sound out, and a soft one turns it over")
    for name, condition in sides.items():

        def hold(chosen: str, name: str = name) -> Changes:
            new = sides | {name: chosen}
            return {entry.path: chosen if len(set(new.values())) == 1 else new}

        path = f"{entry.path}.{name}"
        cell = Options(path, condition, hold, SIDE_CONDITIONS)
        yield Row(f"    {sentence(name)}", "What this side does to sound", path, (cell,))


def _order_rows(entry: Entry) -> Iterator[Row]:
    yield entry.row(Options(entry.path, str(entry.value), None, ("2", "4")))


def _source_choice_rows(entry: Entry) -> Iterator[Row]:
    """A new form or signal drops the keys that it has no use for."""
    (row,), source = plain_rows(entry), entry.table

    def choose(name: str) -> Changes:
        idle = source.model_copy(update={entry.key: name}).idle_keys
        return entry.own(dict.fromkeys(idle) | {entry.key: name})

    yield replace(row, cells=(replace(row.cells[0], write=choose),))


def _rows_in_use(entry: Entry) -> Iterator[Row]:
    match table := entry.table:
        case Source():
            is_idle = entry.key in table.idle_keys
        case Medium() if entry.key == "grading":
            is_idle = not table.is_graded
        case Medium():
            is_idle = entry.key in ("correlation", "seed") and not table.variation
        case _:
            is_idle = entry.key == "absorption" and table.medium != ABSORBING
    # A key that a file has changed stays in view, so that it can be put back.
    if not is_idle or entry.key in table.unusual():
        for row in plain_rows(entry):
            unset = _UNSET.get(entry.key) if entry.is_optional else None
            yield replace(row, cells=(replace(row.cells[0], unset=unset),)) if unset else row


class WaveKind(Kind):
    noun = "wave tank"
    layers = (
        Layer("tank", "Tank", "waves"),
        REGIONS, *_MARKERS,
        Layer("run", "Run", "timer-outline"),
        Layer("", "Title", "text"),
    )  # fmt: skip
    tools = (
        (
            ToolButton("Straight wall", "vector-line", "W", partial(DrawBar, REGIONS)),
            ToolButton(
                "Rectangular wall", "rectangle", "R", partial(DrawBox, REGIONS, "rectangle")
            ),
            ToolButton("Elliptical wall", "ellipse", "E", partial(DrawBox, REGIONS, "ellipse")),
            ToolButton("Pen", "fountain-pen-tip", "P", partial(Pen, REGIONS)),
            ToolButton(
                "Elliptical medium",
                "blur-radial",
                "M",
                partial(DrawBox, _MEDIA, "ellipse"),
                (
                    ToolButton(
                        "Rectangular medium",
                        "blur-linear",
                        "Shift+R",
                        partial(DrawBox, _MEDIA, "rectangle"),
                    ),
                    ToolButton("Pen medium", "vector-polygon", "Shift+P", partial(Pen, _MEDIA)),
                ),
            ),
        ),
        (
            ToolButton("Source", SOURCES.icon, "K", partial(Place, SOURCES)),
            ToolButton("Line source", "view-week-outline", "I", partial(DrawLine, _LINES)),
            ToolButton("Array", "dots-vertical", "A", partial(DrawLine, _ARRAYS)),
        ),
        (
            ToolButton("Probe", PROBES.icon, "B", partial(Place, PROBES)),
            ToolButton("Profile", PROFILES.icon, "X", partial(DrawLine, PROFILES)),
        ),
    )
    panels = (TracePlot, SpectrumPlot, SpectrogramPlot, ProfilePlot)
    conditions = ()
    marks_peak = False
    tap_hint = "Drag walls, sources and probes while the waves run."

    def __init__(self) -> None:
        sometimes = {*Source.keys(), "absorption", "grading", "correlation", "seed", *_UNSET}
        self.row_makers = {
            **dict.fromkeys(sometimes, _rows_in_use),
            **SHAPE_ROWS,
            **dict.fromkeys(("form", "signal"), _source_choice_rows),
            AnyMedium: _medium_rows, PerTankSide: _side_rows, "order": _order_rows,
        }  # fmt: skip
        self.blank = {
            "format": 1,
            "kind": "waves",
            "tank": {"width": 4, "height": 2.4, "spacing": 0.02},
            "sources": [{"at": [-1, 0], "signal": "tone", "frequency": 1200}],
            "probes": [{"at": [1.2, 0]}],
            "run": {"duration": 0.5},
        }

    def region(self, scene: Scene) -> Region:
        return _tank(scene).region

    def edited(self, scene: Scene, changes: Changes) -> tuple[Scene, str]:
        """A marker that a smaller tank would leave outside is brought back in, and a source that
        becomes an array is given a length."""
        old, moved, more = _tank(scene), [], {}
        for item in items(old, (SOURCES,)):
            if changes.get(f"{item.path}.form") == "array" and not item.of(old).length:
                more |= item.prefixed({"length": float(f"{old.tank.size.min() / 4:.2g}")})
        if sizing := {path: value for path, value in changes.items() if is_within(path, "tank")}:
            sized = old.edited(sizing | {layer.key: () for layer in _MARKERS})
            for item in items(old, _MARKERS):
                at = item.of(old).at
                is_given = item.layer.key in old.model_fields_set
                if is_given and ((inside := self.confined(sized, item.layer, at)) != at).any():
                    more |= item.prefixed({"at": tuple(inside.tolist())})
                    moved.append(item.title(old))
        note = f"Moved to stay in the tank: {', '.join(moved)}." if moved else ""
        return old.edited(changes | more), note

    def drawn(self, scene: Scene, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
        """A medium takes after the last one, and so does a source."""
        old = _tank(scene)
        if layer is _MEDIA:
            slower = {"speed": float(f"{_SLOWER * old.tank.fluid.speed:.3g}")}
            media = [slower, *(patch.medium for patch in old.regions if patch.fluid)]
            return addition(old, REGIONS, shape | {"medium": media[-1]})
        if layer in (_LINES, _ARRAYS):
            # Each is about as loud as a point source of amplitude 1.
            form = (
                {"form": "line", "amplitude": 0.1}
                if layer is _LINES
                else {"form": "array", "amplitude": 3}
            )
            return addition(old, SOURCES, self.new_point(old, SOURCES, shape["at"]) | form | shape)
        return addition(old, layer, shape)

    def new_point(self, scene: Scene, layer: Layer, at: np.ndarray) -> Changes:
        """A new source keeps sounding, or it would be over before it was seen."""
        if layer is not SOURCES:
            return {"at": tidy(at)}
        tank, sources = _tank(scene).tank, _tank(scene).sources
        if not sources:
            pitch = tank.fluid.speed / max(tank.size.max() / 14, 20 * (tank.spacing or 0))
            return {"at": tidy(at), "signal": "tone", "frequency": float(f"{pitch:.2g}")}
        last = sources[-1]
        signal = {"signal": last.signal if last.repeat else "tone", "form": "point"}
        idle = last.model_copy(update=signal).idle_keys | {"form", "amplitude", "time"}
        like = {key: value for key, value in last.given().items() if key not in idle}
        return like | {"at": tidy(at), "signal": signal["signal"]}

    def confined(self, scene: Scene, layer: Layer, at: np.ndarray) -> np.ndarray:
        half = _tank(scene).tank.size / 2
        return np.clip(at, -half, half)

    def ends(self, scene: Scene, item: Item) -> np.ndarray | None:
        table, tank = item.of(scene), _tank(scene)
        if item.layer is not PROFILES and getattr(table, "form", "point") == "point":
            return None
        ends = table.ends(tank.tank.size)
        if table.length:
            return ends
        inside = shapely.LineString(ends) & tank.region.polygon.buffer(1e-9, 1)
        return shapely.get_coordinates(inside)[[0, -1]]

    def profiles(self, scene: Scene) -> dict[str, np.ndarray]:
        tank = _tank(scene)
        return {profile.name: profile.ends(tank.tank.size) for profile in tank.profiles}

    def offers(self, scene: Scene, item: Item) -> list[tuple[str, Changes, Item]]:
        if item.layer is not REGIONS:
            return []
        tank, patch = _tank(scene), item.of(scene)
        slower = Medium.model_validate({"speed": float(f"{_SLOWER * tank.tank.fluid.speed:.3g}")})
        media = {f"Make {name}": name for name in WALLS} | {"Make a medium": patch.fluid or slower}
        offers = [
            (label, item.prefixed({"medium": medium, "absorption": None}), item)
            for label, medium in media.items()
            if medium not in (patch.medium, patch.fluid)
        ]
        if others := item.removal(scene)["regions"]:
            offers.append(
                ("Bring to front", {"regions": (*others, patch)}, Item(REGIONS, len(others)))
            )
            offers.append(("Send to back", {"regions": (patch, *others)}, Item(REGIONS)))
        return offers
