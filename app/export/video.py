"""Video files, written a frame at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.error import FFmpegError
from PIL import Image

from ...solvers import RunError
from ...solvers.core.files import staged_folder
from ..audio.sound import Sound

# The video codec, its options, and the sound codec.
_CODECS = {
    ".mp4": ("libx264", {"crf": "18", "preset": "veryfast"}, "aac"),
    ".webm": ("libvpx-vp9", {"crf": "24", "deadline": "realtime", "cpu-used": "6"}, "libopus"),
}
SUFFIXES = (*_CODECS, ".gif", ".png")
# AAC and Opus both take this rate.
_RATE = 48_000
_FADE_SECONDS = 0.02
# FFmpeg's number for BT.709, which players assume of any large video that does not say.
_BT709 = 1

AddFrame = Callable[[Image.Image], None]


def carries_sound(path: Path) -> bool:
    return path.suffix.lower() in _CODECS


def encoded_size(path: Path, size: tuple[int, int]) -> tuple[int, int]:
    """H.264 in yuv420p has only even sizes, so an odd one grows by a pixel."""
    width, height = size
    return (width + width % 2, height + height % 2) if path.suffix.lower() == ".mp4" else size


@contextmanager
def video_file(
    path: Path, size: tuple[int, int], fps: int, frames: int, sound: Sound | None, comment: str
) -> Iterator[AddFrame]:
    """Yield a function that takes each frame. The file appears only if the block ends well."""
    suffix = path.suffix.lower()
    with staged_folder(path.parent) as scratch:
        if suffix == ".png":
            names = (scratch / frame_file(path, n).name for n in count())
            yield lambda image: image.save(next(names), compress_level=3)
        else:
            try:
                with _container(scratch / path.name) as container:
                    container.metadata["comment"] = comment
                    writer = _Writer(container, suffix, size, fps, _track(sound, frames / fps))
                    yield writer.add
                    writer.flush()
            except FFmpegError as error:
                raise RunError(f"Cannot write {path}: {error.strerror}.") from None
    if suffix == ".png":  # the tail of a longer recording would pass for part of this one
        for stale in takewhile(Path.exists, (frame_file(path, n) for n in count(frames))):
            stale.unlink()


def frame_file(path: Path, number: int) -> Path:
    return path.with_stem(f"{path.stem}-{number:05}")


def _container(path: Path) -> Any:
    # FFmpeg would take a relative name with a colon in it for a protocol.
    options = {"movflags": "+faststart"} if path.suffix.lower() == ".mp4" else {}
    return av.open(str(path.absolute()), "w", path.suffix[1:].lower(), container_options=options)


def _track(sound: Sound | None, seconds: float) -> np.ndarray | None:
    """Up to two channels, shape (channels, samples), and no longer than the video."""
    if sound is None:
        return None
    from scipy.signal import resample_poly  # which takes a second to import

    heard = sound.samples[: round(seconds * sound.sample_rate), :2]
    samples = np.array(resample_poly(heard, _RATE, sound.sample_rate), np.float32)
    fade = min(len(samples) // 4, round(_FADE_SECONDS * _RATE))
    samples[len(samples) - fade :] *= np.linspace(1, 0, fade)[:, None]
    return samples.T


class _Writer:
    def __init__(
        self, container: Any, suffix: str, size: tuple[int, int], fps: int, track: np.ndarray | None
    ) -> None:
        self._container, self._fps, self._frames = container, fps, 0
        codec, options, sound_codec = _CODECS.get(suffix, ("gif", {}, None))
        self._is_gif = codec == "gif"
        self._video = container.add_stream(
            codec, fps, options, width=size[0], height=size[1],
            pix_fmt="pal8" if self._is_gif else "yuv420p",
        )  # fmt: skip
        if not self._is_gif:
            context = self._video.codec_context
            context.colorspace = context.color_primaries = context.color_trc = _BT709
        self._track, self._audio = track, None
        if track is not None and sound_codec:
            self._layout = "mono" if len(track) == 1 else "stereo"
            self._audio = container.add_stream(sound_codec, _RATE, layout=self._layout)
            self._audio.bit_rate = 128_000 * len(track)

    def add(self, image: Image.Image) -> None:
        frame = _paletted(image) if self._is_gif else _yuv(image)
        frame.pts, frame.time_base = self._frames, Fraction(1, self._fps)
        self._container.mux(self._video.encode(frame))
        if self._audio and self._track is not None:
            start, stop = (_RATE * n // self._fps for n in (self._frames, self._frames + 1))
            samples = np.zeros((len(self._track), stop - start), np.float32)
            part = self._track[:, start:stop]
            samples[:, : part.shape[1]] = part
            chunk = av.AudioFrame.from_ndarray(samples, "fltp", self._layout)
            chunk.sample_rate, chunk.pts = _RATE, start
            self._container.mux(self._audio.encode(chunk))
        self._frames += 1

    def flush(self) -> None:
        for stream in self._container.streams:
            self._container.mux(stream.encode())


def _yuv(image: Image.Image) -> av.VideoFrame:
    frame = av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")
    return frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")


def _paletted(image: Image.Image) -> av.VideoFrame:
    """Each frame has its own palette, so that none has to wait for the rest."""
    reduced = image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    colours = np.reshape(reduced.getpalette() or [], (-1, 3))
    palette = np.full((256, 4), 255, np.uint8)  # alpha, red, green, blue
    palette[: len(colours), 1:] = colours
    planes: Any = np.asarray(reduced), palette
    return av.VideoFrame.from_ndarray(planes, "pal8")
