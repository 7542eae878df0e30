"""Editing on the canvas, with the mouse."""

import tomllib

import numpy as np
import pytest
from plate_studio.solvers import load_scene
from plate_studio.solvers.formats.scene_rewriting import rewrite_scene_text
from PySide6.QtWidgets import QApplication
from scenes import DISC, RECTANGLE, plate
from studio import CTRL, RIGHT, SHIFT

HOLE = DISC | {"radius": 0.02, "center": [-0.05, 0]}


def test_a_drag_is_followed_by_the_field_and_is_one_step(opened):
    studio = opened()
    studio.click((40, 100))
    studio.drag(studio.handle("resize", (1, 0)), (120, 0), (100, 0), release=False)
    studio.settle()
    assert studio.canvas.frame.field.layout.region.size == pytest.approx([0.25, 0.2])
    studio.keys("Esc")
    assert studio.scene.outline.width == 0.3

    studio.click((40, 100))
    studio.drag(studio.handle("resize", (1, 1)), (120, 80), (100, 50))
    outline = studio.scene.outline
    assert (outline.width, outline.height, outline.center) == (0.25, 0.15, (-0.025, -0.025))
    studio.press(studio.commands.undo)
    assert studio.scene.outline.width == 0.3
    assert not studio.commands.undo.isEnabled()
    assert not studio.window.isWindowModified()
    studio.press(studio.commands.redo)
    assert studio.scene.outline == outline


def test_moving_and_turning_the_outline_carries_what_is_on_it(opened):
    studio = opened(plate(holes=[HOLE], strikes=[{"at": [0.1, 0.05]}]))
    studio.drag((40, 100), (60, 110))
    assert studio.scene.holes[0].center == pytest.approx((-0.03, 0.01))
    studio.drag(studio.handle("rotate"), (-100, 10))
    assert studio.scene.outline.rotation == 90
    assert studio.scene.outline.center == pytest.approx((0.02, 0.01))
    assert studio.scene.strikes[0].at == pytest.approx((-0.03, 0.11))
    assert studio.scene.holes[0].center == pytest.approx((0.02, -0.04))


def test_an_impossible_drag_is_marked_and_the_last_good_scene_runs_on(opened):
    studio = opened(plate(holes=[HOLE]), moving=True)
    studio.drag((-50, 0), (-50, 60), (-50, 95), steps=1)
    assert studio.scene.holes[0].center == (-0.05, 0.06)
    assert studio.workspace.notice.text().startswith(
        "Hole 1: the hole at (-50, 95) mm is not wholly"
    )
    assert studio.editor.error.outline[:, 1].max() == pytest.approx(0.115)
    studio.settle()
    time = studio.time
    studio.until(lambda: studio.time != time)
    studio.drag((-50, 60), (-50, 40))
    assert (studio.editor.error, studio.workspace.notice.text()) == (None, "")


def test_ellipses_circles_and_holes_of_each_sort(opened):
    studio = opened(plate(holes=[HOLE, HOLE | {"center": [0.12, 0.07]}], pins=[{"at": [0.14, 0]}]))
    studio.tool("Ellipse")
    studio.drag((-100, -100), (100, 60), held=SHIFT)
    assert (studio.scene.outline.shape, studio.scene.outline.radius) == ("circle", 0.1)
    assert len(studio.scene.holes) == 1  # the other lay outside
    assert "Pin 1" in studio.workspace.status.message.text()
    studio.tool("Round hole")
    studio.drag((0, -50), (15, -50))
    studio.keys("Shift+R")
    studio.drag((-20, 40), (20, 60))
    area = np.pi * (0.1**2 - 0.02**2 - 0.015**2) - 0.04 * 0.02
    assert studio.scene.region.area == pytest.approx(area, rel=1e-5)
    studio.keys("Ctrl+D")
    assert [hole.shape for hole in studio.scene.holes].count("rectangle") == 2
    studio.keys("Del")
    assert studio.scene.region.area == pytest.approx(area, rel=1e-5)


def test_the_pen_draws_lines_and_curves_whose_vertices_can_be_edited(opened):
    studio = opened()
    studio.tool("Pen")
    studio.click((-100, -80))
    studio.click((100, -80))
    studio.click((0, 0))
    studio.keys("Backspace")
    studio.drag((100, 60), (60, 100))
    studio.click((-100, 60))
    studio.click((-100, -80))
    segments = studio.scene.outline.segments
    assert [len(segment.controls) for segment in segments] == [0, 2, 2, 0]
    assert segments[1].controls[1] == (0.14, 0.02)

    area = studio.scene.region.area
    studio.double_click((-40, -80))
    assert len(studio.scene.outline.segments) == 5
    assert studio.scene.region.area == pytest.approx(area)
    studio.drag(studio.handle("vertex", (1, 0)), (-40, -50))
    assert studio.scene.region.area == pytest.approx(area - 0.2 * 0.03 / 2)
    studio.keys("Del")
    assert studio.scene.region.area == pytest.approx(area)
    studio.drag(studio.handle("control", (2, 0)), (100, 100))
    assert studio.scene.outline.segments[1].controls[1][0] == pytest.approx(0.1)  # still smooth


def test_a_pen_path_that_crosses_itself_can_be_mended(opened):
    studio = opened()
    studio.tool("Pen")
    for at in ((-100, -80), (100, -80), (-100, 80), (100, 80)):
        studio.click(at)
    studio.keys("Return")
    assert "crosses" in studio.workspace.notice.text()
    studio.keys("Backspace")
    studio.keys("Return")
    assert studio.scene.outline.points == ((-0.1, -0.08), (0.1, -0.08), (-0.1, 0.08))


def held_lengths(scene):
    lengths = {"free": 0, "supported": 0, "clamped": 0}
    for edge in scene.edges:
        lengths[edge.condition] += 1000 * edge.length
    return list(lengths.values())


def test_stretches_are_painted_either_way_round_and_stay_on_their_side(opened):
    studio = opened()
    studio.tool("Clamped edge")
    studio.drag((-100, -100), (-150, -100), (-150, -60))  # backwards, past where the sides start
    assert held_lengths(studio.scene) == pytest.approx([910, 0, 90], abs=2)
    studio.tool("Supported edge")
    studio.click((-150, -80))
    studio.click((150, 20))
    assert held_lengths(studio.scene) == pytest.approx([710, 290, 0], abs=2)
    studio.choose("Outline")
    studio.type("outline.height", "400")
    assert held_lengths(studio.scene)[1] == pytest.approx(50 + 80 + 400, abs=4)
    studio.tool("Free edge")
    studio.click((150, 20), held=SHIFT)
    assert held_lengths(studio.scene) == pytest.approx([1400, 0, 0])


def test_the_context_menu_holds_and_bends_an_edge(opened):
    studio = opened()
    studio.click((30, 100), RIGHT)
    studio.menu(studio.canvas.menu, "Clamped")
    studio.click((30, 100), RIGHT)
    studio.menu(studio.canvas.menu, "Make an arc")
    assert studio.scene.outline.edges == ("free", "free", "clamped", "free")
    assert studio.scene.region.size == pytest.approx([0.3, 0.23])


def test_markers_are_placed_dragged_and_kept_on_the_plate(opened):
    studio = opened(plate(strikes=[], probes=[], microphones=[]))
    for name, x in (("Strike", -90), ("Pin", -30), ("Probe", 30), ("Microphone", 90)):
        studio.tool(name)
        studio.click((x, 21))
    scene = studio.scene
    placed = [each[0].at for each in (scene.strikes, scene.pins, scene.probes, scene.microphones)]
    assert placed == [(-0.09, 0.02), (-0.03, 0.02), (0.03, 0.02), (0.09, 0.02, 0.3)]
    studio.drag((30, 20), (30, 120))
    studio.drag((90, 20), (190, 20))
    assert studio.scene.probes[0].at == (0.03, 0.1)
    assert studio.scene.microphones[0].at == (0.19, 0.02, 0.3)
    studio.drag((-30, 20), (-42, 52), held=CTRL)
    assert studio.scene.pins[0].at == pytest.approx((-0.042, 0.052), abs=1e-3)
    studio.keys("Left")
    assert studio.scene.pins[0].at == pytest.approx((-0.047, 0.052), abs=1e-3)


@pytest.mark.parametrize("is_raised", [False, True], ids=["flat", "3-D"])
def test_a_click_strikes_the_plate_there(opened, is_raised):
    studio = opened(plate(RECTANGLE, "supported", cells=36))
    studio.hold_at(0.005)
    if is_raised:
        studio.press(studio.commands.surface)
    studio.click((-60, 40))
    assert studio.scene.strikes[0].at == pytest.approx((-0.06, 0.04), abs=2e-3)
    studio.until(lambda: studio.session.is_current and 0 < studio.time < 0.004)
    assert not studio.session.worker.paused
    studio.hold_at(2e-4)
    assert studio.workspace.colour_bar.state.statistics.peak_at == pytest.approx(
        (-0.06, 0.04), abs=7e-3
    )


def test_a_command_in_the_middle_of_a_drag_ends_the_drag_first(opened, answers, tmp_path):
    studio = opened(plate(holes=[HOLE]))
    studio.drag((-50, 0), (-50, 30), release=False)
    answers.append(path := tmp_path / "a.toml")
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


def test_a_fault_in_a_tool_is_reported_and_does_not_end_the_process(opened, qtbot, monkeypatch):
    studio = opened()
    monkeypatch.setattr(studio.canvas.tool, "press", lambda pointer: 1 / 0)
    with qtbot.captureExceptions() as caught:
        studio.click((0, 0))
    assert [each[0] for each in caught] == [ZeroDivisionError]


@pytest.mark.thorough
def test_a_storm_of_gestures_can_be_saved_and_undone(opened):
    """Any exception in a handler fails it too."""
    studio, random = opened(first := plate(cells=12, holes=[HOLE])), np.random.default_rng(0)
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
        grips = [each.drawn_at for each in getattr(studio.canvas.tool, "handles", list)()]
        likely = [
            random.uniform(-0.13, 0.13, 2),
            random.choice(edge[:-1] + edge[1:]) / 2,
            *grips[-6:],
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
    assert load_scene(
        tomllib.loads(rewrite_scene_text("", studio.scene))
    ).region.area == pytest.approx(studio.scene.region.area)
    assert studio.scene != first
    while studio.commands.undo.isEnabled():
        studio.commands.undo.trigger()
    assert studio.scene.to_data() == first.to_data()
