"""Frames a second in the real window for each wave example: left alone, and during a drag.

    python benchmarks/tank_window.py [EXAMPLE ...]

The drag moves the last region, or else the first source, sixty times a second.
"""

import argparse
import os
from math import sin
from time import perf_counter

from plate_studio.app.cli.display import has_display
from plate_studio.app.window.editing.document import Document
from plate_studio.app.window.editing.items import Item
from plate_studio.app.window.launch import application, settle_memory
from plate_studio.app.window.main_window import MainWindow
from plate_studio.app.window.waves import REGIONS, SOURCES
from plate_studio.solvers import example_names, load_scene
from plate_studio.solvers.gpu import shared_gpu
from plate_studio.solvers.scene.storage import locate
from PySide6.QtCore import QTimer
from window import Watch, rest, wait

SECONDS = 4


def frame_rate(watch: Watch) -> float:
    paints = watch.paints
    rest(SECONDS)
    return (watch.paints - paints) / SECONDS


def dragged_rate(watch: Watch) -> float:
    editor = watch.window.editor
    regions = getattr(editor.scene, REGIONS.key)
    item = Item(REGIONS, len(regions) - 1) if regions else Item(SOURCES)
    editor.select(item)
    timer = QTimer(interval=16)
    timer.timeout.connect(
        lambda: editor.preview(editor.carry(item, (0.1 * sin(perf_counter()), 0)))
    )
    timer.start()
    rate = frame_rate(watch)
    timer.stop()
    editor.abandon()
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*")
    tanks = [name for name in example_names() if load_scene(name).kind == "waves"]
    names = parser.parse_args().examples or tanks
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    _ = application()
    window = MainWindow(shared_gpu(), Document.read(locate(names[0])))
    window.show()
    watch = Watch(window)
    for name in names:
        window.files.show(Document.read(locate(name)))
        wait(lambda: window.session.frame and watch.paints > 5)
        settle_memory()
        rest(1)
        print(f"{name}: {frame_rate(watch):.0f}, dragged {dragged_rate(watch):.0f}", flush=True)
    print(f"\nOn {shared_gpu().name}")
    window.shut_down()


if __name__ == "__main__":
    main()
