"""Jobs that the grid refuses."""

import pytest
from plate_studio.solvers import SceneError, find_modes, simulate, start
from plate_studio.solvers.plate.grid import setup
from scenes import plate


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


def test_a_decay_that_would_let_the_lowest_mode_grow_is_refused():
    steep = plate(edges="supported", plate={"decay": [[500, 10], [1000, 0.2]]})
    with pytest.raises(SceneError, match=r"plate.decay.*86.\d Hz would grow"):
        start(steep, "cpu")
    assert "would grow" in find_modes(steep, 1).warnings[0]
    assert start(steep.edited({"plate.decay.0.0": 80}), "cpu").progress == 0
