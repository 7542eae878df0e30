"""Probes and microphones: the matrices that read them from a moment, and their traces.

A microphone hears the Rayleigh integral over the plate's plan. Each of its records is the part of
the plate's motion that arrives a whole number of steps later.
"""

from math import ceil, floor

import numpy as np
from scipy.special import i0

from ...acoustics.air import AIR_DENSITY, SPEED_OF_SOUND
from ...dsp.decimation import HALF_WIDTH, Decimator, value_kernel
from ...results.result import Traces
from ..limits import check_memory, check_radiating_size
from ..outputs import make_traces
from .gong import Gong
from .radial import gauss
from .stepping import Readings

# Delays are shared out by a Kaiser-windowed sinc, this many steps each way.
_REACH, _BETA = 10, 8.0
# Filters are true up to this part of the rate of stepping.
_PASSED = 0.4
_MOST_REFINED = 4


def face_stresses(gong: Gong, bending: np.ndarray, airy: np.ndarray) -> np.ndarray:
    """σrr, σtt and σrt on the +z face, from A, B and C of w and of the Airy function."""
    (A, B, C), nu = bending, gong.nu
    flexure = np.array([A + nu * B, B + nu * A, (1 - nu) * C])
    return gong.stress * (np.array([airy[1], airy[0], -airy[2]]) - 6 * flexure)


def _upright(stresses: np.ndarray, bearings: np.ndarray) -> np.ndarray:
    """σxx, σyy and σxy, as columns."""
    rr, tt, rt = stresses
    turned = ((rr - tt) / 2 + 1j * rt) * np.exp(2j * bearings)
    return np.hstack([(rr + tt) / 2 + turned.real, (rr + tt) / 2 - turned.real, turned.imag])


def _probe_matrices(gong: Gong) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """w and the bending stresses from q, and the membrane's stresses from K̂."""
    model, (r, t) = gong.model, gong.polar(np.array([probe.at for probe in gong.scene.contacts]))
    plain, twisted = model.angular(np.arange(len(model.G)), t)
    waves, r = np.array([plain, plain, plain, twisted]), r.clip(0, 1)
    parts = (waves[:, :, model.orders] * model.profiles(r)[:, None]).reshape(4, model.slots, -1)
    airy = waves[1:, :, :, None] * model.stress_profiles(r)[:, None]
    airy = np.moveaxis(model.in_classes(np.moveaxis(airy, -1, 0)), 0, -1)
    airy = airy.reshape(3, 2 * model.kinds * model.halves * model.radii, -1)
    both = face_stresses(gong, parts[1:], 0 * parts[1:]), face_stresses(gong, 0 * airy, airy)
    bending, membrane = (_upright(each, gong.bearing(t)) for each in both)
    return gong.thickness * parts[0], bending, membrane


def _delays(gong: Gong, at: tuple[float, ...]) -> range:
    """In steps."""
    aside = gong.polar(np.array(at[:2]))[0][0]
    ends = np.hypot(gong.radius * np.array([max(0, aside - 1), aside + 1]), at[2])
    first, last = ends / SPEED_OF_SOUND * gong.rate
    return range(floor(first) - _REACH + 1, ceil(last) + _REACH)


def _microphone_matrix(gong: Gong, at: tuple[float, ...]) -> np.ndarray:
    """From each slot's acceleration to the pressure at each delay."""
    model, delays, ((aside,), (bearing,)) = (
        gong.model,
        _delays(gong, at),
        gong.polar(np.array(at[:2])),
    )
    span, wavenumber = len(delays) - 2 * _REACH, gong.resolution.wavenumber
    nearness = min(
        gong.radius / np.hypot(at[2], gong.radius * max(0, aside - 1)),
        _MOST_REFINED * wavenumber / 4,
    )
    (r, weights), count = (
        gauss(int(wavenumber / 2 + span + 2 * nearness) + 12),
        2 * int(wavenumber + span + 6 * nearness),
    )
    t = 2 * np.pi * np.arange(count) / count
    away = np.hypot(gong.radius * abs(np.outer(r, np.exp(1j * (t - bearing))) - aside), at[2])
    gain = np.sign(at[2]) * AIR_DENSITY * gong.thickness * gong.radius**2 / count
    waves = model.angular(np.arange(len(model.G)), t)[0]
    spectra = np.empty((model.kinds, len(model.G), len(r), len(delays)))
    for n, distances in enumerate(away):
        x = np.array(delays) - distances[:, None] / SPEED_OF_SOUND * gong.rate
        is_near = abs(x) < _REACH
        window = i0(_BETA * np.sqrt(1 - (x[is_near] / _REACH) ** 2)) / i0(_BETA)
        x[is_near], x[~is_near] = np.sinc(x[is_near]) * window, 0
        spectra[:, :, n] = waves @ (x * (gain * weights[n] / distances)[:, None])
    profiles = model.by_order(model.profiles(r, np.s_[:1])[0], 0)[: len(model.G)]
    places = np.arange(model.count) - model.starts[model.orders]
    return (profiles @ spectra)[:, model.orders, places].reshape(model.slots, -1)


def _correction(delay: float, power: int) -> np.ndarray:
    """The filter that turns so many differences, `delay` steps late, into true derivatives."""
    theta, t = np.pi * (np.arange(400) + 0.5) / 400, np.arange(-HALF_WIDTH + 1, HALF_WIDTH)
    weights = np.where(theta < 2 * np.pi * _PASSED, 1, 1e-5)
    wanted = weights * np.exp(1j * theta * delay) / np.sinc(theta / (2 * np.pi)) ** power
    terms = weights[:, None] * np.exp(1j * np.outer(theta, t))
    rows, values = (np.concatenate([np.real(x), np.imag(x)]) for x in (terms, wanted))
    return np.pad(np.linalg.lstsq(rows, values)[0], 1)


def steps_of(gong: Gong) -> int:
    """A run goes on past its end, for the filters."""
    run = gong.scene.run
    samples = max(1, round(run.duration * run.sample_rate)) + HALF_WIDTH * (gong.factor > 1)
    return (samples + 1) * gong.factor + HALF_WIDTH + _REACH + 1


def check_traces(gong: Gong) -> None:
    scene = gong.scene
    check_radiating_size(scene)
    channels = 5 * len(scene.contacts) + len(scene.microphones) + 1
    remedy = "Shorten run.duration, lower run.band, or use fewer probes."
    check_memory(8 * steps_of(gong) * channels * (1 + 1.5 / gong.factor), "run.duration", remedy)
    for n, microphone in enumerate(scene.microphones):
        needed = 400 * len(_delays(gong, microphone.at)) ** 2 * len(scene.microphones) * 100
        check_memory(needed, f"microphones[{n}].at", "Lower run.band and run.sample_rate.")


class Recorder:
    def __init__(self, gong: Gong) -> None:
        self._gong, scene, model, self.steps = gong, gong.scene, gong.model, steps_of(gong)
        self._count = count = len(scene.contacts)
        self._delays = [_delays(gong, microphone.at) for microphone in scene.microphones]
        w, bending, membrane = _probe_matrices(gong)
        r, t = np.linspace(0, 1, 40) ** 0.5, 2.4 * np.arange(40)
        r[-8:], t[-1] = 1, 0
        self._spots = np.s_[4 * count : 4 * count + len(r)]
        heard = [w[:, :0], *(_microphone_matrix(gong, each.at) for each in scene.microphones)]
        readings = [
            (0, np.hstack([w, bending, gong.thickness * model.shapes(r, t)])),
            (3 * model.slots, membrane),
            (model.slots, w),
            (2 * model.slots, np.hstack(heard)),
        ]
        self.readings: Readings = [each for each in readings if each[1].size]
        self._raw = np.zeros((5 * count + len(self._delays), self.steps + 2 * _REACH))
        #: The steps recorded, and the greatest deflection at spots all over the plate.
        self.recorded, self.peak = 0, 0.0
        same = np.eye(2 * HALF_WIDTH + 1)[HALF_WIDTH]
        velocity, pressure = gong.rate * _correction(0.5, 1), gong.rate**2 * _correction(0, 2)
        kernels = [same] * 4 * count + [velocity] * count + [pressure] * len(self._delays)
        self._filters = [Decimator(np.reshape(kernels, (-1, len(same))), 1)]
        if (factor := gong.factor) > 1:
            self._filters.append(
                Decimator(np.tile(value_kernel(factor), (len(kernels), 1)), factor)
            )
        samples = max(1, round(scene.run.duration * scene.run.sample_rate))
        self._signals, self._filtered, self._made = np.zeros((len(kernels), samples)), 1, 0

    def add(self, records: np.ndarray) -> None:
        count, steps = self._count, len(records)
        own = self._raw[:, _REACH + self.recorded : _REACH + self.recorded + steps]
        self.peak = max(self.peak, float(abs(records[:, self._spots]).max()))
        later = records[:, self._spots.stop :].T
        own[: 4 * count] = records[:, : 4 * count].T
        own[count : 4 * count] += later[: 3 * count]
        own[4 * count : 5 * count], later = later[3 * count : 4 * count], later[4 * count :]
        for row, delays in zip(self._raw[5 * count :], self._delays, strict=True):
            taps, later = later[: len(delays)], later[len(delays) :]
            # Read with rows one shorter, each is moved on by one more step than the last.
            skewed = np.pad(taps, ((0, 0), (0, len(taps)))).ravel()[: -len(taps)]
            heard = row[_REACH + self.recorded + delays.start :][: steps + len(taps) - 1]
            heard += skewed.reshape(len(taps), -1).sum(axis=0, dtype=float)[: len(heard)]
        self.recorded += steps

    def _filter(self) -> None:
        for first in range(self._filtered, stop := self.recorded - _REACH, 2**15):
            self._filtered = min(stop, first + 2**15)
            made = self._filters[0].push(self._raw[:, _REACH + first : _REACH + self._filtered])
            if self._filters[1:]:  # a filter takes its sample at t = 0 as given
                made = self._filters[1].push(made[:, int(first <= HALF_WIDTH) :])
            room = self._signals[:, self._made : self._made + made.shape[1]]
            room[:], self._made = made[:, : room.shape[1]], self._made + room.shape[1]

    def traces(self, steps: int) -> Traces:
        """No farther than so many steps."""
        self._filter()
        gong, scene, count = self._gong, self._gong.scene, self._count
        signals = self._signals[:, : min(self._made, steps // gong.factor + 1)]
        contacts = [
            (signals[n], signals[4 * count + n], *signals[count + n : 4 * count : count])
            for n in range(count)
        ]
        return make_traces(scene, contacts, signals[5 * count :], 1.01 * gong.complete_below)
