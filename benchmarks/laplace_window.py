"""How quickly the real window follows a change of shape, for each Laplace example.

    python benchmarks/laplace_window.py [EXAMPLE ...]

Each edit turns the outline a little further. It is timed until a frame of the new scene has been
painted, and then until its last round has been plotted.
"""

import argparse
from statistics import median
from time import perf_counter

from plate_studio.solvers import example_names, load_scene
from plate_studio.solvers.gpu import shared_gpu
from window import PaintMonitor, idle, wait

# The number of edits that are timed for each example.
EDITS = 20


def time_edit(monitor: PaintMonitor, degrees: float) -> tuple[float, float]:
    """Turn the outline, and return the milliseconds to its first frame and to its last round."""
    idle(0.2)
    began = perf_counter()
    first = monitor.edit({"outline.rotation": degrees})
    plot, scene = monitor.workspace.panels.panels["Boundary error"], monitor.workspace.editor.scene
    wait(
        lambda: plot.report and plot.report.is_final and plot.report.solution.problem.scene is scene
    )
    return 1e3 * first, 1e3 * (perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*")
    problems = [name for name in example_names() if load_scene(name).kind == "laplace"]
    names = parser.parse_args().examples or problems
    monitor = PaintMonitor(names[0])
    print("| Example | First frame: median, longest, ms | Last round: median, ms |")
    for name in names:
        monitor.open(name)
        first, last = zip(*(time_edit(monitor, 0.02 * (n + 1)) for n in range(EDITS)), strict=True)
        print(
            f"| {name} | {median(first):.0f}, {max(first):.0f} | {median(last):.0f} |", flush=True
        )
    print(f"\nOn {shared_gpu().name}")
    monitor.window.shut_down()


if __name__ == "__main__":
    main()
