"""Reading the sound in any audio or video file, with FFmpeg."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.error import FFmpegError

from ..core.errors import SceneError
from ..core.progress import NO_PROGRESS, Progress

# The filter for a file dialog that opens a sound.
SOUND_FILE_FILTER = (
    "Sounds (*.wav *.flac *.mp3 *.m4a *.ogg *.opus *.aif *.aiff *.mp4 *.mov);;All (*)"
)
# The most samples, counted over all the channels: 23 minutes of stereo at 48 kHz.
_MAX_SAMPLES = 2**27
# The share of the time that decoding takes. The rest joins the blocks.
_DECODING_SHARE = 0.9


def read_sound(path: Path, progress: Progress = NO_PROGRESS) -> tuple[np.ndarray, int]:
    """Return the samples of a file's first sound track, and their rate in Hz.

    The samples are float32, shape (n, channels). One that is not finite becomes zero.
    Raises `SceneError` if there is no sound to read.
    """
    blocks = []
    sample_count = 0
    sample_rate = 0
    try:
        for frame in _decode_frames(path, progress.part(0, _DECODING_SHARE)):
            blocks.append(frame.to_ndarray().reshape(frame.samples, -1))
            sample_count += blocks[-1].size
            sample_rate = frame.sample_rate
            if sample_count > _MAX_SAMPLES:
                raise SceneError(f"{path.name} has over {_MAX_SAMPLES:,} samples. Cut it shorter.")
    except SceneError:
        raise
    except (FFmpegError, IndexError, ValueError):  # it is damaged, or has no sound track
        blocks = []
    except OSError as error:
        raise SceneError(f"Cannot read {path}: {error.strerror}.") from None
    if not blocks:
        raise SceneError(f"{path.name} holds no sound that can be read. Save it as WAV or FLAC.")
    samples = progress.call(_join_blocks, blocks)
    progress.report(1.0)
    return samples, sample_rate


def _decode_frames(path: Path, progress: Progress) -> Iterator[av.AudioFrame]:
    """Yield the frames of a file's first sound track, as interleaved float32 samples."""
    to_float = av.AudioResampler("flt")
    # With no protocols allowed, a playlist cannot send the reader to another file or a server.
    with (
        path.open("rb") as file,
        av.open(file, "r", options={"protocol_whitelist": "none"}) as container,
    ):
        duration = (container.duration or 0) / av.time_base  # a stream may not know its own
        seconds_read = 0.0
        for frame in container.decode(audio=0):
            progress.update(seconds_read / duration if duration else 0.0)
            seconds_read += frame.samples / max(frame.sample_rate, 1)
            yield from to_float.resample(frame)


def _join_blocks(blocks: list[np.ndarray]) -> np.ndarray:
    return np.nan_to_num(np.vstack(blocks), copy=False, posinf=0, neginf=0)
