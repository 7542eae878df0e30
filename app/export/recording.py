"""Records a simulation as a video, in slow motion or in real time."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...solvers import SceneError
from ...solvers.core.errors import suggest
from ...solvers.core.progress import NO_PROGRESS, Progress
from ...solvers.core.units import TIME
from ...solvers.gpu import Gpu
from ...solvers.results.simulation import Simulation, has_reached
from ..audio.sound import Sound
from ..render.offscreen import ImageSettings, OffscreenRenderer
from ..render.scale import nice_limit
from ..render.style import format_slow_motion
from .video import VIDEO_SUFFIXES, carries_sound, encoded_size, frame_file, open_video

# The least and the most pixels along a side of a video. The most is the size of texture that
# WebGPU guarantees.
VIDEO_SIZE_LIMITS = (64, 8192)
# The highest frame rate of the formats that have a limit of their own. Viewers slow down a GIF
# that is faster.
MAX_FPS = {".gif": 50}
# The highest frame rate of the other formats.
_DEFAULT_MAX_FPS = 240
# The most frames in a video. The files of a series of pictures are numbered with five digits.
MAX_FRAMES = 99_999
# The length of a slow-motion video, in seconds, if none is asked for.
DEFAULT_VIDEO_SECONDS = 8.0
# By default, one period of the slowest motion takes about this many seconds to watch.
_SECONDS_PER_PERIOD = 4.0


def default_slow_motion(simulation: Simulation) -> float:
    """Return a round slow-motion factor at which a simulation is easy to watch."""
    return nice_limit(_SECONDS_PER_PERIOD / simulation.period)


@dataclass(frozen=True)
class VideoSettings:
    """What video to make. Settings that are out of range raise `SceneError`."""

    #: The file to write. Its suffix chooses the format.
    path: Path
    image: ImageSettings = field(default_factory=ImageSettings)
    fps: int = 30
    #: How many times slower than real time it plays, or None to suit the scene.
    slow_motion: float | None = None
    #: The length of the video, or None for the default. It never outlasts the simulation.
    seconds: float | None = None

    def __post_init__(self) -> None:
        suffix = self.path.suffix.lower()
        if suffix not in VIDEO_SUFFIXES:
            raise SceneError(
                f'"{self.path.name}" is not a video. {suggest(suffix, VIDEO_SUFFIXES)}'
            )
        if self.path.is_dir():
            raise SceneError(f"{self.path} is a folder. Give the video another name.")
        width, height = self.image.size
        min_side, max_side = VIDEO_SIZE_LIMITS
        if not (min_side <= width <= max_side and min_side <= height <= max_side):
            raise SceneError(
                f"A video cannot be {width} × {height}. "
                f"Use {min_side} to {max_side} pixels each way."
            )
        max_fps = MAX_FPS.get(suffix, _DEFAULT_MAX_FPS)
        if not 1 <= self.fps <= max_fps:
            raise SceneError(f"A video cannot have {self.fps} frames a second. Use 1 to {max_fps}.")
        if self.slow_motion is not None and not 1e-3 <= self.slow_motion <= 1e9:
            raise SceneError(
                f"A video cannot be {self.slow_motion:g} times slower. Use 0.001 to 1e9."
            )
        if self.seconds is not None and not 0 < self.seconds * self.fps <= MAX_FRAMES:
            raise SceneError(
                f"A video cannot be {self.seconds:g} s long. "
                f"Use more than 0 and up to {MAX_FRAMES // self.fps} s."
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


def _schedule_frames(settings: VideoSettings, simulation: Simulation) -> _FrameSchedule:
    """Choose the times of the frames. The video ends when the simulation does, or before."""
    slow_motion = settings.slow_motion or default_slow_motion(simulation)
    # Slow motion skips the stillness before the first strike. Real time stays in step with sound.
    skips_to_onset = settings.slow_motion != 1 and simulation.onset < simulation.duration
    start = simulation.onset if skips_to_onset else 0.0
    available_seconds = (simulation.duration - start) * slow_motion
    wanted_seconds = settings.seconds or max(DEFAULT_VIDEO_SECONDS, simulation.duration)
    count = round(min(available_seconds, wanted_seconds) * settings.fps)
    return _FrameSchedule(start, min(MAX_FRAMES, max(1, count)), settings.fps, slow_motion)


def describe_speed(slow_motion: float, has_sound: bool) -> str:
    """Return the speed of a video in words, and how it relates to the sound track if it has one."""
    if not has_sound:
        return format_slow_motion(slow_motion)
    if slow_motion == 1:
        return "real time, in step with the sound"
    return f"{format_slow_motion(slow_motion)} than the sound, which plays in real time"


def record_video(
    settings: VideoSettings,
    simulation: Simulation,
    gpu: Gpu,
    sound: Sound | None,
    progress: Progress = NO_PROGRESS,
) -> dict[str, Any]:
    """Record a simulation from its beginning, and return a summary of the video.

    A video that is cancelled leaves no file.
    """
    with closing(record_video_in_steps(settings, simulation, gpu, sound)) as steps:
        progress.check()
        while True:
            try:
                progress.update(next(steps))
            except StopIteration as end:
                return end.value


def record_video_in_steps(
    settings: VideoSettings, simulation: Simulation, gpu: Gpu, sound: Sound | None
) -> Generator[float, None, dict[str, Any]]:
    """Do the work of `record_video` as a generator, for a thread that has other work between steps.

    It yields the fraction that is done after each batch of time steps and each frame, and returns
    the summary. Closing the generator cancels the video, and leaves no file.
    """
    path = settings.path
    frames = _schedule_frames(settings, simulation)
    sound = sound if carries_sound(path) else None
    size = encoded_size(path, settings.image.size)
    speed = describe_speed(frames.slow_motion, bool(sound))
    renderer = OffscreenRenderer(gpu, replace(settings.image, size=size))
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
            add_frame(renderer.render_labelled(field, f"{speed}   ·   {clock}"))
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
