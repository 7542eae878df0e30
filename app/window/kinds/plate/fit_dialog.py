"""The dialog that finds a plate's material from its tap tones."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QPushButton, QWidget

from .....solvers.api import as_plate
from .....solvers.formats.sound_files import PATTERNS, read_sound
from .....solvers.scene.materials import save_material
from .....solvers.studies.fitting.fit import WEIGHT, fit_material
from .....solvers.studies.fitting.result import Fit
from .....solvers.studies.fitting.taps import Taps, analyse
from .....solvers.studies.fitting.tones import Tone, parse_tones, typed_tones
from ....export.fit_sheet import fit_sheet
from ...common.tasks import Report
from ...jobs.dialog import Figures, reading
from .mode_picker_dialog import PICTURE, PicturedDialog
from .modes_panel import picture_icon
from .taps_plot import TapsPlot

if TYPE_CHECKING:
    from ...main_window import MainWindow

_HEADINGS = ["Tone, Hz", "It is the mode", "Fitted as", "Residual"]
_NAMES = {
    "density": "Density", "youngs_modulus": "Young's modulus", "youngs_modulus_across": "Across",
    "shear_modulus": "Shear modulus", "poisson_ratio": "Poisson's ratio",
}  # fmt: skip
_PICKED = 6


def choose_sound(parent: QWidget, title: str, folder: Path) -> Path | None:
    chosen = QFileDialog.getOpenFileName(parent, title, str(folder), PATTERNS)[0]
    return Path(chosen) if chosen else None


class FitDialog(PicturedDialog):
    """The line of tones is the one record of them: the table and the plot only rewrite it."""

    verb = "Fit"
    purpose = (
        "Draw the plate as it is, held as it was when you tapped it. Type its tones or pick them "
        "from a recording. Where you know a tone's shape, choose its picture."
    )

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.found: Fit | None = None
        self._matches: list = []
        self.tones = QLineEdit(placeholderText="52, 98, 311")
        self.recording = QPushButton("Pick them from a recording…", autoDefault=False)
        self.mass = QLineEdit(placeholderText="208 g, or keep the scene's density")
        self.name = QLineEdit(placeholderText="for your own library", maxLength=60)
        self.wood, self.poisson = QCheckBox("It is wood"), QCheckBox("Fit Poisson's ratio too")
        self.skips = QCheckBox("Some modes may be unheard")
        self._boxes = self.wood, self.poisson, self.skips
        self.table, self.constants, self.plot = Figures(), Figures(), TapsPlot()
        self._lay_out()
        for line in (self.tones, self.mass):
            line.textChanged.connect(self._on_typed)
        for box in self._boxes:
            box.clicked.connect(self._on_typed)
        self.recording.clicked.connect(self._listen)
        self.plot.toggled.connect(self._toggle)
        self.name.textChanged.connect(self.enable)
        self.use = self.offer("Use it in the scene", self._use, lambda: self.found)
        self.save = self.offer(
            "Save it to my library", self._save, lambda: self.found and self.name.text().strip()
        )
        self.sheet = self.offer("Export the pictures…", self._export, lambda: self.found)
        self._on_typed()

    def _lay_out(self) -> None:
        rows = (
            ("Tones", self.tones), ("", self.recording), ("", self.skips), ("Mass", self.mass),
            ("", self.wood), ("", self.poisson), ("Name", self.name),
        )  # fmt: skip
        for name, widget in rows:
            self.form.addRow(name, widget)
        self.form.addRow(self.constants)
        self.table.setIconSize(PICTURE)
        self.plot.hide()
        self.results.addWidget(self.plot, 1)
        self.results.addWidget(self.table, 2)

    def _typed(self) -> list[Tone]:
        try:
            return parse_tones(self.tones.text())
        except ValueError:
            return []

    def _on_typed(self) -> None:
        self.found = None
        self.constants.show_rows([[""]])
        self.plot.mark([tone.hertz for tone in self._typed()])
        self.show_pictures()
        self.enable()

    def show_pictures(self) -> None:
        tones, found = self._typed(), self.found
        if self.editor.scene.kind == "plate":
            self.wood.setEnabled(not (is_wood := self.plate.plate.solid.is_wood))
            self.wood.setChecked(is_wood or self.wood.isChecked())
        items = self.table.show_rows([_HEADINGS, *([f"{t.hertz:g}", "", "", ""] for t in tones)])
        for n, (tone, item) in enumerate(zip(tones, items, strict=True)):
            first = tone.mode if isinstance(tone.mode, str) else "next in pitch"
            self.fill(box := QComboBox(), tone.mode if isinstance(tone.mode, int) else 0, first)
            box.activated.connect(partial(self._match, n))
            self.table.setItemWidget(item, 1, box)
            if found:
                item.setIcon(2, picture_icon(self._matches[found.best.modes[n]], 2))
                item.setText(2, f"{found.best.modes[n] + 1}:  {found.fitted_hz[n]:.5g} Hz")
                item.setText(3, f"{found.residuals_percent[n]:+z.1f}%")

    def _match(self, n: int, number: int) -> None:
        tones = [Tone(each.hertz) if each.mode == number else each for each in self._typed()]
        tones[n] = Tone(tones[n].hertz, number or None)
        self.tones.setText(typed_tones(tones))

    def _listen(self) -> None:
        folder = self.studio.files.usual_path("").parent
        if file := choose_sound(self, "A recording of taps", folder):
            self.errand.begin(lambda _: analyse(*read_sound(file)), self._on_heard)

    def _on_heard(self, taps: Taps) -> None:
        self.plot.set_theme(self.studio.preferences.theme)
        self.plot.show_taps(taps)
        self.skips.setChecked(True)
        self.tones.setText(typed_tones([Tone(hertz) for hertz in taps.lowest(_PICKED)]))
        said = f"Taps found: {taps.count}. Click a peak to take it or leave it out."
        self.say([said, *taps.warnings(_PICKED)])

    def _toggle(self, hertz: float) -> None:
        tones = self._typed()
        kept = [tone for tone in tones if abs(tone.hertz / hertz - 1) > 2e-3]
        kept += [Tone(float(f"{hertz:.5g}"))] * (len(kept) == len(tones))
        self.tones.setText(typed_tones(sorted(kept, key=lambda tone: tone.hertz)))

    def _settings(self) -> tuple:
        return self.tones.text(), self.mass.text(), *(box.isChecked() for box in self._boxes)

    def work(self) -> None:
        scene, settings = self.plate, self._settings()
        typed, weight, wood, poisson, skips = settings
        with reading("Tones"):
            tones = parse_tones(typed)
        with reading("Mass"):
            mass = WEIGHT.read(weight) if weight.strip() else None

        def work(report: Report) -> tuple[Fit, list]:
            found = fit_material(
                scene, tones, mass=mass, as_wood=wood, fits_poisson=poisson, may_skip=skips,
                poll=report,
            )  # fmt: skip
            return found, self.drawn(found.modes, int(found.best.modes.max()) + 1)

        self.errand.begin(work, lambda made: settings == self._settings() and self._show(*made))

    def _show(self, found: Fit, matches: list) -> None:
        self.found, self._matches = found, matches
        rows = [[_NAMES[key], *rest] for key, *rest in found.constants()]
        self.constants.show_rows([["Constant", "Value", ""], *rows])
        self.say(found.warnings())
        self.show_pictures()
        self.enable()

    def _use(self) -> None:
        """The new material may put the modes in another order, so the tones are numbered anew."""
        found = self.found
        assert found
        as_plate(self.editor.scene)
        if self.editor.edit("Fit the material", {"plate.material": found.scene.plate.solid}):
            tones = [
                Tone(tone.hertz, int(n) + 1) if isinstance(tone.mode, int) else tone
                for tone, n in zip(self._typed(), found.best.modes, strict=True)
            ]
            self.tones.setText(typed_tones(tones))
            self.note_scene()
            self._show(found, self._matches)
            self.say(["The scene now has this material.", *found.warnings()])

    def _save(self) -> None:
        assert self.found
        solid = save_material(self.name.text(), self.found.scene.plate.solid)
        self.say([f'Saved it as "{solid.name}". Any plate can now have it as its material.'])

    def _export(self) -> None:
        found, title = self.found, self.name.text() or self.editor.document.name
        assert found
        self.export(
            "Export the modes and their tones", "-fit.png", "Pictures",
            lambda to: fit_sheet(found, title).save(to),
        )  # fmt: skip
