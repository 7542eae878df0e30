"""Reading any file that has sound in it."""

from pathlib import Path

import av
import numpy as np
from av.error import FFmpegError

from ..core.errors import SceneError

PATTERNS = "Sounds (*.wav *.flac *.mp3 *.m4a *.ogg *.opus *.aif *.aiff *.mp4 *.mov);;All (*)"
# Over all the channels: 23 minutes of stereo at 48 kHz.
MOST_SAMPLES = 2**27


def read_sound(path: Path) -> tuple[np.ndarray, int]:
    """The samples, shape (n, channels), and their rate."""
    parts, total, rate, packer = [], 0, 0, av.AudioResampler("flt")
    try:
        # With no protocols, a playlist cannot send the reader anywhere else.
        with (
            path.open("rb") as file,
            av.open(file, "r", options={"protocol_whitelist": "none"}) as held,
        ):
            for frame in (each for raw in held.decode(audio=0) for each in packer.resample(raw)):
                parts.append(frame.to_ndarray().reshape(frame.samples, -1))
                if (total := total + parts[-1].size) > MOST_SAMPLES:
                    raise SceneError(
                        f"{path.name} has over {MOST_SAMPLES:,} samples. Cut it shorter."
                    )
                rate = frame.sample_rate
    except SceneError:
        raise
    except (FFmpegError, IndexError, ValueError):
        parts = []
    except OSError as error:
        raise SceneError(f"Cannot read {path}: {error.strerror}.") from None
    if not parts:
        raise SceneError(f"{path.name} holds no sound that can be read. Save it as WAV or FLAC.")
    return np.nan_to_num(np.vstack(parts), copy=False, posinf=0, neginf=0), rate
