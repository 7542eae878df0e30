"""What makes sound in a wave tank."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from ...core.errors import SceneError
from ...core.units import ANGLE, FREQUENCY, LENGTH, NUMBER, PLAIN_OR_PRESSURE, TIME
from ...geometry.curves import line_ends
from ..paths import FilePath
from ..schema import Choice, Measure, Position, Rotation, Size, Table, folded_table

Frequency = Annotated[float, Measure(FREQUENCY, 0.01, 1e8, usual=(50, 1e4))]
Interval = Annotated[float, Measure(TIME, 1e-9, 600, usual=(1e-3, 1))]

# The keys that only some forms and signals use.
FORM_KEYS = {
    "point": (),
    "line": ("length", "rotation"),
    "array": ("length", "rotation", "elements", "steering", "focus"),
}
SIGNAL_KEYS = {
    "ricker": ("frequency", "repeat"),
    "tone": ("frequency",),
    "burst": ("frequency", "cycles", "repeat"),
    "chirp": ("frequency", "end_frequency", "duration", "repeat"),
    "file": ("file", "repeat"),
}


class Source(Table):
    """Sends out a signal s(t) from a point, a line or an array of points."""

    at: Position = Field(description="In the tank: the point, or the middle of a line or an array")
    form: Annotated[str, Choice(tuple(FORM_KEYS), (("plane", "line"),))] = Field(
        "point",
        description="A point adds c² s(t) δ(x − at) to p_tt, and an array shares that among its "
        "elements. A line sends a plane wave of s(t) pascals each way",
    )
    length: Size | None = Field(None, description="Of a line or an array; a line needs none")
    rotation: Rotation = Field(90.0, description="Of a line or an array, anticlockwise from x")
    elements: Annotated[int, Measure(NUMBER, 2, 256, whole=True, usual=(2, 64))] = Field(
        16, description="Of an array, evenly spaced from end to end"
    )
    steering: Annotated[float, Measure(ANGLE, -90, 90, usual=(-90, 90))] = Field(
        0.0,
        description="Of an array's beam, anticlockwise from its front, which is +x at a rotation "
        "of 90 deg",
    )
    focus: Annotated[float, Measure(LENGTH, 1e-6, 1e5, usual=(0.1, 10))] | None = Field(
        None, description="How far along the beam an array focuses; by default it does not"
    )
    signal: Annotated[str, Choice(tuple(SIGNAL_KEYS), (("sine", "tone"), ("pulse", "ricker")))] = (
        Field("ricker", description="A pulse, a steady tone, a few cycles, a sweep or a sound file")
    )
    frequency: Frequency = Field(1000.0, description="A pulse's peak, or where a chirp starts")
    cycles: Annotated[float, Measure(NUMBER, 1, 1e6, usual=(2, 50))] = Field(
        5.0, description="Of a burst, under a Hann window"
    )
    end_frequency: Frequency | None = Field(None, description="Of a chirp; by default an octave up")
    duration: Interval | None = Field(None, description="Of a chirp; by default 50 cycles")
    file: Annotated[str, FilePath()] = Field(
        "", description="WAV, FLAC, Ogg or MP3, mixed to one channel. Full scale is the amplitude"
    )
    amplitude: Annotated[float, Measure(PLAIN_OR_PRESSURE, -1e9, 1e9, usual=(-5, 5))] = Field(
        1.0, description="Of s. A negative one turns the signal over"
    )
    time: Annotated[float, Measure(TIME, 0, 600, usual=(0, 0.02))] = Field(
        0.0, description="When it begins"
    )
    repeat: Interval | None = Field(
        None, description="The time from one start to the next; by default it sounds once"
    )

    @model_validator(mode="before")
    @classmethod
    def _implied(cls, data: Any) -> Any:
        """A file needs no `signal` beside it."""
        if isinstance(data, cls):
            return data
        table = folded_table(data)
        return table | {"signal": "file"} if "file" in table and "signal" not in table else table

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if self.form == "array" and not self.length:
            raise SceneError('is missing. Give the array one, such as "0.5 m".', "length")
        return self

    @property
    def idle_keys(self) -> set[str]:
        """Those that its form and signal make no use of."""
        optional = {key for keys in (*FORM_KEYS.values(), *SIGNAL_KEYS.values()) for key in keys}
        return optional - {*FORM_KEYS[self.form], *SIGNAL_KEYS[self.signal]}

    def ends(self, tank_size: np.ndarray) -> np.ndarray:
        """Of its line. One that has no length crosses the whole tank."""
        length = self.length or 2 * float(np.hypot(*tank_size))
        return line_ends(self.at, length * (self.form != "point"), self.rotation)

    def points(self) -> np.ndarray:
        """Where an array's elements are; for any other form, `at` alone."""
        if self.form != "array":
            return np.array([self.at])
        start, end = line_ends(self.at, self.length or 0, self.rotation)
        return np.linspace(start, end, self.elements)
