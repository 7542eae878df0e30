"""The dialog that tunes a plate to notes."""

from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QComboBox, QLineEdit

from .....solvers.studies.tuning.notes import CONCERT_PITCH, parse_notes
from .....solvers.studies.tuning.tuner import Tuner
from .....solvers.studies.tuning.variables import USUAL
from ....export.cut_list import TABLE, CutList, file_names
from ...common.tasks import Report
from ...files import file_controller as filing
from ...jobs import dialog
from ...jobs.dialog import Figures, reading
from .mode_picker_dialog import PicturedDialog

if TYPE_CHECKING:
    from ...main_window import MainWindow


class TuneDialog(PicturedDialog):
    verb = "Tune"
    purpose = (
        "Change one thing until a mode sounds a note. For a set of bars or plates, list the notes "
        "as C5, D5, E5, or every semitone as C5..C6."
    )

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.cut: CutList | None = None
        # The scenes that a tuned plate may take the place of without losing any edit.
        self._replaceable: list[Any] = []
        self._text = ""
        self.mode, self.vary = QComboBox(), QComboBox(editable=True)
        self.notes, self.a4, self.table = QLineEdit("A4"), QLineEdit("440 Hz"), Figures()
        self.vary.addItems(USUAL)
        self.vary.setToolTip("Or type the path of any number, such as patches.0.thickness")
        rows = {"Mode": self.mode, "Notes": self.notes, "Change": self.vary, "A4": self.a4}
        for name, widget in rows.items():
            self.form.addRow(name, widget)
        self.results.addWidget(self.table)
        self.use = self.offer("Use it in the scene", self._use, self._may_use)
        self.files = self.offer(
            "Export the cut list and drawings…", self._export, lambda: self.table.rows
        )
        self.editor.settled.connect(self.enable)
        self.enable()

    def show_pictures(self) -> None:
        self.fill(self.mode, max(0, self.mode.currentIndex()))

    def work(self) -> None:
        scene, mode, vary = (
            self.plate,
            max(1, self.mode.currentIndex() + 1),
            self.vary.currentText(),
        )
        with reading("A4"):
            pitch = CONCERT_PITCH.read(self.a4.text())
        with reading("Notes"):
            notes = parse_notes(self.notes.text(), pitch)
        self._replaceable, self._text = [scene], self.editor.document.text
        self.table.show_rows([[""]])

        def work(report: Report) -> CutList:
            return CutList.of(Tuner(scene, mode, vary, report), notes, report)

        self.errand.begin(work, self._show)

    def _show(self, cut: CutList) -> None:
        self.cut = cut
        for item in self.table.show_rows(cut.shown(self.studio.preferences.now.length_unit))[:1]:
            self.table.setCurrentItem(item)
        self.say([*cut.refusals.values(), *cut.warnings()])
        self.enable()

    def _may_use(self) -> bool:
        given = self.editor.scene.given()
        return bool(self.table.rows) and any(given == each.given() for each in self._replaceable)

    def _use(self) -> None:
        assert self.cut
        note, setting = list(self.cut.settings.items())[max(0, self.table.currentIndex().row())]
        changes = dict.fromkeys(self.editor.scene.given()) | setting.scene.given()
        if self.editor.edit(f"Tune to {note.name}", changes):
            self._replaceable.append(self.editor.scene)
            self.note_scene()
            self.mode.setCurrentIndex(min(setting.index, self.mode.count() - 1))
            self.studio.canvas.fit()
            self.enable()

    def _export(self) -> None:
        cut, text, usual = self.cut, self._text, self.studio.files.usual_path("").parent
        assert cut
        if folder := dialog.choose_folder(self, "A folder for the cut list and drawings", usual):
            taken = [name for name in file_names(cut.settings) if (folder / name).exists()]
            if not taken or filing.confirm(self, f"Replace {taken[0]} and the files with it?"):
                self.write(folder, lambda to: cut.write(to, text, folder / TABLE), folder / TABLE)
