"""Frames a second in the real window for each wave example: left alone, and during a drag.

    python benchmarks/tank_window.py [EXAMPLE ...]

The mouse drags whatever is in the middle of the last region, or else the first source.
"""

import argparse
import os
from math import sin
from time import perf_counter

from plate_studio.app.cli.display import has_display
from plate_studio.app.editing.document import Document
from plate_studio.app.editing.items import Item
from plate_studio.app.window.kinds.waves.rules import REGIONS, SOURCES
from plate_studio.app.window.launch import application, settle_memory
from plate_studio.app.window.main_window import MainWindow
from plate_studio.solvers import example_names, load_scene
from plate_studio.solvers.formats.scene_files import find_scene_file
from plate_studio.solvers.gpu import shared_gpu
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from window import Watch, rest, wait

SECONDS = 4


def frame_rate(watch: Watch) -> float:
    paints = watch.paints
    rest(SECONDS)
    return (watch.paints - paints) / SECONDS


def dragged_rate(watch: Watch) -> float:
    canvas, editor = watch.window.workspace.canvas, watch.window.workspace.editor
    regions = getattr(editor.scene, REGIONS.key)
    at = canvas.camera.to_pixels(
        regions[-1].center if regions else Item(SOURCES).table_in(editor.scene).at
    )
    began, left = perf_counter(), Qt.MouseButton.LeftButton

    def send(kind: QEvent.Type) -> None:
        point = QPointF(at[0], at[1] + 20 * sin(3 * (perf_counter() - began)))
        event = QMouseEvent(kind, point, point, left, left, Qt.KeyboardModifier.ControlModifier)
        QApplication.sendEvent(canvas, event)

    send(QEvent.Type.MouseButtonPress)
    (timer := QTimer(interval=8)).timeout.connect(lambda: send(QEvent.Type.MouseMove))
    timer.start()
    rate = frame_rate(watch)
    timer.stop()
    canvas.cancel()
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*")
    tanks = [name for name in example_names() if load_scene(name).kind == "waves"]
    names = parser.parse_args().examples or tanks
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    _ = application()
    window = MainWindow(shared_gpu(), Document.read(find_scene_file(names[0])))
    window.show()
    watch = Watch(window)
    for name in names:
        window.workspace.files.show(Document.read(find_scene_file(name)))
        wait(lambda: window.workspace.session.frame and watch.paints > 5)
        settle_memory()
        rest(1)
        print(f"{name}: {frame_rate(watch):.0f}, dragged {dragged_rate(watch):.0f}", flush=True)
    print(f"\nOn {shared_gpu().name}")
    window.shut_down()


if __name__ == "__main__":
    main()
