"""What the dialogs of all jobs share: settings on the left, results on the right, and Start."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QHeaderView,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ....solvers import Scene, SceneError
from ....solvers.core.files import staged_folder
from ...render.style import sentence
from ..common.tasks import Errand, Report
from ..common.theme import plain_label
from ..files import file_controller as filing
from ..model.messages import as_listed, fault_text

if TYPE_CHECKING:
    from ..main_window import MainWindow

_MOST_ROWS = 2000


class Figures(QTreeWidget):
    """A table to read."""

    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.show_rows([[""]])

    def show_rows(self, rows: list[list[str]]) -> list[QTreeWidgetItem]:
        """The first has the headings."""
        self.rows, items = rows[1:], [QTreeWidgetItem(row) for row in rows[1 : _MOST_ROWS + 1]]
        self.clear()
        self.setColumnCount(len(rows[0]))
        self.setHeaderLabels(rows[0])
        self.setHeaderHidden(not any(rows[0]))
        self.addTopLevelItems(items)
        return items


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Name the setting that a refusal is about."""
    try:
        yield
    except ValueError as error:
        raise SceneError(str(error), name) from None


def choose_folder(parent: QWidget, title: str, usual: Path) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title, str(usual))
    return Path(chosen) if chosen else None


class JobDialog(QDialog):
    """A job fills `form` and `results`, and has `work`. Closing the dialog stops it."""

    verb = "Start"
    purpose = ""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.studio, self.editor, self.errand = window, window.editor, Errand(self)
        self.form, self.results, self._bar = QFormLayout(), QVBoxLayout(), QHBoxLayout()
        self.report, self._progress = QPlainTextEdit(readOnly=True), QProgressBar(maximum=200)
        self.start_button = QPushButton(self.verb, default=True)
        self.outdated = plain_label("The scene has changed since.", "muted")
        self._worked_on: Scene | None = None
        self._offers: dict[QPushButton, Callable[[], object]] = {}
        self.report.setPlaceholderText(f"Press {self.verb}. Any warnings will be here.")
        self.report.setFixedHeight(5 * self.fontMetrics().height() + 12)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._bar.addWidget(self.start_button)
        self._bar.addWidget(self._progress, 1)
        self._bar.addWidget(self.outdated)
        self._bar.addStretch()
        grid = QGridLayout(self)
        grid.addWidget(plain_label(self.purpose, "muted", True), 0, 0, 1, 2)
        grid.addLayout(self.form, 1, 0)
        grid.addLayout(self.results, 1, 1)
        grid.addWidget(self.report, 2, 0, 1, 2)
        grid.addLayout(self._bar, 3, 0, 1, 2)
        grid.setColumnMinimumWidth(0, 380)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(1, 1)
        grid.setSpacing(10)
        self.resize(1020, 620)
        self.start_button.clicked.connect(self._start_or_stop)
        self.errand.progressed.connect(self._on_progressed)
        self.errand.failed.connect(self.complain)
        self.errand.busied.connect(self.enable)
        self.editor.settled.connect(self._mark_outdated)
        self._mark_outdated()

    def work(self) -> None:
        """Read the settings and begin the errand. Raises SceneError for a bad setting."""
        raise NotImplementedError

    def offer(
        self, text: str, slot: Callable[[], object], is_ready: Callable[[], object]
    ) -> QPushButton:
        """A button for something to do with the result."""
        button = QPushButton(text, autoDefault=False)
        button.clicked.connect(lambda: self.attempt(slot))
        self._offers[button] = is_ready
        self._bar.addWidget(button)
        return button

    def enable(self) -> None:
        is_busy = self.errand.is_busy
        self.start_button.setText("Stop" if is_busy else self.verb)
        self._progress.setVisible(is_busy)
        self._progress.setMaximum(0)
        for button, is_ready in self._offers.items():
            button.setEnabled(bool(is_ready()) and not is_busy)

    def _on_progressed(self, done: float) -> None:
        self._progress.setMaximum(200)
        self._progress.setValue(round(200 * done))

    def _start_or_stop(self) -> None:
        if self.errand.is_busy:
            self.errand.stop()
            return self.say(["Stopped."])
        self.studio.finish_input()
        self.say([])
        self.note_scene()
        self.attempt(self.work)

    def note_scene(self) -> None:
        """The results are those of the scene as it is now."""
        self._worked_on = self.editor.scene
        self._mark_outdated()

    def _mark_outdated(self) -> None:
        self.outdated.setVisible(self._worked_on not in (None, self.editor.scene))

    def attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except (SceneError, OSError) as error:
            self.complain(error)

    def say(self, lines: Iterable[str]) -> None:
        self.report.setPlainText(as_listed("\n".join(lines), self.editor))

    def complain(self, error: Exception) -> None:
        self.say([sentence(str(error)) if isinstance(error, SceneError) else fault_text(error)])

    def export(self, title: str, ending: str, sort: str, write: Callable[[Path], object]) -> None:
        if path := filing.choose_target(self, title, self.studio.files.usual_path(ending), sort):
            if path.suffix.lower() != (suffix := Path("any" + ending).suffix):
                raise SceneError(f'"{path.name}" was not written. End its name in {suffix}.')
            self.write(path.parent, lambda scratch: write(scratch / path.name), path)

    def write(self, folder: Path, write: Callable[[Path], Any], told: Path) -> None:
        def work(report: Report) -> None:
            with staged_folder(folder) as scratch:
                write(scratch)
                report()

        self.errand.begin(work, lambda _: self.say([f"Wrote {told}."]))

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # as when the window is minimised
            for errand in self.findChildren(Errand):
                errand.stop()
