"""Filming a scene in slow motion."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...solvers import SceneError
from ...solvers.core.errors import suggest
from ...solvers.core.units import TIME
from ...solvers.gpu import Gpu
from ...solvers.results.simulation import Simulation, has_reached
from ..audio.sound import Sound
from ..render.offscreen import Framing, OffscreenCanvas
from ..render.scale import round_limit
from ..render.style import times_slower
from .video import SUFFIXES, carries_sound, encoded_size, frame_file, video_file

SIZES = (64, 8192)
MOST_FPS = {".gif": 50}  # viewers slow down a GIF that is faster
MOST_FRAMES = 99_999
USUAL_SECONDS = 8.0
# On the clock, for one period of the slowest motion.
_SLOW_PERIOD_SECONDS = 4.0


def usual_slowing(simulation: Simulation) -> float:
    """The round number of times slower at which a scene is easy to watch."""
    return round_limit(_SLOW_PERIOD_SECONDS / simulation.period)


@dataclass(frozen=True)
class Recording:
    """`seconds` is the length of the video, and `slowing` how many times slower than life it is."""

    path: Path
    framing: Framing = field(default_factory=Framing)
    fps: int = 30
    slowing: float | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        suffix, (least, most) = self.path.suffix.lower(), SIZES
        if suffix not in SUFFIXES:
            raise SceneError(f'"{self.path.name}" is not a video. {suggest(suffix, SUFFIXES)}')
        if self.path.is_dir():
            raise SceneError(f"{self.path} is a folder. Give the video another name.")
        if not all(least <= side <= most for side in self.framing.size):
            size = "{} × {}".format(*self.framing.size)
            raise SceneError(f"A video cannot be {size}. Use {least} to {most} pixels each way.")
        if not 1 <= self.fps <= (fastest := MOST_FPS.get(suffix, 240)):
            raise SceneError(f"{self.fps} frames a second will not do. Use 1 to {fastest}.")
        if self.slowing is not None and not 1e-3 <= self.slowing <= 1e9:
            raise SceneError(f"{self.slowing:g} times slower will not do. Use 0.001 to 1e9.")
        if self.seconds is not None and not 0 < self.seconds * self.fps <= MOST_FRAMES:
            raise SceneError(
                f"A video of {self.seconds:g} s will not do. "
                f"Use more than 0 and up to {MOST_FRAMES // self.fps} s."
            )

    def plan(self, simulation: Simulation) -> tuple[float, int]:
        """The slowing, and the number of frames. The video ends when the run does, or before."""
        slowing = self.slowing or usual_slowing(simulation)
        whole = (simulation.duration - self.start(simulation)) * slowing
        seconds = min(whole, self.seconds or max(USUAL_SECONDS, simulation.duration))
        return slowing, min(MOST_FRAMES, max(1, round(seconds * self.fps)))

    def start(self, simulation: Simulation) -> float:
        """Slow motion skips the stillness before the first strike; real time keeps in step."""
        skips = self.slowing != 1 and simulation.onset < simulation.duration
        return simulation.onset if skips else 0.0


def sound_note(slowing: float, has_sound: bool) -> str:
    """How the picture relates to the sound track."""
    if not has_sound:
        return times_slower(slowing)
    if slowing == 1:
        return "real time, in step with the sound"
    return f"{times_slower(slowing)} than the sound, which plays in real time"


def record(
    recording: Recording, simulation: Simulation, gpu: Gpu, sound: Sound | None
) -> Generator[float, None, dict[str, Any]]:
    """Film a simulation from its beginning. Yields the part done, and returns a summary.

    Closing the generator cancels it, and leaves no file.
    """
    path, fps = recording.path, recording.fps
    (slowing, frames), start = recording.plan(simulation), recording.start(simulation)
    sound = sound if carries_sound(path) else None
    size, note = encoded_size(path, recording.framing.size), sound_note(slowing, bool(sound))
    canvas = OffscreenCanvas(gpu, replace(recording.framing, size=size))
    end = start + (frames - 1) / (fps * slowing)
    unit = TIME.unit_for(end or simulation.duration)
    with video_file(path, size, fps, frames, sound, note) as add:
        for number in range(frames):
            time = start + number / (fps * slowing)
            while not has_reached(simulation, time):
                simulation.advance(until=time)
                yield number / frames
            field = simulation.field(gpu)
            clock = f"{field.time / TIME.units[unit]:.3f} {unit}"
            add(canvas.picture(field, f"{note}   ·   {clock}"))
            yield (number + 1) / frames
    return {
        "file": str(frame_file(path, 0) if path.suffix.lower() == ".png" else path),
        "size": list(size),
        "frames": frames,
        "fps": fps,
        "slow_motion": slowing,
        "start_s": start,
        "end_s": end,
        "sound": bool(sound),
        "note": note,
    }
