"""How quickly the real window answers, on the default example.

    python benchmarks/window.py

It uses the display if there is one. An edit is timed until a frame of the new scene has been
painted. A stall is the longest wait of a 1 ms timer on the GUI thread.
"""

import argparse
import gc
import os
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median
from time import perf_counter

import wgpu
from plate_studio.app.cli.display import has_display
from plate_studio.app.editing.document import Document
from plate_studio.app.window.launch import application, settle_memory
from plate_studio.app.window.main_window import MainWindow
from plate_studio.solvers.formats.scene_files import find_scene_file
from plate_studio.solvers.gpu import shared_gpu
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

EDITS: dict[str, Callable[[int], dict]] = {
    "thickness": lambda n: {"plate.thickness": 1e-3 + 1e-5 * (n % 40 + 1)},
    "width": lambda n: {"outline.width": 0.36 + 1e-3 * (n % 40 + 1)},
    "strike": lambda n: {"strikes.0.at": (0.1 - 1e-3 * (n % 40 + 1), 0.045)},
}
CUT_CELLS = {"width, with free edges": lambda n: EDITS["width"](n) | {"outline.edges": "free"}}


class Watch(QObject):
    """Notes when each picture that wgpu has drawn is painted, and of which scene's frame."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self.window, self.paints, self.is_fresh = window, 0, False
        self._drawn_fresh, self._image = False, None
        window.workspace.canvas.field_updated.connect(self._on_drawn)
        window.workspace.canvas.installEventFilter(self)

    def _on_drawn(self) -> None:
        self._drawn_fresh = self.session.is_current

    def edit(self, changes: dict) -> float:
        began, self.is_fresh, self._drawn_fresh = perf_counter(), False, False
        self.editor.edit("Edit", changes)
        wait(lambda: self.is_fresh)
        return perf_counter() - began

    def eventFilter(self, canvas: QObject, event: QEvent) -> bool:
        image = self.canvas._last_image
        if event.type() == QEvent.Type.Paint and image is not self._image:
            self._image, self.paints, self.is_fresh = image, self.paints + 1, self._drawn_fresh
        return False


def wait(is_done: Callable[[], object]) -> float:
    """Run the event loop until something is so, and return its longest stall."""
    loop, ticks = QEventLoop(), [perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: (ticks.append(perf_counter()), is_done() and loop.quit()))
    timer.start()
    loop.exec()
    timer.timeout.disconnect()
    return max(later - earlier for earlier, later in pairwise(ticks))


def rest(seconds: float) -> float:
    end = perf_counter() + seconds
    return wait(lambda: perf_counter() > end)


def memory() -> str:
    gc.collect()
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    held = wgpu.diagnostics.object_counts.get_dict()["total"]
    on_gpu = f"{held['resource_mem'] / 2**20:.1f} MB in {held['count']} GPU objects"
    return f"{resident / 2**20:.0f} MB resident; {on_gpu}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=[1280, 720])
    parser.add_argument("--edits", type=int, default=500)
    options = parser.parse_args()
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    _ = application()
    window = MainWindow(shared_gpu(), Document.read(find_scene_file("steel-plate")))
    window.resize(*options.size)
    window.show()
    watch, session = Watch(window), window.workspace.session
    wait(lambda: watch.paints > 5 and session.frame)
    settle_memory()

    for view in ("flat", "3-D"):
        window.workspace.canvas.set_surface_view(view == "3-D")
        rest(1)
        paints, stall = watch.paints, rest(4)
        print(
            f"{view}: {(watch.paints - paints) / 4:.0f} frames a second, stall {1e3 * stall:.0f} ms"
        )
        stalls = []
        for _ in range(3):
            session.run()
            stalls.append(f"{1e3 * max(wait(lambda: not session.jobs), rest(0.5)):.0f}")
        print(f"{view}: longest stall in each of three runs, {', '.join(stalls)} ms")
    window.workspace.canvas.set_surface_view(False)

    for name, changes in (EDITS | CUT_CELLS).items():
        times = [1e3 * watch.edit(changes(n)) for n in range(30) if rest(0.15)]
        print(f"Edit of {name}: median {median(times):.0f} ms, longest {max(times):.0f} ms")

    window.workspace.files.show(Document.read(find_scene_file("steel-plate")))
    for n in range(options.edits + 1):
        watch.edit(list(EDITS.values())[n % 3](n // 3))
        if n % 100 == 0:
            print(f"After {n} edits: {memory()}", flush=True)
    print(f"\nOn {shared_gpu().name}, stepping on the {session.info and session.info.device}")
    window.shut_down()


if __name__ == "__main__":
    main()
