"""The shapes of a scene as loops: their areas, corners, sides and boundary conditions."""

import numpy as np
import pytest
from scenes import DISC, RECTANGLE, plate
from scipy.special import gamma

SIZE = {"width": 0.3, "height": 0.2}
L_POINTS = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]


def path(*segments):
    """Return the scene table of a closed path that starts at (−1, 0)."""
    return {"shape": "path", "start": [-1, 0], "segments": segments}


@pytest.mark.parametrize(
    ("outline", "area", "corners"),
    [
        (RECTANGLE | {"rotation": 30, "center": [5, 5]}, 0.06, 4),
        (RECTANGLE | {"corner_radius": 0.03}, 0.06 - (4 - np.pi) * 0.03**2, 0),
        (RECTANGLE | {"corner_radius": 0.1}, 0.02 + np.pi * 0.01, 0),
        (DISC, np.pi * 0.01, 0),
        ({"shape": "ellipse"} | SIZE, np.pi * 0.015, 0),
        ({"shape": "star", "radius": 1, "depth": 0.3, "lobes": 5}, np.pi * (1 + 0.3**2 / 2), 0),
        ({"shape": "superellipse", "power": 4} | SIZE, 0.06 * gamma(1.25) ** 2 / gamma(1.5), 0),
        ({"shape": "superellipse", "power": 1} | SIZE, 0.03, 4),
        ({"shape": "polygon", "points": L_POINTS}, 3, 6),
        ({"shape": "polygon", "points": [[0, 0], [1, 0], [1, 0], [2, 0], [0, 1], [0, 0]]}, 1, 3),
        (path({"to": [1, 0], "via": [0, 1]}), np.pi / 2, 2),
        (path({"to": [1, 0], "via": [0, 1]}, {"to": [-1, 0], "via": [0.6, -0.8]}), np.pi, 0),
        (path({"to": [0, 1], "via": [0, -1]}), 3 * np.pi / 4 + 0.5, 2),
        (path({"to": [1, 0], "controls": [[0, 2]]}), 4 / 3, 2),
        (path({"to": [1, 0], "controls": [[-1, 1], [1, 1]]}), 1.2, 2),
    ],
)
def test_shapes_have_their_exact_area_and_real_corners(outline, area, corners):
    region = plate(outline).region
    assert region.area == pytest.approx(area, rel=3e-6)
    assert len(region.corners) == corners


@pytest.mark.parametrize("direction", [1, -1])
def test_corners_know_which_are_re_entrant(direction):
    hole = {"shape": "rectangle", "width": 0.2, "height": 0.2, "center": [0.5, 0.5]}
    region = plate({"shape": "polygon", "points": L_POINTS[::direction]}, holes=[hole]).region
    inward = sorted(corner.at for corner in region.corners if corner.turn < 0)
    expected = [(0.4, 0.4), (0.4, 0.6), (0.6, 0.4), (0.6, 0.6), (1, 1)]
    assert np.array(inward) == pytest.approx(np.array(expected), abs=1e-15)


@pytest.mark.parametrize("direction", [1, -1])
def test_side_i_starts_at_point_i_in_either_direction(direction):
    points = [[0, 0], [3, 0], [0, 4]][::direction]
    scene = plate({"shape": "polygon", "points": points}, ["clamped", "free", "supported"])
    (clamped,) = (edge for edge in scene.edges if edge.condition == "clamped")
    assert sorted(clamped.points.tolist()) == sorted(points[:2])


def test_a_stretch_may_wrap_past_the_start_of_a_curve():
    scene = plate(DISC | {"stretches": [{"from": "87.5 %", "to": 0.125, "condition": "clamped"}]})
    (clamped,) = (edge for edge in scene.edges if edge.condition == "clamped")
    assert clamped.length == pytest.approx(np.pi * 0.05, rel=3e-7)
    ends = np.array([[1, -1], [1, 1]]) * 0.1 / np.sqrt(2)
    assert clamped.points[[0, -1]] == pytest.approx(ends, abs=1e-15)
