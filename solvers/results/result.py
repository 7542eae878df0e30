"""What a run gives back."""

import dataclasses
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ..dsp.spectra import Spectrogram, Spectrum, spectrogram, spectrum
from ..scene.base import Scene
from .field import Snapshot


class Table(NamedTuple):
    """Rows of text and numbers. None is a value that does not exist."""

    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]


@dataclass(frozen=True, eq=False)
class Traces:
    """Signals sampled from t = 0.

    `probes[name][quantity]` is one array; the quantity's name ends in its unit, as in
    `displacement_m`. `microphones[name]` is a pressure in pascals. Nothing rings above
    `bandwidth` hertz. `pickups` names the probes whose velocity is heard if there is no microphone.
    """

    sample_rate: int
    samples: int
    probes: dict[str, dict[str, np.ndarray]]
    microphones: dict[str, np.ndarray]
    bandwidth: float
    pickups: tuple[str, ...] = dataclasses.field(default=(), kw_only=True)

    @property
    def time(self) -> np.ndarray:
        """Of each sample, in seconds."""
        return np.arange(self.samples) / self.sample_rate

    @property
    def channels(self) -> dict[str, np.ndarray]:
        """What is heard, by name: the microphones in Pa, or else the pickups in m/s."""
        return self.microphones or {n: self.probes[n]["velocity_m_s"] for n in self.pickups}

    @property
    def sound(self) -> np.ndarray | None:
        """The channels, shape (samples, channels); None if there are none."""
        return np.column_stack(list(self.channels.values())) if self.channels else None

    def analysed(self) -> Self:
        """With all that the plots need worked out now, on the caller's thread."""
        _ = self.spectrum, self.spectrogram
        return self

    @property
    def _heard(self) -> np.ndarray | None:
        firsts = (next(iter(probe.values())) for probe in self.probes.values())
        signal = next(iter([*self.channels.values(), *firsts]), None)
        return signal if signal is not None and signal.any() else None

    @cached_property
    def spectrum(self) -> Spectrum | None:
        """Of the first channel, or else of the first probe's first quantity."""
        signal = self._heard
        return None if signal is None else spectrum(signal, self.sample_rate, self.bandwidth)

    @cached_property
    def spectrogram(self) -> Spectrogram | None:
        """Of the same signal as the spectrum."""
        signal = self._heard
        return None if signal is None else spectrogram(signal, self.sample_rate)


@dataclass(frozen=True, eq=False)
class Result:
    """The traces and the final field, with the evidence for them.

    `evidence` holds the resolution, the error estimate and the timing, keyed as in the summary.
    `profiles[name][column]` is the final field along one of the scene's lines.
    """

    scene: Scene
    traces: Traces
    field: Snapshot | None
    engine: str
    device: str
    warnings: tuple[str, ...]
    evidence: dict[str, Any]
    profiles: dict[str, dict[str, np.ndarray]] = dataclasses.field(default_factory=dict)

    def tables(self) -> dict[str, Table]:
        """By name: what a steady problem has in place of traces."""
        return {}

    def outcome(self) -> str:
        """How the run went, in a few words."""
        seconds = self.evidence["loop_seconds"]
        speed = self.traces.samples / self.traces.sample_rate / max(seconds, 1e-9)
        return f"Ran in {seconds:.1f} s  ·  {speed:.2g}× real time"

    def summary(self) -> dict[str, Any]:
        """Everything but the arrays, as plain data."""
        peaks = self.traces.spectrum.peaks if self.traces.spectrum else []
        return {
            "engine": self.engine,
            "device": self.device,
            "warnings": list(self.warnings),
            **self.evidence,
            "sample_rate": self.traces.sample_rate,
            "samples": self.traces.samples,
            "peaks": [asdict(peak) for peak in peaks],
        }


class SteadyResult(Result):
    """It has tables in place of traces."""

    def outcome(self) -> str:
        return f"Solved in {self.evidence['solve_seconds']:.2g} s"

    def summary(self) -> dict[str, Any]:
        said = {"engine": self.engine, "device": self.device, "warnings": list(self.warnings)}
        return said | self.evidence
