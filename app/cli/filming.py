"""The video of `plate-studio run --video`."""

import re
from contextlib import closing
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .reporting import progress_bar

if TYPE_CHECKING:
    from ...solvers import Result, Scene
    from ..export.recording import Recording


class View(StrEnum):
    FLAT = "flat"
    SURFACE = "3d"


VideoOption = Annotated[
    Path | None,
    typer.Option(metavar="F.mp4", help="Film the run too: .mp4, .webm, .gif, or .png for frames."),
]
SizeOption = Annotated[str, typer.Option(metavar="WxH", help="Of the video, in pixels.")]
FpsOption = Annotated[int, typer.Option(help="Frames a second of the video.")]
SlowOption = Annotated[
    float | None,
    typer.Option(help="How many times slower than life the video is; 1 is in step with the sound."),
]
LengthOption = Annotated[
    str | None, typer.Option(metavar="TIME", help="Of the video; by default about 8 s.")
]
ViewOption = Annotated[View, typer.Option(case_sensitive=False, help="Of the video.")]
QuantityOption = Annotated[
    str, typer.Option(help="What the video shows, such as velocity, stress, peak or RMS.")
]


def recording(
    path: Path, size: str, fps: int, slow: float | None, length: str | None, view: View, shown: str
) -> "Recording":
    from ...solvers import SceneError
    from ...solvers.core.units import TIME, parse_quantity
    from ..export.recording import Recording
    from ..render.camera import ORBIT
    from ..render.offscreen import Framing
    from ..render.style import Look

    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX×*,]\s*(\d{1,9})\s*", size)):
        raise SceneError(f'"{size}" is not a size. Write it like 1280x720.', "--video-size")
    try:
        seconds = None if length is None else parse_quantity(length, TIME)
    except ValueError as error:
        raise SceneError(str(error), "--video-length") from None
    orbit = ORBIT if view is View.SURFACE else None
    framing = Framing((int(sides[1]), int(sides[2])), Look(shown), orbit)
    return Recording(path, framing, fps, slow, seconds)


class Film:
    """Whatever can be wrong with a video is found here, before the run that gives it its sound."""

    def __init__(self, recording: "Recording", scene: "Scene", device: str) -> None:
        from ...solvers import SceneError, start
        from ...solvers.gpu import shared_gpu

        self._gpu = shared_gpu()
        self._simulation = start(scene, device, gpu=self._gpu, watched=True)
        if not self._simulation.duration:
            reason = "nothing moves in this scene. Leave it out: field.png shows the field."
            raise SceneError(reason, "--video")
        names = [quantity.name for quantity in self._simulation.field(self._gpu).quantities]
        look = replace(
            recording.framing.look, quantity=_named(recording.framing.look.quantity, names)
        )
        self._recording = replace(recording, framing=replace(recording.framing, look=look))

    def shoot(self, result: "Result") -> dict[str, Any]:
        from ..audio.sound import Sound
        from ..export.recording import record

        steps = record(self._recording, self._simulation, self._gpu, Sound.of(result.traces))
        with progress_bar("Video") as report, closing(steps):
            while True:
                try:
                    report(next(steps))
                except StopIteration as end:
                    return end.value


def _named(typed: str, names: list[str]) -> str:
    """The first of the names that has all the words typed."""
    from ...solvers import SceneError
    from ...solvers.core.errors import suggest
    from ...solvers.scene.schema import fold

    words = set(fold(typed).split("_")) - {""}
    for name in names:
        if words <= set(fold(name).split("_")):
            return name
    raise SceneError(f'"{typed}" is not known. {suggest(typed, names)}', "--quantity")
