"""Placing and moving markers."""

import pytest
from scenes import plate
from studio import CTRL


def test_markers_are_placed_dragged_and_kept_on_the_plate(open_studio):
    studio = open_studio(plate(strikes=[], probes=[], microphones=[]))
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
