"""The layers of a wave tank, and the rules by which an edit changes it."""

from dataclasses import replace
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
    Medium,
)
from .....solvers.scene.waves.schema import WaveScene
from .....solvers.waves.marks import drawn_marks
from ....editing.contour import round_point
from ....editing.items import Changes, Item, Layer, add_item, is_within, scene_items
from ....editing.rules import EditingRules, SceneGeometry
from ....render.style import sentence_case
from .rows import TANK_ROW_BUILDERS

_WALL_NAMES = {RIGID: "Wall", SOFT: "Soft wall", ABSORBING: "Absorber"}
_SOURCE_NAMES = {"point": "Source", "line": "Line source", "array": "Array"}
# A newly drawn medium has this part of the tank's speed, which makes a good lens.
_SLOWER = 0.7


def _region_name(patch: Any) -> str:
    if isinstance(patch.medium, Medium):
        return "Medium"
    return _WALL_NAMES.get(patch.medium) or sentence_case(patch.medium)


REGIONS = Layer("regions", "Wall", "shape-outline", "shape", True, _region_name)
SOURCES = Layer("sources", "Source", "access-point", "point", True, lambda s: _SOURCE_NAMES[s.form])
PROBES = Layer("probes", "Probe", "microphone", "point", is_list=True)
PROFILES = Layer("profiles", "Profile", "chart-bell-curve", "point", is_list=True)
_MARKERS = (SOURCES, PROBES, PROFILES)
# What the tools draw into. Each stands for one of the layers above, with keys of its own.
MEDIA = replace(REGIONS, title="Medium")
LINE_SOURCES, ARRAYS = (replace(SOURCES, title=_SOURCE_NAMES[form]) for form in ("line", "array"))


def _tank(scene: Scene) -> WaveScene:
    assert isinstance(scene, WaveScene)
    return scene


class TankRules(EditingRules):
    """The rules of editing a wave tank."""

    noun = "wave tank"
    layers = (
        Layer("tank", "Tank", "waves"),
        REGIONS, *_MARKERS,
        Layer("run", "Run", "timer-outline"),
        Layer("", "Title", "text"),
    )  # fmt: skip
    conditions = ()
    row_makers = TANK_ROW_BUILDERS
    click_hint = "Drag walls, sources and probes while the waves run."

    def __init__(self) -> None:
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

    def geometry(self, scene: Scene) -> SceneGeometry:
        tank = _tank(scene)
        return SceneGeometry(tank.edges, drawn_marks(tank))

    def apply(self, scene: Scene, changes: Changes) -> tuple[Scene, str]:
        """A marker that a smaller tank would leave outside is brought back in, and a source that
        becomes an array is given a length."""
        old, moved, more = _tank(scene), [], {}
        for item in scene_items(old, (SOURCES,)):
            if changes.get(f"{item.path}.form") == "array" and not item.table_in(old).length:
                more |= item.to_scene_changes({"length": float(f"{old.tank.size.min() / 4:.2g}")})
        if sizing := {path: value for path, value in changes.items() if is_within(path, "tank")}:
            sized = old.edited(sizing | {layer.key: () for layer in _MARKERS})
            for item in scene_items(old, _MARKERS):
                at = item.table_in(old).at
                is_given = item.layer.key in old.model_fields_set
                if is_given and ((inside := self.confine(sized, item.layer, at)) != at).any():
                    more |= item.to_scene_changes({"at": tuple(inside.tolist())})
                    moved.append(item.title(old))
        note = f"Moved to stay in the tank: {', '.join(moved)}." if moved else ""
        return old.edited(changes | more), note

    def add_shape(self, scene: Scene, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
        """A medium takes after the last one, and so does a source."""
        old = _tank(scene)
        if layer is MEDIA:
            slower = {"speed": float(f"{_SLOWER * old.tank.fluid.speed:.3g}")}
            media = [slower, *(patch.medium for patch in old.regions if patch.fluid)]
            return add_item(old, REGIONS, shape | {"medium": media[-1]})
        if layer in (LINE_SOURCES, ARRAYS):
            # Each is about as loud as a point source of amplitude 1.
            form = (
                {"form": "line", "amplitude": 0.1}
                if layer is LINE_SOURCES
                else {"form": "array", "amplitude": 3}
            )
            return add_item(old, SOURCES, self.new_point(old, SOURCES, shape["at"]) | form | shape)
        return add_item(old, layer, shape)

    def new_point(self, scene: Scene, layer: Layer, at: np.ndarray) -> Changes:
        """A new source keeps sounding, or it would be over before it was seen."""
        if layer is not SOURCES:
            return {"at": round_point(at)}
        tank, sources = _tank(scene).tank, _tank(scene).sources
        if not sources:
            pitch = tank.fluid.speed / max(tank.size.max() / 14, 20 * (tank.spacing or 0))
            return {"at": round_point(at), "signal": "tone", "frequency": float(f"{pitch:.2g}")}
        last = sources[-1]
        signal = {"signal": last.signal if last.repeat else "tone", "form": "point"}
        idle = last.model_copy(update=signal).unused_keys | {"form", "amplitude", "time"}
        like = {key: value for key, value in last.given().items() if key not in idle}
        return like | {"at": round_point(at), "signal": signal["signal"]}

    def confine(self, scene: Scene, layer: Layer, at: np.ndarray) -> np.ndarray:
        half = _tank(scene).tank.size / 2
        return np.clip(at, -half, half)

    def line_ends(self, scene: Scene, item: Item) -> np.ndarray | None:
        table, tank = item.table_in(scene), _tank(scene)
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

    def menu_edits(self, scene: Scene, item: Item) -> list[tuple[str, Changes, Item]]:
        if item.layer is not REGIONS:
            return []
        tank, patch = _tank(scene), item.table_in(scene)
        slower = Medium.model_validate({"speed": float(f"{_SLOWER * tank.tank.fluid.speed:.3g}")})
        media = {f"Make {name}": name for name in WALLS} | {"Make a medium": patch.fluid or slower}
        offers = [
            (label, item.to_scene_changes({"medium": medium, "absorption": None}), item)
            for label, medium in media.items()
            if medium not in (patch.medium, patch.fluid)
        ]
        if others := item.remove_from(scene)["regions"]:
            offers.append(
                ("Bring to front", {"regions": (*others, patch)}, Item(REGIONS, len(others)))
            )
            offers.append(("Send to back", {"regions": (patch, *others)}, Item(REGIONS)))
        return offers
