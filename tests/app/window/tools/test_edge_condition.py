"""Giving boundary conditions to sides and stretches."""

import pytest
from studio import SHIFT


def condition_lengths(scene):
    """Return the millimetres of edge that are free, supported and clamped."""
    lengths = {"free": 0, "supported": 0, "clamped": 0}
    for edge in scene.edges:
        lengths[edge.condition] += 1000 * edge.length
    return list(lengths.values())


def test_stretches_are_painted_either_way_round_and_stay_on_their_side(open_studio):
    studio = open_studio()
    studio.tool("Clamped edge")
    studio.drag((-100, -100), (-150, -100), (-150, -60))  # backwards, past where the sides start
    assert condition_lengths(studio.scene) == pytest.approx([910, 0, 90], abs=2)
    studio.tool("Supported edge")
    studio.click((-150, -80))
    studio.click((150, 20))
    assert condition_lengths(studio.scene) == pytest.approx([710, 290, 0], abs=2)
    studio.choose("Outline")
    studio.type("outline.height", "400")
    assert condition_lengths(studio.scene)[1] == pytest.approx(50 + 80 + 400, abs=4)
    studio.tool("Free edge")
    studio.click((150, 20), held=SHIFT)
    assert condition_lengths(studio.scene) == pytest.approx([1400, 0, 0])
