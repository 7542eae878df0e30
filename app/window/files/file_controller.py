"""Opening and saving, so that no work is ever lost unasked."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ....solvers import SceneError, load_scene
from ...editing.document import Document
from ..common.preferences import Preferences
from ..kinds.kind import Kind
from ..model.editor import Editor
from ..viewport.notice import Notice
from .autosave import Autosave

AUTOSAVE_MS = 500
_BUTTON = QMessageBox.StandardButton


def ask(parent: QWidget, question: str, buttons: QMessageBox.StandardButton) -> Any:
    box = QMessageBox(QMessageBox.Icon.Question, "plate-studio", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = box.exec()
    box.deleteLater()
    return answer


def confirm(parent: QWidget, question: str) -> bool:
    return ask(parent, question, _BUTTON.Yes | _BUTTON.Cancel) == _BUTTON.Yes


def choose_target(parent: QWidget, title: str, usual: Path, sort: str, *others: str) -> Path | None:
    """Ask for a file to write. A name typed with no ending gets that of `usual`."""
    dialog = QFileDialog(
        parent, title, str(usual), f"{sort} (*{' *'.join(dict.fromkeys((usual.suffix, *others)))})"
    )
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(usual.suffix[1:])
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


class FileController(QObject):
    def __init__(
        self, window: QWidget, editor: Editor, preferences: Preferences, notice: Notice
    ) -> None:
        super().__init__(window)
        self._window, self._editor, self._preferences, self._notice = (
            window,
            editor,
            preferences,
            notice,
        )
        self._folder = preferences.home and preferences.home / "autosave"
        self._autosave = self._folder and Autosave.fresh(self._folder)
        self._orphan: Autosave | None = None
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self._keep)
        editor.settled.connect(lambda: self._timer.isActive() or self._timer.start())

    def usual_path(self, suffix: str) -> Path:
        """Beside the document, or else beside the last file that was used."""
        document, recent = self._editor.document, self._preferences.now.recent
        beside = document.path or Path(recent[0] if recent else "any").absolute()
        return beside.with_name(document.name + suffix)

    def may_leave(self) -> bool:
        """Whether the document can be put away, once the user has been asked about any edits."""
        self._editor.finish_input()
        if not (document := self._editor.document).is_modified:
            return True
        question = f'Save the changes to "{document.name}"?'
        answer = ask(self._window, question, _BUTTON.Save | _BUTTON.Discard | _BUTTON.Cancel)
        return self.save() if answer == _BUTTON.Save else answer == _BUTTON.Discard

    def new(self, kind: EditingRules | None = None) -> None:
        """By default of the kind that is open."""
        if self.may_leave():
            self._editor.open(Document(load_scene((kind or self._editor.rules).blank)))

    def choose(self) -> None:
        folder = str(self.usual_path("").parent)
        path, _ = QFileDialog.getOpenFileName(
            self._window, "Open a scene", folder, "Scenes (*.toml);;All (*)"
        )
        if path:
            self.open(Path(path))

    def open(self, path: Path, changes: dict[str, Any] | None = None) -> None:
        try:
            Document.read(path, changes)  # a file that will not open is not worth a question
            if self.may_leave():  # which may save this very file
                self.show(Document.read(path, changes))
        except SceneError as error:
            self._notice.say(f"{path.name} was not opened. {error}")

    def show(self, document: Document) -> None:
        self._editor.open(document)
        if document.path:
            self._preferences.add_recent(document.path)

    def reload(self) -> None:
        if path := self._editor.document.path:
            self.open(path, self._editor.document.changes)

    def save(self) -> bool:
        self._editor.finish_input()
        document = self._editor.document
        if not document.path:
            return self.save_as()
        question = f'"{document.path.name}" has been changed by another program. Replace it?'
        with suppress(OSError):  # writing will say what is wrong
            if document.has_changed_on_disk() and not confirm(self._window, question):
                return False
        return self._write(document.path)

    def save_as(self) -> bool:
        self._editor.finish_input()
        path = choose_target(self._window, "Save the scene", self.usual_path(".toml"), "Scenes")
        return bool(path and self._write(path))

    def _write(self, path: Path) -> bool:
        document = self._editor.document
        try:
            backup = document.save(path, self._preferences.now.length_unit)
        except OSError as error:
            reason = error.strerror or error
            self._notice.say(
                f"{path} was not saved: {reason}. Use Save As to put it elsewhere.", topic="save"
            )
            return False
        self._notice.withdraw("save")
        if backup:
            message = f"The file's layout could not be kept. Its old text is in {backup.name}."
            self._notice.say(message, "warning")
        self._preferences.add_recent(path.absolute())
        self._editor.noted.emit(f"Saved {path.name}.")
        self._editor.settled.emit()
        self._keep()
        return True

    def _keep(self) -> None:
        try:
            if self._autosave:
                self._autosave.keep(self._editor.document)
        except OSError as error:
            self._autosave = None
            self._notice.say(f"Autosave is off: {error.strerror}: {self._folder}.", "warning")

    def recover(self, is_scene_chosen: bool) -> None:
        """Bring back what a crash left. If another scene was asked for, only offer to."""
        with suppress(OSError):
            if not (found := self._folder and Autosave.orphan(self._folder)):
                return
            self._orphan, document = found
            if is_scene_chosen and not (
                document.path and document.path == self._editor.document.path
            ):
                message = f'Unsaved work on "{document.name}" was found.'
                choices = {"Restore": lambda: self._restore(document), "Discard": found[0].clear}
                self._notice.say(message, "", choices=choices)
            else:
                self._restore(document)

    def _restore(self, document: Document) -> None:
        if self._orphan and self.may_leave():
            if self._autosave:
                self._autosave.clear()
            self._autosave, self._orphan = self._orphan, None
            self._editor.open(document)
            self._notice.say(f'Your unsaved work on "{document.name}" is back. Undo drops it.', "")

    def close(self, keeps_work: bool) -> None:
        """With `keeps_work`, unsaved edits are left for the next start."""
        self._timer.stop()
        if keeps_work:
            self._keep()
        for each in filter(None, (self._autosave, self._orphan)):
            with suppress(OSError):
                each.release() if keeps_work or each is self._orphan else each.clear()
        self._autosave = self._orphan = None
