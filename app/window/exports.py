"""Pictures, tables, sound and video, written from the window while it goes on."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ...solvers import Result, RunError, SceneError
from ...solvers.files import staged
from ...solvers.scene.units import TIME
from ..media.recording import Recording, record
from ..media.results import write_probes, write_sound, write_spectrum
from ..media.sound import Sound
from ..media.video import carries_sound
from ..render.offscreen import Framing, OffscreenCanvas
from . import filing
from .record_dialog import FORMATS, RecordDialog
from .session import Session
from .stage.canvas import Canvas
from .worker import Steps

PICTURE_SIZE = (1920, 1080)


def _writing(path: Path, write: Callable[[Path], object]) -> Steps:
    yield 0.0
    with staged(path.parent) as scratch:
        write(scratch / path.name)


class Exports(QObject):
    """What needs a whole run makes one first, if the scene has changed since the last."""

    written = Signal(Path, str)  # and what to say of it

    def __init__(
        self, window: QWidget, session: Session, canvas: Canvas, files: filing.Filing
    ) -> None:
        super().__init__(window)
        self._session, self._canvas, self._files = session, canvas, files
        self.dialog = RecordDialog(window)
        self.dialog.accepted.connect(self._record)

    def _target(self, title: str, ending: str, sort: str) -> Path | None:
        return filing.choose_target(
            self._canvas.window(), title, self._files.usual_path(ending), sort
        )

    def _write(self, path: Path, write: Callable[[Path], object]) -> None:
        self._session.work("Writing", _writing(path, write), lambda _: self.written.emit(path, ""))

    def _of_run(self, path: Path | None, write: Callable[[Result, Path], object]) -> None:
        if path:
            self._session.with_result(
                lambda result: self._write(path, lambda to: write(result, to))
            )

    def _framing(self, size: tuple[int, int]) -> Framing:
        canvas = self._canvas
        return Framing(
            size, canvas.look, canvas.camera.orbit, canvas.theme.canvas, canvas.theme.text
        )

    def picture(self) -> None:
        frame, framing, gpu = (
            self._session.frame,
            self._framing(PICTURE_SIZE),
            self._session.worker.gpu,
        )
        if frame and (path := self._target("Export the picture", ".png", "Pictures")):
            caption = f"{self._canvas.editor.document.name}   ·   {TIME.show(frame.field.time)}"
            self._write(
                path,
                lambda to: (
                    OffscreenCanvas(gpu, framing).picture(frame.field, caption).save(to, "PNG")
                ),
            )

    def traces(self) -> None:
        path = self._target("Export the probes' traces", ".csv", "Tables")
        self._of_run(path, lambda result, to: write_probes(result.traces, to))

    def spectrum(self) -> None:
        path = self._target("Export the spectrum", "-spectrum.csv", "Tables")
        self._of_run(path, lambda result, to: write_spectrum(_heard(result.traces.spectrum), to))

    def sound(self) -> None:
        path = self._target("Export the sound", ".wav", "Sounds")
        self._of_run(path, lambda result, to: write_sound(_heard(Sound.of(result.traces)), to))

    def video(self) -> None:
        if (frame := self._session.frame) and (about := self._session.about):
            self.dialog.offer(frame.slowing, about.duration)

    def _record(self) -> None:
        dialog, session = self.dialog, self._session
        if not (path := self._target("Record a video", dialog.suffix, FORMATS[dialog.suffix])):
            return
        try:
            recording = Recording(
                path, self._framing(dialog.pixels), dialog.fps.value(),
                dialog.slowing.value(), dialog.seconds.value(),
            )  # fmt: skip
        except SceneError as error:
            return session.failed.emit(RunError(str(error)))

        def film(result: Result | None) -> None:
            scene, worker = self._canvas.editor.scene, session.worker

            def steps() -> Steps:
                sound = result and Sound.of(result.traces)
                return (yield from record(recording, worker.simulation(scene), worker.gpu, sound))

            session.work("Recording", steps(), self._on_recorded)

        session.with_result(film) if carries_sound(path) else film(None)

    def _on_recorded(self, video: dict[str, Any]) -> None:
        self.written.emit(Path(video["file"]), f": {video['frames']} frames, {video['note']}")


def _heard(found: Any) -> Any:
    if found is None:
        raise RunError("There is no sound to export: the scene needs a strike and a microphone.")
    return found
