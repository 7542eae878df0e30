"""What is doubtful about a gong, and what a result says of it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.errors import SceneError
from ...core.units import FREQUENCY, LENGTH
from ...results.result import Traces
from ..diagnostics import close_microphone_warnings, silence_warnings, theory_warnings
from ..theory.decay import decay_rates, describe_growth
from .gong import Gong
from .recorder import check_traces, steps_of

# A dome or a deflection of more than this part of the radius is no longer shallow.
SHALLOW = 0.2
# Below this band, in Hz, this part of the sound in its top fifth is worth a warning.
_BRIGHT, _PILED = 12_000, 0.05


def check_decay(gong: Gong) -> None:
    omega = gong.model.omega
    if reason := describe_growth(gong.hertz(omega), decay_rates(gong.scene, omega / gong.t0)):
        raise SceneError(reason, "plate.decay")


def shape_warnings(gong: Gong) -> Iterator[str]:
    yield from theory_warnings(gong.scene)
    if abs(gong.scene.plate.dome_height) > SHALLOW * gong.radius:
        yield (
            f"plate.dome_height: above {LENGTH.show(SHALLOW * gong.radius, 2)} this dome is too "
            "deep for shallow-shell theory, so the frequencies may be several per cent out."
        )


def run_warnings(gong: Gong) -> Iterator[str]:
    scene, run = gong.scene, gong.scene.run
    yield from (*shape_warnings(gong), *silence_warnings(scene))
    reach = min(max((2 / s.duration for s in scene.strikes), default=0), run.sample_rate / 3)
    if scene.microphones and not run.band and gong.complete_below < reach:
        yield (
            f"run.band: by default this plate's modes stop at "
            f"{FREQUENCY.show(gong.complete_below, 2)}, below what the strike reaches, so it will "
            "sound dull. Raise run.band, or make the plate thicker or smaller."
        )
    if (lowest := float(gong.hertz(gong.model.omega.min()))) > min(2e4, run.sample_rate / 2):
        yield (
            f"plate: no mode can be heard. The lowest is at {FREQUENCY.show(lowest, 3)}. "
            "Make the plate larger or thinner."
        )
    yield from close_microphone_warnings(scene, gong.radius / gong.resolution.wavenumber / 2)


def cascade_warnings(gong: Gong, traces: Traces) -> Iterator[str]:
    """Energy that has nowhere higher to go piles up at the top of the band."""
    run, top, sound = gong.scene.run, gong.complete_below, traces.sound
    if run.band or top > min(_BRIGHT, 0.3 * run.sample_rate) or sound is None or not sound.any():
        return
    power = abs(np.fft.rfft(sound[:, 0])) ** 2
    if power[int(0.8 * top * len(sound) / run.sample_rate) :].sum() > _PILED * power.sum():
        yield (
            f"run.band: the shimmer reaches {FREQUENCY.show(top, 2)}, where this plate's modes "
            "stop by default, so it sounds duller than it should. Raise run.band."
        )


def evidence_of(gong: Gong) -> dict[str, Any]:
    model, rate = gong.model, gong.scene.run.sample_rate
    return {
        "cells": [model.radii, model.angles],
        "nodes": model.radii * model.angles * model.kinds // 2,
        "modes": model.count + int(np.count_nonzero(model.orders)) * (model.kinds - 1),
        "mirrored": model.kinds == 1,
        "nonlinear": gong.scene.run.nonlinear,
        "complete_below_hz": min(gong.complete_below, 0.42 * rate),
        "highest_frequency_hz": float(gong.hertz(model.omega.max())),
    }


def survey(gong: Gong) -> dict[str, Any]:
    check_traces(gong)
    return evidence_of(gong) | {"steps": steps_of(gong), "warnings": list(run_warnings(gong))}
