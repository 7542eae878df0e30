"""Jobs that are refused, and scenes that get a warning."""

from math import cos, pi, sin

import pytest
from plate_studio.solvers import SceneError, find_modes, inspect_scene, simulate, start
from plate_studio.solvers.plate.grid import setup
from scenes import DISC, RECTANGLE, plate

L_SHAPE = {
    "shape": "polygon",
    "points": [[0, 0], [0.2, 0], [0.2, 0.1], [0.1, 0.1], [0.1, 0.2], [0, 0.2]],
}
SHORT = {"from": 0.1, "to": 0.11, "condition": "clamped"}
NOTCHED = [
    [0, 0],
    [0.149, 0],
    [0.149, 0.03],
    [0.151, 0.03],
    [0.151, 0],
    [0.3, 0],
    [0.3, 0.06],
    [0, 0.06],
]
WAISTED = [[0, 0], [0.15, 0.095], [0.3, 0], [0.3, 0.2], [0.15, 0.105], [0, 0.2]]
DODECAGON = {
    "shape": "polygon",
    "edges": "supported",
    "points": [[0.1 * cos(n * pi / 6), 0.1 * sin(n * pi / 6)] for n in range(12)],
}
TAB = [[0, 0], [0.2, 0], [0.2, 0.1], [0.28, 0.1], [0.28, 0.108], [0.2, 0.108], [0.2, 0.2], [0, 0.2]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outline.width": 300, "outline.height": 200}, "300 m across.*bare number is in metres"),
        ({"run.cells": 100_000}, r"run.cells: 100000 cells would make 6.67e\+09 nodes.*4096"),
        ({"run.cells": 2000, "run.duration": 2}, r"would take 5.\d+e\+08 steps"),
        ({"run.duration": 600, "probes": [{"at": [0, 0]}] * 20}, r"about 5\d.\d GB of memory"),
    ],
)
def test_a_job_past_the_limits_is_refused_before_anything_is_built(changes, message, monkeypatch):
    monkeypatch.delattr(setup, "discretise")
    with pytest.raises(SceneError, match=message):
        simulate(plate().edited(changes))


@pytest.mark.parametrize(
    ("cells", "count", "message"),
    [(3000, 10, "GB of memory"), (24, 0, "Ask for 1 to 1000"), (8, 50, "too few for 50 modes")],
)
def test_a_search_for_modes_has_limits_too(cells, count, message):
    with pytest.raises(SceneError, match=message):
        find_modes(plate(cells=cells), count)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"plate.thickness": "20 mm"}, "too thick for thin-plate theory"),
        ({"holes": [DISC | {"radius": "1 mm"}]}, "a hole or gap at (0, 0"),
        ({"holes": [RECTANGLE | {"width": 0.1, "height": "1 mm"}]}, "a hole or gap"),
        ({"outline": {"shape": "polygon", "points": TAB}}, "a part of the plate at (2"),
        ({"outline": L_SHAPE | {"edges": "supported"}}, "re-entrant corner at (100, 100) mm"),
        ({"outline.width": 3, "outline.height": 2}, "it will sound dull"),
        ({"outline.stretches": [SHORT]}, "a clamped stretch at (-45, -100) mm"),
        ({"outline": {"shape": "polygon", "points": NOTCHED}}, "a hole or gap at (1"),
        ({"outline": {"shape": "polygon", "points": WAISTED}}, "a neck at (1"),
        ({"outline": DODECAGON}, "supported edge has a blunt corner"),
        ({"pins": [{"at": [0, 0]}], "strikes.0.at": [0, 0]}, "(0, 0) mm is held still"),
        ({"strikes": []}, "nothing strikes the plate"),
        ({"strikes.0.time": 1}, "strikes[0].time: 1 s is after the run ends"),
        ({"microphones.0.at": [0, 0, 100]}, "the sound arrives at 291.4 ms"),
        ({"microphones.0.at": [0, 0, "1 mm"]}, "less than a cell"),
    ],
)
@pytest.mark.sampled(2)
def test_a_doubtful_scene_runs_with_one_warning(changes, message):
    scene = plate(cells=48, duration=0.012).edited(changes)
    (warning,) = simulate(scene, "cpu").warnings
    assert message in warning
    assert inspect_scene(scene)["warnings"] == [warning]


def test_a_very_fine_grid_warns_of_rounding_noise_in_the_probes():
    assert "rounding" in inspect_scene(plate(cells=512))["warnings"][0]
    assert inspect_scene(plate(cells=512, probes=[]))["warnings"] == []


def test_a_decay_that_would_let_the_lowest_mode_grow_is_refused():
    steep = plate(edges="supported", plate={"decay": [[500, 10], [1000, 0.2]]})
    with pytest.raises(SceneError, match=r"plate.decay.*86.\d Hz would grow"):
        start(steep, "cpu")
    assert "would grow" in find_modes(steep, 1).warnings[0]
    assert start(steep.edited({"plate.decay.0.0": 80}), "cpu").progress == 0
