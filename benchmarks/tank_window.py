"""Frames a second in the real window for each wave example: left alone, and during a drag.

    python benchmarks/tank_window.py [EXAMPLE ...]

The mouse drags whatever is in the middle of the last region, or else the first source.
"""

import argparse
from math import sin
from time import perf_counter

import numpy as np
from plate_studio.solvers import example_names, load_scene
from plate_studio.solvers.gpu import shared_gpu
from PySide6.QtCore import QEvent, QTimer
from window import PaintMonitor, idle

# Each rate is measured over this many seconds.
SECONDS = 4


def frame_rate(monitor: PaintMonitor) -> float:
    """Return how many pictures from the GPU are painted in a second."""
    before = monitor.pictures
    idle(SECONDS)
    return (monitor.pictures - before) / SECONDS


def frame_rate_in_drag(monitor: PaintMonitor) -> float:
    """Return the frame rate while the mouse moves an item up and down."""
    canvas, scene = monitor.workspace.canvas, monitor.workspace.editor.scene
    start = canvas.camera.to_pixels(
        scene.regions[-1].center if scene.regions else scene.sources[0].at
    )
    began = perf_counter()

    def move() -> None:
        offset = np.array([0, 20 * sin(3 * (perf_counter() - began))])
        monitor.send_mouse(QEvent.Type.MouseMove, start + offset)

    monitor.send_mouse(QEvent.Type.MouseButtonPress, start)
    timer = QTimer(interval=8)
    timer.timeout.connect(move)
    timer.start()
    rate = frame_rate(monitor)
    timer.stop()
    canvas.cancel()
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*")
    tanks = [name for name in example_names() if load_scene(name).kind == "waves"]
    names = parser.parse_args().examples or tanks
    monitor = PaintMonitor(names[0])
    for name in names:
        monitor.open(name)
        idle(1)
        alone, dragged = frame_rate(monitor), frame_rate_in_drag(monitor)
        print(f"{name}: {alone:.0f}, dragged {dragged:.0f}", flush=True)
    print(f"\nOn {shared_gpu().name}")
    monitor.window.shut_down()


if __name__ == "__main__":
    main()
