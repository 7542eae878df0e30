"""Drawing paths with the pen, and editing their vertices."""

import pytest


def test_the_pen_draws_lines_and_curves_whose_vertices_can_be_edited(open_studio):
    studio = open_studio()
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


def test_a_pen_path_that_crosses_itself_can_be_mended(open_studio):
    studio = open_studio()
    studio.tool("Pen")
    for at in ((-100, -80), (100, -80), (-100, 80), (100, 80)):
        studio.click(at)
    studio.keys("Return")
    assert "crosses" in studio.workspace.notice.text()
    studio.keys("Backspace")
    studio.keys("Return")
    assert studio.scene.outline.points == ((-0.1, -0.08), (0.1, -0.08), (-0.1, 0.08))
