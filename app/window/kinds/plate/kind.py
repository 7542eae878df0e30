"""Plates in the window: their layers, tools and panels, and the rules of editing them.

Each experiment is a kind of its own, and the scene says which.
"""

from functools import cached_property, partial
from typing import Any

import numpy as np

from .....solvers import Scene
from .....solvers.core.progress import NO_PROGRESS
from .....solvers.geometry.region import Region
from .....solvers.gpu import Gpu
from .....solvers.plate.dispatch import start_simulation
from .....solvers.plate.theory.kirchhoff import stiffness_parameter, surface_density
from .....solvers.results.simulation import RunOptions, Simulation
from .....solvers.scene.edges import CONDITIONS, SPRINGY, Spring
from .....solvers.scene.plate.schema import CHLADNI, STATIC, STRIKE, PlateScene
from ....editing.contour import tidy
from ....editing.items import Changes, Item, Layer, addition, items
from ....editing.outlines import HOLES, OUTLINE, drawn_shape, reshaped
from ...jobs.menu import Job
from ...panels.spectrogram import SpectrogramPlot
from ...panels.spectrum import SpectrumPlot
from ...panels.traces import TracePlot
from ...tools.brush import Brush
from ...tools.draw import DrawBox
from ...tools.line import DrawLine
from ...tools.outlines import OUTLINE_TOOLS
from ...tools.pen import Pen
from ...tools.place import Place
from ..kind import Kind, Tap, ToolButton
from .mallet_tool import Beater, Mallet
from .modes_controller import Desk
from .modes_panel import ModesPanel
from .response_panel import ResponsePlot
from .rows import GONG_ROWS, PLATE_ROWS
from .static_panel import LoadsList

PATCHES = Layer("patches", "Patch", "texture-box", "shape", is_list=True, is_overlay=True)
BRACES = Layer("braces", "Brace", "ruler", "point", is_list=True, is_drawn=True)
MASSES = Layer("masses", "Mass", "weight", "point", is_list=True)
FINGERS = Layer("fingers", "Finger", "gesture-tap", "point", is_list=True)
PINS = Layer("pins", "Pin", "pin", "point", is_list=True)
STRIKES = Layer("strikes", "Strike", "hammer", "point", is_list=True)
LOADS = Layer("loads", "Load", "arrow-collapse-up", "point", is_list=True)
DRIVE = Layer("drive", "Drive", "vibrate", "point")
PROBES = Layer("probes", "Probe", "crosshairs", "point", is_list=True)
MICROPHONES = Layer("microphones", "Microphone", "microphone", "point", is_list=True)
PICKUPS = Layer("pickups", "Pickup", "record-circle-outline", "point", is_list=True)
_ON_THE_PLATE = (PINS, MASSES, FINGERS, STRIKES, LOADS, PROBES, PICKUPS)
_BODY = (Layer("plate", "Plate", "layers-outline"), OUTLINE, PATCHES, HOLES, BRACES, MASSES, PINS)
_REST = (Layer("run", "Run", "timer-outline"), Layer("", "Title", "text"))
_WAYS = {"Strike": STRIKE, "Gong": STRIKE, "Static load": STATIC, "Chladni": CHLADNI}


def _placer(layer: Layer, keys: str, *others: ToolButton) -> ToolButton:
    return ToolButton(layer.title, layer.icon, keys, partial(Place, layer), others)


def _brush(name: str, keys: str, *others: ToolButton) -> ToolButton:
    return ToolButton(f"{name.capitalize()} edge", name, keys, partial(Brush, name), others)


_SHAPING = (
    OUTLINE_TOOLS,
    (
        _brush("free", "F"),
        _brush("supported", "S", _brush(SPRINGY, "Shift+S")),
        _brush("clamped", "C"),
    ),
)
_EARS = _placer(MICROPHONES, "M", _placer(PICKUPS, "Shift+M"))
_FITTINGS = ToolButton(
    "Brace", BRACES.icon, "W", partial(DrawLine, BRACES),
    (
        ToolButton("Elliptical patch", "blur-radial", "T", partial(DrawBox, PATCHES, "ellipse")),
        ToolButton(
            "Rectangular patch", PATCHES.icon, "Shift+T", partial(DrawBox, PATCHES, "rectangle")
        ),
        ToolButton("Pen patch", "vector-polygon", "Shift+W", partial(Pen, PATCHES)),
        _placer(MASSES, "A"),
        _placer(FINGERS, "U"),
    ),
)  # fmt: skip


def _plate(scene: Scene) -> PlateScene:
    assert isinstance(scene, PlateScene)
    return scene


def _aboard(scene: Scene) -> tuple[Layer, ...]:
    """The markers that must stay on the plate, whichever experiment they are for."""
    return _ON_THE_PLATE + (DRIVE,) * bool(_plate(scene).drive)


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


class PlateKind(Kind):
    noun = "plate"
    layers = (*_BODY, FINGERS, STRIKES, PROBES, PICKUPS, MICROPHONES, *_REST)
    tools = (
        *_SHAPING,
        (_FITTINGS, _placer(PINS, "I")),
        (
            ToolButton("Play it", "music-note", "J", Mallet),
            _placer(STRIKES, "K"), _placer(PROBES, "B"), _EARS,
        ),
    )  # fmt: skip
    panels = (TracePlot, SpectrumPlot, SpectrogramPlot, ModesPanel)
    companion, conditions, row_makers = Desk, (*CONDITIONS, SPRINGY), PLATE_ROWS
    tap_label, tap_hint = "Strike", "Click the plate to strike it."
    ways, way = tuple(_WAYS), "Strike"
    jobs = (
        Job("Measure the material", "scale-balance", "kinds.plate.fit_dialog:FitDialog"),
        Job("Tune", "music-clef-treble", "kinds.plate.tune_dialog:TuneDialog"),
        Job("Make a reverb", "surround-sound", "kinds.plate.reverb_dialog:ReverbDialog"),
    )

    def __init__(self) -> None:
        outline = {"shape": "rectangle", "width": 0.3, "height": 0.2}
        self.blank = {"format": 1, "kind": "plate", "outline": outline}

    @cached_property
    def _variants(self) -> dict[str, Kind]:
        return {STRIKE: self, "shell": GongKind(), STATIC: StaticKind(), CHLADNI: ChladniKind()}

    def variant(self, scene: Scene) -> Kind:
        plate = _plate(scene)
        is_gong = plate.is_shell and plate.experiment == STRIKE
        return self._variants["shell" if is_gong else plate.experiment]

    def turned_to(self, scene: Scene, way: str) -> Changes:
        plate, wanted = _plate(scene), _WAYS[way]
        changes: Changes = {"run.experiment": wanted}
        if way == "Gong":
            changes["run.engine"] = "shell"
        elif plate.is_shell:
            changes |= dict.fromkeys(("run.engine", "run.band", "plate.dome_height"))
        elif wanted != STRIKE and plate.run.engine == "grid":
            changes["run.engine"] = None
        if wanted == STATIC and not (plate.static or plate.loads):
            changes["static.gravity"] = 1
        return changes

    def previewed(self, scene: Scene, device: str, gpu: Gpu) -> Simulation:
        return start_simulation(
            _plate(scene), RunOptions(device, (), gpu, True), NO_PROGRESS, is_draft=True
        )

    def region(self, scene: Scene) -> Region:
        return _plate(scene).region

    def condition(self, scene: Scene, name: str) -> Any:
        """A new spring is about half way between a hinge and a clamp."""
        if name != SPRINGY:
            return name
        plate = _plate(scene)
        rigidity = stiffness_parameter(plate.plate) ** 2 * surface_density(plate.plate)
        stiffness = _rounded(10 * rigidity / np.sqrt(plate.region.area))
        return Spring.model_validate({"rotational_stiffness": stiffness})

    def edited(self, scene: Scene, changes: Changes) -> tuple[Scene, str]:
        return reshaped(scene, changes, _aboard(scene), "on the plate")

    def drawn(self, scene: Scene, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
        """A patch or a brace takes after the last of its sort."""
        plate = _plate(scene)
        thickness, others = plate.plate.thickness, getattr(plate, layer.key)
        if layer is PATCHES:
            kept = ("thickness", "profile")
            like = {k: v for k, v in others[-1].given().items() if k in kept} if others else {}
            shape = {"thickness": _rounded(0.7 * thickness)} | like | shape
        if layer is BRACES:
            usual = {"width": _rounded(2 * thickness), "height": _rounded(3 * thickness)}
            shape = (others[-1].given() if others else usual) | {"rotation": 0} | shape
        return drawn_shape(scene, layer, shape)

    def new_point(self, scene: Scene, layer: Layer, at: np.ndarray) -> Changes:
        """It takes after the last of its sort."""
        plate, others = _plate(scene), getattr(scene, layer.key)
        like = {k: v for k, v in others[-1].given().items() if k != "name"} if others else {}
        size = round(float(plate.region.size.max()), 2)
        height = [others[-1].at[2] if others else max(0.3, size)] if layer is MICROPHONES else []
        if layer is MASSES and not others:
            like = {"mass": _rounded(plate.region.area * surface_density(plate.plate) / 20)}
        if layer is LOADS and not others:
            like = {"force": -10, "radius": _rounded(float(plate.region.size.min()) / 30)}
        return like | {"at": (*tidy(at), *height)}

    def confined(self, scene: Scene, layer: Layer, at: np.ndarray) -> np.ndarray:
        x, y = at.tolist()
        return np.array(_plate(scene).region.nearest((x, y))) if layer in _aboard(scene) else at

    def passengers(self, scene: Scene, item: Item) -> list[Item]:
        aboard = (HOLES, PATCHES, BRACES, *_aboard(scene), MICROPHONES)
        return list(items(scene, aboard if item.layer is OUTLINE else ()))

    def ends(self, scene: Scene, item: Item) -> np.ndarray | None:
        return item.of(scene).ends() if item.layer is BRACES else None

    def tapped(self, scene: Scene, chosen: Item | None, at: np.ndarray) -> Tap | None:
        """The selected strike, or else the first, moves there."""
        plate = _plate(scene)
        if not plate.region.covers(tidy(at)):
            return None
        if not plate.strikes:
            return Tap(*addition(plate, STRIKES, self.new_point(plate, STRIKES, at)), 0.0)
        strike = chosen if chosen and chosen.layer is STRIKES else Item(STRIKES)
        return Tap(strike.prefixed({"at": tidy(at)}), strike, strike.of(plate).time)


class GongKind(PlateKind):
    tools = (
        *_SHAPING,
        (
            ToolButton("Strike it and run", "music-note", "J", Beater),
            _placer(STRIKES, "K"), _placer(PROBES, "B"), _EARS,
        ),
    )  # fmt: skip
    panels = (TracePlot, SpectrogramPlot, SpectrumPlot, ModesPanel)
    row_makers, way = GONG_ROWS, "Gong"
    tap_hint = "Click the gong to strike it, and press Run to hear it."


class StaticKind(PlateKind):
    layers = (*_BODY, Layer("static", "Pressure, weight", "gauge"), LOADS, PROBES, *_REST)
    tools = (
        *_SHAPING,
        (_FITTINGS, _placer(PINS, "I")),
        (_placer(LOADS, "K"), _placer(PROBES, "B")),
    )
    panels = (LoadsList, ModesPanel)
    is_steady, marks_peak, way = True, False, "Static load"
    tap_hint = "Hold the plate, and give it a pressure or place a load."

    def tapped(self, scene: Scene, chosen: Item | None, at: np.ndarray) -> Tap | None:
        return None


class ChladniKind(PlateKind):
    layers = (*_BODY, FINGERS, DRIVE, PROBES, PICKUPS, MICROPHONES, *_REST)
    tools = (
        *_SHAPING,
        (_FITTINGS, _placer(PINS, "I")),
        (
            _placer(PROBES, "B"),
            _EARS,
        ),
    )
    panels = (ResponsePlot, ModesPanel)
    marks_peak, way = False, "Chladni"
    tap_label, tap_hint = (
        "Move the drive",
        "Click a peak of the response, or the plate to drive it there.",
    )

    def tapped(self, scene: Scene, chosen: Item | None, at: np.ndarray) -> Tap | None:
        is_on = _plate(scene).region.covers(tidy(at))
        return Tap({"drive.at": tidy(at)}, Item(DRIVE), None) if is_on else None
