"""Records a simulation as a video, in slow motion or in real time."""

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
from .video import SUFFIXES, carries_sound, encoded_size, frame_file, open_video

# The least and the most pixels along a side of a video. The most is the size of texture that
# WebGPU guarantees.
SIZES = (64, 8192)
# The highest frame rate of the formats that have a limit of their own. Viewers slow down a GIF
# that is faster.
MOST_FPS = {".gif": 50}
# The highest frame rate of the other formats.
_DEFAULT_MAX_FPS = 240
# The most frames in a video. The files of a series of pictures are numbered with five digits.
MOST_FRAMES = 99_999
# The length of a slow-motion video, in seconds, if none is asked for.
USUAL_SECONDS = 8.0
# By default, one period of the slowest motion takes about this many seconds to watch.
_SECONDS_PER_PERIOD = 4.0


def usual_slowing(simulation: Simulation) -> float:
    """Return a round slow-motion factor at which a simulation is easy to watch."""
    return round_limit(_SECONDS_PER_PERIOD / simulation.period)


@dataclass(frozen=True)
class Recording:
    """What video to make. Settings that are out of range raise `SceneError`."""

    #: The file to write. Its suffix chooses the format.
    path: Path
    framing: Framing = field(default_factory=Framing)
    fps: int = 30
    #: How many times slower than real time it plays, or None to suit the scene.
    slowing: float | None = None
    #: The length of the video, or None for the default. It never outlasts the simulation.
    seconds: float | None = None

    def __post_init__(self) -> None:
        suffix = self.path.suffix.lower()
        if suffix not in SUFFIXES:
            raise SceneError(f'"{self.path.name}" is not a video. {suggest(suffix, SUFFIXES)}')
        if self.path.is_dir():
            raise SceneError(f"{self.path} is a folder. Give the video another name.")
        width, height = self.framing.size
        min_side, max_side = SIZES
        if not (min_side <= width <= max_side and min_side <= height <= max_side):
            raise SceneError(
                f"A video cannot be {width} × {height}. "
                f"Use {min_side} to {max_side} pixels each way."
            )
        max_fps = MOST_FPS.get(suffix, _DEFAULT_MAX_FPS)
        if not 1 <= self.fps <= max_fps:
            raise SceneError(f"A video cannot have {self.fps} frames a second. Use 1 to {max_fps}.")
        if self.slowing is not None and not 1e-3 <= self.slowing <= 1e9:
            raise SceneError(f"A video cannot be {self.slowing:g} times slower. Use 0.001 to 1e9.")
        if self.seconds is not None and not 0 < self.seconds * self.fps <= MOST_FRAMES:
            raise SceneError(
                f"A video cannot be {self.seconds:g} s long. "
                f"Use more than 0 and up to {MOST_FRAMES // self.fps} s."
            )


@dataclass(frozen=True)
class _FrameSchedule:
    """The simulated times at which a video's frames are taken."""

    #: The time of the first frame, in simulated seconds.
    start: float
    count: int
    fps: int
    slow_motion: float

    def time(self, number: int) -> float:
        """Return the time of a frame, in simulated seconds."""
        return self.start + number / (self.fps * self.slow_motion)


def _schedule_frames(settings: Recording, simulation: Simulation) -> _FrameSchedule:
    """Choose the times of the frames. The video ends when the simulation does, or before."""
    slow_motion = settings.slowing or usual_slowing(simulation)
    # Slow motion skips the stillness before the first strike. Real time stays in step with sound.
    skips_to_onset = settings.slowing != 1 and simulation.onset < simulation.duration
    start = simulation.onset if skips_to_onset else 0.0
    available_seconds = (simulation.duration - start) * slow_motion
    wanted_seconds = settings.seconds or max(USUAL_SECONDS, simulation.duration)
    count = round(min(available_seconds, wanted_seconds) * settings.fps)
    return _FrameSchedule(start, min(MOST_FRAMES, max(1, count)), settings.fps, slow_motion)


def sound_note(slow_motion: float, has_sound: bool) -> str:
    """Return the speed of a video in words, and how it relates to the sound track if it has one."""
    if not has_sound:
        return times_slower(slow_motion)
    if slow_motion == 1:
        return "real time, in step with the sound"
    return f"{times_slower(slow_motion)} than the sound, which plays in real time"


def record(
    settings: Recording, simulation: Simulation, gpu: Gpu, sound: Sound | None
) -> Generator[float, None, dict[str, Any]]:
    """Record a simulation from its beginning, and return a summary of the video.

    It is a generator, which yields the fraction that is done after each batch of time steps and
    each frame. Closing the generator cancels the video, and leaves no file.
    """
    path = settings.path
    frames = _schedule_frames(settings, simulation)
    sound = sound if carries_sound(path) else None
    size = encoded_size(path, settings.framing.size)
    speed = sound_note(frames.slow_motion, bool(sound))
    renderer = OffscreenCanvas(gpu, replace(settings.framing, size=size))
    end = frames.time(frames.count - 1)
    time_unit = TIME.unit_for(end or simulation.duration)
    with open_video(path, size, frames.fps, frames.count, sound, comment=speed) as add_frame:
        for number in range(frames.count):
            time = frames.time(number)
            while not has_reached(simulation, time):
                simulation.advance(until=time)
                yield number / frames.count
            field = simulation.field(gpu)
            clock = f"{field.time / TIME.units[time_unit]:.3f} {time_unit}"
            add_frame(renderer.picture(field, f"{speed}   ·   {clock}"))
            yield (number + 1) / frames.count
    return {
        "file": str(frame_file(path, 0) if path.suffix.lower() == ".png" else path),
        "size": list(size),
        "frames": frames.count,
        "fps": frames.fps,
        "slow_motion": frames.slow_motion,
        "start_s": frames.start,
        "end_s": end,
        "sound": bool(sound),
        "note": speed,
    }
