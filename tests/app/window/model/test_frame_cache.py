"""The cache of frames behind the timeline."""

from dataclasses import replace

import numpy as np
from plate_studio.app.window.model.slow_motion import MAX_CACHED_FRAMES, FrameCache
from plate_studio.solvers import start
from scenes import plate


def test_a_full_cache_keeps_its_ends_and_stays_even(gpu):
    first = start(plate(cells=8), "cpu").field(gpu)
    frames = FrameCache(first)
    for n in range(1, 4001):
        frames.add(replace(first, time=n / 4000))
    times = np.array([field.time for field in frames.fields])
    assert (len(times), times[0], times[-1]) == (MAX_CACHED_FRAMES, 0, 1)
    assert np.diff(np.sqrt(times[20:])).max() < 3 / MAX_CACHED_FRAMES
