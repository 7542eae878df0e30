"""A change of outline or holes moves the markers that it would leave outside, and no others."""

import pytest
from plate_studio.solvers import SceneError, load_scene
from plate_studio.solvers.scene.markers import keep_markers_inside
from scenes import DISC, RECTANGLE, plate

NEAR_MIDDLE = {"at": (0.01, 0.0)}
# It is three quarters of the way across the 300 × 200 mm rectangle, and half way up.
TO_THE_RIGHT = {"at": (0.075, 0.0)}
SMALL_RECTANGLE = RECTANGLE | {"width": 0.1, "height": 0.1}


def test_a_marker_that_would_be_left_outside_keeps_its_relative_place():
    scene = plate(strikes=[NEAR_MIDDLE, TO_THE_RIGHT])
    edited, moved = keep_markers_inside(scene, {"outline": SMALL_RECTANGLE, "title": "small"})
    assert moved == [("strikes", 1)]
    assert edited.strikes[0] == scene.strikes[0]
    assert edited.strikes[1].at == pytest.approx((0.025, 0), abs=1e-6)
    assert (edited.outline.width, edited.title) == (0.1, "small")


def test_every_kind_of_marker_is_moved():
    lists = {key: [TO_THE_RIGHT] for key in ("pins", "fingers", "strikes", "probes", "pickups")}
    lists |= {"masses": [TO_THE_RIGHT | {"mass": 0.01}], "loads": [TO_THE_RIGHT]}
    scene = plate(drive=TO_THE_RIGHT, **lists)
    edited, moved = keep_markers_inside(scene, {"outline.width": 0.1})
    assert set(moved) == {(key, 0) for key in [*lists, "drive"]}
    assert edited.drive.at == edited.pins[0].at == pytest.approx((0.025, 0), abs=1e-6)


def test_a_new_hole_moves_a_laplace_probe():
    scene = load_scene({"kind": "laplace", "outline": RECTANGLE, "probes": [NEAR_MIDDLE]})
    edited, moved = keep_markers_inside(scene, {"holes[0]": DISC | {"radius": 0.03}})
    assert moved == [("probes", 0)]
    assert edited.region.covers(edited.probes[0].at)


def test_a_default_marker_stays_a_default():
    edited, moved = keep_markers_inside(plate(pins=[TO_THE_RIGHT]), {"outline.width": 0.1})
    assert moved == [("pins", 0)]
    assert "strikes" not in edited.to_data(given_only=True)


@pytest.mark.parametrize(
    "change", [{"strikes[0].at": ["10 mm", 0]}, {"strikes.0": NEAR_MIDDLE}, {"strikes": []}]
)
def test_a_marker_that_the_changes_bring_inside_is_not_moved(change):
    scene = plate(strikes=[TO_THE_RIGHT], pins=[TO_THE_RIGHT])
    edited, moved = keep_markers_inside(scene, {"outline.width": 0.1} | change)
    assert moved == [("pins", 0)]
    assert edited.strikes == scene.edited(change).strikes


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"strikes.0.at": [1, 1]}, "strikes[0].at"),
        ({"outline.width": -1}, "outline.width"),
        ({"outline.width": 0.1, "strikes.0.at": "left"}, "strikes[0].at"),
    ],
)
def test_a_bad_change_is_still_refused(changes, field):
    with pytest.raises(SceneError) as caught:
        keep_markers_inside(plate(strikes=[TO_THE_RIGHT]), changes)
    assert caught.value.field == field
