"""The choices for a video."""

from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QSpinBox,
    QWidget,
)

from ....solvers.core.units import TIME
from ...export.recording import MOST_FPS, MOST_FRAMES, SIZES, USUAL_SECONDS, sound_note
from ...export.video import carries_sound, encoded_size
from ...render.style import sentence
from ..common.theme import plain_label

FORMATS = {
    ".mp4": "MP4, with sound",
    ".webm": "WebM, with sound",
    ".gif": "GIF",
    ".png": "PNG frames",
}


class RecordDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Record a video")
        self._duration = 1.0
        self.format = QComboBox()
        for suffix, name in FORMATS.items():
            self.format.addItem(name, suffix)
        self.sides = [
            QSpinBox(minimum=SIZES[0], maximum=SIZES[1], value=n, suffix=" px") for n in (1280, 720)
        ]
        self.fps = QSpinBox(minimum=1, maximum=240, value=30)
        self.slowing = QDoubleSpinBox(minimum=1, maximum=1e9, decimals=0, suffix="× slower")
        self.slowing.setSpecialValueText("real time")
        self.slowing.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.seconds = QDoubleSpinBox(
            minimum=0.1, maximum=3600, decimals=1, value=USUAL_SECONDS, suffix=" s"
        )
        self.summary = plain_label(role="muted", wraps=True)
        self.summary.setMinimumSize(330, 5 * self.fontMetrics().height())
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.record_button = buttons.button(kinds.Ok)
        self.record_button.setText("Record…")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        size = QHBoxLayout()
        for widget, stretch in ((self.sides[0], 1), (plain_label("×"), 0), (self.sides[1], 1)):
            size.addWidget(widget, stretch)
        form = QFormLayout(self)
        form.addRow("Format", self.format)
        form.addRow("Size", size)
        form.addRow("Frames a second", self.fps)
        form.addRow("Slow motion", self.slowing)
        form.addRow("Length", self.seconds)
        form.addRow(self.summary)
        form.addRow(buttons)
        self.format.currentIndexChanged.connect(self._explain)
        for box in (*self.sides, self.fps, self.slowing, self.seconds):
            box.valueChanged.connect(self._explain)

    @property
    def suffix(self) -> str:
        return self.format.currentData()

    @property
    def pixels(self) -> tuple[int, int]:
        return self.sides[0].value(), self.sides[1].value()

    def offer(self, slowing: float, duration: float) -> None:
        self._duration = duration
        self.slowing.setValue(slowing)
        self._explain()
        self.open()

    def _explain(self) -> None:
        path, slowing = Path(f"video{self.suffix}"), self.slowing.value()
        self.fps.setMaximum(MOST_FPS.get(self.suffix, 240))
        self.seconds.setMaximum(MOST_FRAMES // self.fps.value())
        shown = min(self._duration, self.seconds.value() / slowing)
        lines = [
            f"The video lasts {shown * slowing:.3g} s and shows {TIME.show(shown, 3)} "
            "of the scene, in the present colours and view.",
            f"{sentence(sound_note(slowing, carries_sound(path)))}.",
        ]
        if (size := encoded_size(path, self.pixels)) != self.pixels:
            lines.append("MP4 needs even sides, so it will be {} × {}.".format(*size))
        self.summary.setText(" ".join(lines))
