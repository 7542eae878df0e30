"""Starting Qt, and the window in it."""

import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from ...solvers import Result, RunError
from ...solvers.files import staged
from ...solvers.gpu.device import shared_gpu
from .document import Document


def _report_failed_start(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:  # Qt would abort on return
        print(
            "Error: Qt cannot open the display. `plate-studio doctor` has the remedy; "
            "`plate-studio run SCENE -o out` needs no display.",
            file=sys.stderr,
            flush=True,
        )
        os._exit(1)


def application() -> QApplication:
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    qInstallMessageHandler(_report_failed_start)
    app = QApplication(["plate-studio"])
    # The offscreen platform warns of every window-manager call that it lacks.
    if app.platformName() != "offscreen":
        qInstallMessageHandler(None)
    return app


def launch(document: Document, device: str, once: bool, screenshot: Path | None) -> Result | None:
    """Show the window until it is closed; with `once`, only until the scene has run, in silence."""
    app, gpu = application(), shared_gpu()
    from .main_window import MainWindow

    window = MainWindow(gpu, device, plays=not once)
    signal.signal(signal.SIGINT, lambda *_: app.exit(1))
    failures: list[Exception] = []
    window.show()
    window.open_document(document)
    if once:
        window.failed.connect(failures.append)
        window.failed.connect(lambda: app.exit(0))
        window.ran.connect(lambda: app.exit(0))
        window.run()
    try:
        if app.exec() == 1 and not failures:
            raise KeyboardInterrupt
        if failures:
            raise failures[0]
        if screenshot and window.result:
            with staged(screenshot.parent) as scratch:
                if not window.picture().save(str(scratch / screenshot.name)):
                    raise RunError(f"Cannot write {screenshot}.")
    finally:
        window.close()
    return window.result
