"""The dialog that solves the scene for many values."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL.ImageQt import toqpixmap
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QSpinBox,
)

from ....solvers import SceneError
from ....solvers.studies.sweep_cases import cases_of, parse_axis
from ...sweep.measuring import MODES, RUN, Task
from ...sweep.pools import pool_for
from ...sweep.sweeping import Sweep
from ..common.tasks import Report
from . import dialog
from .dialog import Figures, JobDialog

if TYPE_CHECKING:
    from ..main_window import MainWindow

_MEASURES = {"What suits the scene": None, "The modes": MODES, "A whole run": RUN}
_MOST_LISTED = 8


def _paths(data: Any, path: str = "") -> Iterator[str]:
    """Of a scene's values, with only the first few entries of each list."""
    if isinstance(data, dict | list):
        entries = data.items() if isinstance(data, dict) else enumerate(data[:_MOST_LISTED])
        for key, value in entries:
            if key not in ("name", "shape", "segments"):
                yield from _paths(value, f"{path}.{key}".lstrip("."))
    elif "." in path:
        yield path


class SweepDialog(JobDialog):
    verb = "Sweep"
    purpose = (
        "Solve the scene for many values. Type a range such as 1..3 mm:5, or a list such as "
        "steel, brass. A sweep that was stopped goes on from where it was."
    )

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.sweep: Sweep | None = None
        self.axes: list[tuple[QComboBox, QLineEdit]] = []
        self.more, self.measure = QPushButton("Vary another", autoDefault=False), QComboBox()
        self.count = QSpinBox(minimum=1, maximum=200, value=4)
        self.paired, self.keep = QCheckBox("Take them in step"), QCheckBox("Keep each case's files")
        self.folder, self.scheduler = QLineEdit(), QLineEdit(placeholderText="none: this machine")
        self.column, self.picture, self.table = QComboBox(), QLabel(), Figures()
        self._lay_out()
        self.measure.addItems(list(_MEASURES))
        self.more.clicked.connect(self._add_axis)
        self.column.activated.connect(self._show_chart)
        self._add_axis()
        self.enable()

    def _lay_out(self) -> None:
        browse, place = QPushButton("…", autoDefault=False), QHBoxLayout()
        browse.setFixedWidth(30)
        browse.clicked.connect(self._browse)
        place.addWidget(self.folder)
        place.addWidget(browse)
        rows = (
            ("", self.more), ("", self.paired), ("Measure", self.measure), ("Modes", self.count),
            ("Folder", place), ("", self.keep), ("Dask cluster", self.scheduler),
            ("Plot", self.column),
        )  # fmt: skip
        for name, widget in rows:
            self.form.addRow(name, widget)
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.results.addWidget(self.picture, 2)
        self.results.addWidget(self.table, 1)

    def _add_axis(self) -> None:
        key, values = QComboBox(editable=True), QLineEdit(placeholderText="1..3 mm:5")
        if line := key.lineEdit():
            line.setPlaceholderText("choose a value")
        self.form.insertRow(2 * len(self.axes), "Vary", key)
        self.form.insertRow(2 * len(self.axes) + 1, "over", values)
        self.axes.append((key, values))
        self.more.setEnabled(len(self.axes) < 4)
        self._offer_keys()

    def _offer_keys(self) -> None:
        paths = list(_paths(self.editor.scene.to_data()))
        for key, _ in self.axes:
            text = key.currentText()
            key.clear()
            key.addItems(paths)
            key.setCurrentText(text)
        self.folder.setPlaceholderText(str(self.studio.files.usual_path("-sweep")))

    def showEvent(self, arg__1: QShowEvent) -> None:
        self._offer_keys()
        super().showEvent(arg__1)

    def _browse(self) -> None:
        usual = self.studio.files.usual_path("").parent
        if folder := dialog.choose_folder(self, "A folder for the sweep", usual):
            self.folder.setText(str(folder))

    def work(self) -> None:
        self._offer_keys()
        scene, is_paired = self.editor.scene, self.paired.isChecked()
        typed = [(key.currentText().strip(), values.text()) for key, values in self.axes]
        if not typed[0][0] or any(values.strip() and not key for key, values in typed):
            raise SceneError("Choose what is to vary.")
        axes = [parse_axis(scene, key, values) for key, values in typed if key]
        measure, device = _MEASURES[self.measure.currentText()], self.studio.session.device
        task = Task.of(scene, measure, self.count.value(), self.keep.isChecked(), device)
        pool = pool_for(None, self.scheduler.text().strip())
        folder = Path(self.folder.text().strip() or self.folder.placeholderText()).expanduser()

        def work(report: Report) -> Sweep:
            made = Sweep(task, cases := cases_of(scene, axes, is_paired), folder.absolute(), [])
            made.run(pool, lambda done, _: report(done / len(cases)))
            return made

        self.errand.begin(work, self._show)

    def _show(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.column.clear()
        self.column.addItems([", ".join(sweep.plotted()), *sweep.columns])
        earlier = f" Of its cases, {sweep.resumed:,} were done before." * bool(sweep.resumed)
        self.say([f"Wrote the table and the plot in {sweep.folder}.{earlier}", *sweep.warnings()])
        self._show_chart()

    def _show_chart(self) -> None:
        if self.sweep:
            columns = [self.column.currentText()] if self.column.currentIndex() > 0 else None
            theme, ratio = self.studio.preferences.theme, self.devicePixelRatioF()
            size = self.picture.size() * ratio
            drawn = self.sweep.chart(columns).picture(
                (max(200, size.width()), max(150, size.height())), theme.canvas, theme.text
            )
            (picture := toqpixmap(drawn)).setDevicePixelRatio(ratio)
            self.picture.setPixmap(picture)
            self.table.show_rows(self.sweep.shown(columns))

    def resizeEvent(self, arg__1: QResizeEvent) -> None:
        self._show_chart()
