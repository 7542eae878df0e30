"""Pictures, tables, sound and video, written from the window while it goes on."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ....solvers import Result, RunError, Scene, SceneError
from ....solvers.core.files import staged_file
from ....solvers.core.units import TIME
from ...audio.sound import Sound
from ...export.recording import Recording, record
from ...export.results import write_probes, write_profiles, write_sound, write_spectrum, write_table
from ...export.video import SUFFIXES, carries_sound, frame_file
from ...render.offscreen import Framing, OffscreenCanvas
from ..model.session import Session
from ..model.sound_controller import NOTHING_HEARD
from ..model.worker import Steps
from ..viewport.canvas import Canvas
from . import file_controller as filing
from .record_dialog import FORMATS, RecordDialog

PICTURE_SIZE = (1920, 1080)


class Exports(QObject):
    """What needs a whole run makes one first, if the scene has changed since the last."""

    written = Signal(Path, str)  # and what to say of it

    def __init__(
        self, window: QWidget, session: Session, canvas: Canvas, files: filing.FileController
    ) -> None:
        super().__init__(window)
        self._session, self._canvas, self._files = session, canvas, files
        self.dialog = RecordDialog(window)
        self.dialog.accepted.connect(self._record)

    def _target(self, title: str, ending: str, sort: str, *others: str) -> Path | None:
        """A file with the ending that suits it, or one of the `others`."""
        usual = self._files.usual_path(ending)
        path = filing.choose_target(self._canvas.window(), title, usual, sort, *others)
        if path and path.suffix.lower() not in (usual.suffix, *others):
            refusal = f'"{path.name}" was not written. End its name in {usual.suffix}.'
            return self._session.failed.emit(RunError(refusal))
        return path

    def _write(
        self, path: Path | None, write: Callable[[Any, Path], object], needs_run: bool = True
    ) -> None:
        """`write` is given the run's result, if it needs one, and where to write."""
        if not path:
            return

        def steps(scene: Scene, result: Result | None) -> Steps:
            yield 1.0
            with staged_file(path) as scratch:
                write(result, scratch)

        self._session.export("Exporting", steps, lambda _: self.written.emit(path, ""), needs_run)

    def file(
        self, title: str, ending: str, sort: str, write: Callable[[Path], object], *others: str
    ) -> None:
        """Of something that needs no run."""
        self._write(
            self._target(title, ending, sort, *others), lambda _, to: write(to), needs_run=False
        )

    def _framing(self, size: tuple[int, int]) -> Framing:
        canvas = self._canvas
        return Framing(
            size, canvas.look, canvas.camera.orbit, canvas.theme.canvas, canvas.theme.text
        )

    def picture(self) -> None:
        frame, gpu = self._session.frame, self._session.worker.gpu
        if frame:
            framing = self._framing(PICTURE_SIZE)
            editor = self._canvas.editor
            moment = f"   ·   {TIME.show(frame.field.time)}" * (not editor.rules.is_steady)
            caption = editor.document.name + moment

            def write(_: object, to: Path) -> None:
                OffscreenCanvas(gpu, framing).picture(frame.field, caption).save(to)

            path = self._target("Export the picture", ".png", "Pictures", ".jpg", ".jpeg")
            self._write(path, write, needs_run=False)

    def traces(self) -> None:
        path = self._target("Export the probes' traces", ".csv", "Tables")
        self._write(path, lambda result, to: write_probes(result.traces, to))

    def spectrum(self) -> None:
        path = self._target("Export the spectrum", "-spectrum.csv", "Tables")
        self._write(path, lambda result, to: write_spectrum(_heard(result.traces.spectrum), to))

    def profiles(self) -> None:
        path = self._target("Export the profiles at the run's end", "-profiles.csv", "Tables")
        self._write(path, lambda result, to: write_profiles(result.profiles, to))

    def tables(self) -> None:
        """One file for each, named after the one that is chosen."""

        def beside(file: Path, name: str) -> Path:
            return file.with_stem(f"{file.stem}-{name}")

        def write(result: Result, to: Path) -> None:
            for name, table in result.tables().items():
                write_table(table, to if name == "probes" else beside(to, name))

        path = self._target(
            "Export the probes, with the other tables beside them", ".csv", "Tables"
        )
        others = self._canvas.editor.rules.other_tables
        if path and self._may_replace([beside(path, name) for name in others]):
            self._write(path, write)

    def _may_replace(self, files: list[Path]) -> bool:
        """The file dialog has asked only about the name that was chosen."""
        taken = ", ".join(file.name for file in files if file.exists())
        return not taken or filing.confirm(self._canvas.window(), f"Replace {taken}?")

    def sound(self) -> None:
        path = self._target("Export the sound", ".wav", "Sounds")
        self._write(path, lambda result, to: write_sound(_heard(Sound.of(result.traces)), to))

    def video(self) -> None:
        if (frame := self._session.frame) and (about := self._session.about):
            self.dialog.offer(frame.slowing, about.duration)

    def _record(self) -> None:
        dialog, session = self.dialog, self._session
        path = self._target("Record a video", dialog.suffix, FORMATS[dialog.suffix], *SUFFIXES)
        if not path or not self._may_replace_frames(path):
            return
        try:
            recording = Recording(
                path, self._framing(dialog.pixels), dialog.fps.value(),
                dialog.slowing.value(), dialog.seconds.value(),
            )  # fmt: skip
        except SceneError as error:
            return session.failed.emit(RunError(str(error)))

        worker = session.worker

        def steps(scene: Scene, result: Result | None) -> Steps:
            sound = result and Sound.of(result.traces)
            simulation = yield from worker.set_up(scene)
            return (yield from record(recording, simulation, worker.gpu, sound))

        session.export("Recording", steps, self._on_recorded, needs_run=carries_sound(path))

    def _may_replace_frames(self, path: Path) -> bool:
        """The file dialog has asked only about the name itself, which frames never take."""
        if path.suffix.lower() != ".png" or not (first := frame_file(path, 0)).exists():
            return True
        return filing.confirm(
            self._canvas.window(), f"Replace {first.name} and the frames after it?"
        )

    def _on_recorded(self, video: dict[str, Any]) -> None:
        self.written.emit(Path(video["file"]), f": {video['frames']} frames, {video['note']}")


def _heard(found: Any) -> Any:
    if found is None:
        raise RunError(NOTHING_HEARD)
    return found
