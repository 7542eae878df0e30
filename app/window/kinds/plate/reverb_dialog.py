"""The dialog that makes a reverb of a plate."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QComboBox, QSpinBox

from .....solvers.api import as_plate
from .....solvers.formats.sound_files import read_sound
from .....solvers.studies.reverb import Reverb, make_reverb
from ....audio.sound import Sound
from ....export.results import write_sound
from ....export.reverb_files import octave_rows, through, write_response
from ...jobs.dialog import Figures, JobDialog
from ...panels.plot import Panel
from . import fit_dialog

if TYPE_CHECKING:
    from ...main_window import MainWindow

_LAYOUTS = {"All that it has places for": None, "Mono": 1, "Stereo": 2, "True stereo": 4}
_POINTS = 600


class ReverbDialog(JobDialog):
    verb = "Make it"
    purpose = (
        "The plate's strikes are the inputs, and its pickups the outputs. Stereo needs two "
        "pickups, and true stereo two strikes as well. The plate's decay sets how long it rings."
    )

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.reverb: Reverb | None = None
        self._dry: tuple[np.ndarray, int] | None = None
        self._dry_name = ""
        self.channels, self.mix = QComboBox(), QSpinBox(maximum=100, value=35, suffix="% wet")
        self.table, self.plot = Figures(), Panel()
        self.channels.addItems(list(_LAYOUTS))
        self.form.addRow("Channels", self.channels)
        self.form.addRow("Mix", self.mix)
        self.form.addRow(self.table)
        self.results.addWidget(self.plot)
        self.plot.chart.setLabel("bottom", "Time", units="s")
        self.plot.chart.setLabel("left", "Level (dB)")
        self.plot.chart.setRange(xRange=(0, 3), yRange=(-100, 0))
        self.plot.set_theme(window.preferences.theme)
        self.offer("Hear it", self._hear, lambda: self.reverb)
        self.response = self.offer("Export the response…", self._export, lambda: self.reverb)
        self.sound = self.offer("Play a file through it…", self._choose, lambda: self.reverb)
        self.wet = self.offer("Export that…", self._export_wet, lambda: self.reverb and self._dry)
        self.enable()

    def work(self) -> None:
        scene, channels = as_plate(self.editor.scene), _LAYOUTS[self.channels.currentText()]
        device = self.studio.session.device
        self.errand.begin(lambda report: make_reverb(scene, channels, device, report), self._show)

    def _show(self, reverb: Reverb) -> None:
        self.reverb, chart, theme = reverb, self.plot.chart, self.studio.preferences.theme
        self.table.show_rows(octave_rows(reverb))
        seconds = len(reverb.samples) / reverb.sample_rate
        power = np.array([(part**2).mean(0) for part in np.array_split(reverb.samples, _POINTS)])
        self.plot.set_theme(theme)
        chart.clear()
        for own, colour in zip((power / power.max()).T, theme.curves, strict=False):
            chart.plot(np.linspace(0, seconds, _POINTS), 10 * np.log10(own + 1e-10), pen=colour)
        chart.autoRange()
        said = f"It lasts {seconds:.2f} s. Its channels: {'; '.join(reverb.channels)}."
        self.say([said, *reverb.warnings()])
        self.enable()

    def _hear(self) -> None:
        """The file that was last played through it, at the present mix; or else an impulse."""
        reverb, dry, mix = self.reverb, self._dry, self.mix.value() / 100
        assert reverb
        impulse = Sound.loud(reverb.samples[:, :2], reverb.sample_rate)
        self.errand.begin(
            lambda _: through(reverb, dry, mix) if dry else impulse, self.studio.listener.play
        )

    def _choose(self) -> None:
        folder = self.studio.files.usual_path("").parent
        if file := fit_dialog.choose_sound(self, "A sound to play through the plate", folder):
            self.errand.begin(lambda _: read_sound(file), lambda dry: self._take(file, dry))

    def _take(self, file: Path, dry: tuple[np.ndarray, int]) -> None:
        self._dry, self._dry_name = dry, file.stem
        self._hear()

    def _export(self) -> None:
        reverb = self.reverb
        assert reverb
        self.export("Export the response", ".wav", "Sounds", lambda to: write_response(reverb, to))

    def _export_wet(self) -> None:
        reverb, dry, mix = self.reverb, self._dry, self.mix.value() / 100
        assert reverb and dry
        self.export(
            "Export the sound through the plate", f"-{self._dry_name}.wav", "Sounds",
            lambda to: write_sound(through(reverb, dry, mix), to),
        )  # fmt: skip
