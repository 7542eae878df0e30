"""A plate's impulse responses: from each strike's place, to each place where it is heard.

A response is the velocity that an impulse leaves, whose spectrum is level on a large plate. What is
below hearing is filtered out, and it runs until the slowest audible mode has died away.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil
from threading import Event
from typing import Any

import numpy as np
from scipy import signal

from ..core.errors import SceneError
from ..core.progress import NO_PROGRESS, Progress
from ..core.units import FREQUENCY, TIME
from ..dsp.reverberation import OCTAVES, octave_levels, octave_t60s
from ..modal.damping import LOG_60_DB
from ..plate.dispatch import start_simulation
from ..plate.engine_choice import chosen_engine
from ..plate.grid.diagnostics import cells_to_fill
from ..plate.mode_solver import AUDIBLE, band_of
from ..plate.theory.decay import decay_rates
from ..results.result import Result
from ..results.simulation import RunOptions, run_to_end
from ..scene.plate.schema import STRIKE, PlateScene

# The inputs and outputs of each layout. Its channels go input by input: LL, LR, RL, RR.
LAYOUTS = {1: (1, 1), 2: (1, 2), 4: (2, 2)}
MOST_SECONDS = 60.0
# A response lasts until it has fallen this far, in dB, and this part of it is then faded out.
_FALL, _FADE = 75, 0.05
# With only enough cells to reach the top octave, it is 5 dB weak and rings 10% too long.
_FINER = 1.25
# So short that it is an impulse, and so light that no plate is overdriven.
_PULSE = {"force": 1.0, "duration": 1e-7, "time": 0, "count": 1}


@dataclass(frozen=True, eq=False)
class Reverb:
    """`samples` has a column for each channel, all with one gain that puts the peak at 1."""

    scene: PlateScene
    samples: np.ndarray
    channels: list[str]
    runs: list[Result]
    #: The level just before the fade, below that of the start.
    tail_db: float

    @property
    def sample_rate(self) -> int:
        return self.scene.run.sample_rate

    def octaves(self) -> list[dict[str, Any]]:
        """Each one's T60 as measured and as the scene asks, and its level beside the loudest."""
        hertz = OCTAVES[band_of(self.scene) > OCTAVES]
        asked = LOG_60_DB / decay_rates(self.scene, 2 * np.pi * hertz)
        t60s, levels = (
            f(self.samples, self.sample_rate, hertz) for f in (octave_t60s, octave_levels)
        )
        t60s[levels < -60] = np.nan  # it would be that of the filter's leak
        keys = "frequency_hz", "t60_s", "scene_t60_s", "level_db"
        rows = np.column_stack([hertz, t60s, asked, levels]).tolist()
        return [
            {k: None if np.isnan(v) else v for k, v in zip(keys, row, strict=True)} for row in rows
        ]

    def warnings(self) -> Iterator[str]:
        yield from dict.fromkeys(each for run in self.runs for each in run.warnings)
        if self.sample_rate < 2 * AUDIBLE[1]:
            top = FREQUENCY.show(self.sample_rate / 2)
            yield f"run.sample_rate: the response stops at {top}. Use 44100 or more for it all."
        if self.tail_db > -60:
            yield f"It rings longer than its decay says, and is faded at {self.tail_db:.0f} dB."

    def summary(self) -> dict[str, Any]:
        first = self.runs[0]
        return {
            "engine": first.engine, "device": first.device, "channels": self.channels,
            "sample_rate": self.sample_rate, "samples": len(self.samples), "tail_db": self.tail_db,
            "octaves": self.octaves(), "warnings": list(self.warnings()),
        }  # fmt: skip


def _outputs(scene: PlateScene) -> tuple[str, tuple]:
    key = next((key for key in ("pickups", "microphones") if getattr(scene, key)), "probes")
    return key, getattr(scene, key)


def most_channels(scene: PlateScene) -> int:
    has = len(scene.strikes), len(_outputs(scene)[1])
    return max([n for n, needs in LAYOUTS.items() if np.all(np.less_equal(needs, has))] or [1])


def _length(scene: PlateScene) -> float:
    slowest = decay_rates(scene, 2 * np.pi * np.array(AUDIBLE[:1]))[0]
    if slowest <= 0 or (seconds := _FALL / 60 * LOG_60_DB / slowest / (1 - _FADE)) > MOST_SECONDS:
        raise SceneError(
            f"the bass would ring for over {TIME.show(MOST_SECONDS)}. Give the plate a shorter "
            'decay, such as [["100 Hz", "3 s"], ["8 kHz", "1.5 s"]].',
            "plate.decay",
        )
    return max(0.5, ceil(100 * seconds) / 100)  # the filter needs some time too


def _runs(scene: PlateScene, channels: int) -> list[PlateScene]:
    """One for each input."""
    if channels not in LAYOUTS:
        raise SceneError(f"a response has 1, 2 or 4 channels, and not {channels}.")
    (inputs, count), (key, outputs) = LAYOUTS[channels], _outputs(scene)
    for name, needed, has in (("strikes", inputs, scene.strikes), ("pickups", count, outputs)):
        if len(has) < needed:
            reason = f"{channels} channels need {needed}, and the scene has {len(has)}."
            raise SceneError(f"{reason} Add one, or ask for fewer channels.", name)
    if scene.run.sample_rate < 8000:
        raise SceneError("is too low for a reverb. Use 44100 or more.", "run.sample_rate")
    changes: dict[str, Any] = dict.fromkeys(("probes", "pickups", "microphones"), ())
    changes["microphones" if key == "microphones" else "pickups"] = [
        {"name": each.name, "at": each.at} for each in outputs[:count]
    ]
    scene = scene.edited(changes | {"run.duration": _length(scene), "run.experiment": STRIKE})
    if chosen_engine(scene)[0] == "grid" and "cells" not in scene.run.given():
        cells = ceil(_FINER * cells_to_fill(scene))
        scene = scene.edited({"run.cells": max(scene.run.cells, cells)})
    return [scene.edited({"strikes": [s.given() | _PULSE]}) for s in scene.strikes[:inputs]]


def _finished(raw: np.ndarray, rate: int) -> tuple[np.ndarray, float]:
    """Filtered and faded, with no offset left; and the level of the tail."""
    samples = np.array(
        signal.sosfilt(signal.butter(4, AUDIBLE[0], "high", fs=rate, output="sos"), raw, 0)
    )
    fade = int(_FADE * len(samples))
    if not (start := (samples[: 2 * fade] ** 2).mean()):
        raise SceneError("nothing is heard. Move the strikes and pickups off held edges and pins.")
    tail = 10 * np.log10((samples[-2 * fade : -fade] ** 2).mean() / start + 1e-20)
    samples[-fade:] *= np.cos(np.linspace(0, np.pi / 2, fade))[:, None] ** 2
    hump = np.hanning(len(samples))[:, None]
    samples -= hump * samples.sum(axis=0) / hump.sum()
    return samples / abs(samples).max(), float(tail)


def make_reverb(
    scene: PlateScene,
    channels: int | None = None,
    device: str = "auto",
    progress: Callable[[float], object] = lambda _: None,
) -> Reverb:
    """By default with as many channels as the scene has places for. `progress` may raise."""
    scenes = _runs(scene, most_channels(scene) if channels is None else channels)
    runs, is_over = (
        [start_simulation(each, RunOptions(device), NO_PROGRESS) for each in scenes],
        Event(),
    )

    def report(_: float) -> None:
        progress(float(np.mean([run.progress for run in runs])))

    # Numba's loop lets go of the interpreter, so two inputs take two cores.
    with ThreadPoolExecutor(len(runs) if runs[0].device == "cpu" else 1) as pool:
        try:
            results = list(
                pool.map(lambda run: run_to_end(run, Progress(report, is_over.is_set)), runs)
            )
        finally:
            is_over.set()
    heard = {
        f"strike {n} to {name}": values
        for n, result in enumerate(results, 1)
        for name, values in result.traces.channels.items()
    }
    samples, tail = _finished(np.column_stack(list(heard.values())), scene.run.sample_rate)
    return Reverb(scenes[0], samples, list(heard), results, tail)
