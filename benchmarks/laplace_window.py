"""How quickly the real window follows a change of shape, for each Laplace example.

    python benchmarks/laplace_window.py [EXAMPLE ...]

Each edit turns the outline a little further, and is timed until a frame of the new
scene has been painted, and then until its last round has.
"""

import argparse
import os
from statistics import median
from time import perf_counter

from plate_studio.app.cli.display import has_display
from plate_studio.app.editing.document import Document
from plate_studio.app.window.launch import application, settle_memory
from plate_studio.app.window.main_window import MainWindow
from plate_studio.solvers import example_names, load_scene
from plate_studio.solvers.formats.scene_files import find_scene_file
from plate_studio.solvers.gpu import shared_gpu
from window import Watch, rest, wait

EDITS = 20


def timed(watch: Watch, degrees: float) -> tuple[float, float]:
    window, began = watch.window, perf_counter()
    first, plot = (
        watch.edit({"outline.rotation": degrees}),
        window.workspace.panels.panels["Boundary error"],
    )

    def is_final() -> bool:
        found = plot.report
        return (
            found
            and found.is_final
            and found.solution.problem.scene is window.workspace.editor.scene
        )

    wait(is_final)
    return 1e3 * first, 1e3 * (perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*")
    solved = [name for name in example_names() if load_scene(name).kind == "laplace"]
    names = parser.parse_args().examples or solved
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    _ = application()
    window = MainWindow(shared_gpu(), Document.read(find_scene_file(names[0])))
    window.show()
    watch = Watch(window)
    print("| Example | First frame: median, longest, ms | Last round: median, ms |")
    for name in names:
        window.workspace.files.show(Document.read(find_scene_file(name)))
        wait(lambda: window.workspace.session.frame and watch.paints)
        settle_memory()
        times = [timed(watch, 0.02 * (n + 1)) for n in range(EDITS) if rest(0.2)]
        first, last = zip(*times, strict=True)
        print(
            f"| {name} | {median(first):.0f}, {max(first):.0f} | {median(last):.0f} |", flush=True
        )
    print(f"\nOn {shared_gpu().name}")
    window.shut_down()


if __name__ == "__main__":
    main()
