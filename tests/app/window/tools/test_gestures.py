"""What holds for every tool: gestures that are interrupted, that fail, or that are random."""

import tomllib

import numpy as np
import pytest
from plate_studio.solvers import load_scene
from plate_studio.solvers.formats.scene_rewriting import rewrite_scene_text
from PySide6.QtWidgets import QApplication
from scenes import DISC, plate

HOLE = DISC | {"radius": 0.02, "center": [-0.05, 0]}


def test_a_command_in_the_middle_of_a_drag_ends_the_drag_first(open_studio, answers, tmp_path):
    studio = open_studio(plate(holes=[HOLE]))
    studio.drag((-50, 0), (-50, 30), release=False)
    path = tmp_path / "a.toml"
    answers.append(path)
    studio.keys("Ctrl+S")
    studio.keys("Esc")
    assert load_scene(path).holes[0].center == studio.scene.holes[0].center == (-0.05, 0.03)

    studio.tool("Pen")
    studio.click((-100, -80))
    studio.drag((0, 0), (20, 20), release=False)
    studio.keys("Ctrl+Z")
    studio.hover((40, 40))
    studio.keys("Ctrl+Z")
    assert not studio.canvas.tool.has_points
    assert studio.scene.holes[0].center == (-0.05, 0.03)


def test_a_fault_in_a_tool_is_reported_and_does_not_end_the_process(
    open_studio, qtbot, monkeypatch
):
    studio = open_studio()
    monkeypatch.setattr(studio.canvas.tool, "press", lambda pointer: 1 / 0)
    with qtbot.captureExceptions() as caught:
        studio.click((0, 0))
    assert [each[0] for each in caught] == [ZeroDivisionError]


@pytest.mark.thorough
def test_random_gestures_can_be_saved_and_undone(open_studio):
    """Any exception in a handler fails it too."""
    first = plate(cells=12, holes=[HOLE])
    studio = open_studio(first)
    random = np.random.default_rng(0)
    keys = [
        *"VVVVVVREPHFSCKIBM3",
        "Shift+P",
        "Del",
        "Esc",
        "Return",
        "Ctrl+Z",
        "Ctrl+Y",
        "Ctrl+D",
        "Up",
    ]

    def somewhere():
        edge = random.choice(studio.scene.edges).points
        handles = [each.drawn_at for each in getattr(studio.canvas.tool, "handles", list)()]
        likely = [
            random.uniform(-0.13, 0.13, 2),
            random.choice(edge[:-1] + edge[1:]) / 2,
            *handles[-6:],
        ]
        return 1000 * random.choice(likely)

    for _ in range(70):
        at = somewhere()
        match random.integers(6):
            case 0 | 1:
                studio.keys(random.choice(keys))
            case 2:
                studio.click(at)
            case 3:
                studio.double_click(at)
            case _:
                studio.drag(
                    at, at + random.normal(0, 25, 2), steps=2, release=random.random() > 0.2
                )
        QApplication.processEvents()
    studio.keys("V")
    saved = load_scene(tomllib.loads(rewrite_scene_text("", studio.scene)))
    assert saved.region.area == pytest.approx(studio.scene.region.area)
    assert studio.scene != first
    while studio.commands.undo.isEnabled():
        studio.commands.undo.trigger()
    assert studio.scene.to_data() == first.to_data()
