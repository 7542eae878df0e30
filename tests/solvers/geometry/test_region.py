"""Tests of points against a region, from one thread and from several."""

import copy
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from plate_studio.solvers.geometry.curves import Arc
from plate_studio.solvers.geometry.loop import Loop
from plate_studio.solvers.geometry.region import Region

THREADS = 4
POINTS = np.random.default_rng(0).uniform(-1.2, 1.2, (2000, 2))
RADII = np.hypot(*POINTS.T)


def annulus():
    """Return a new region between the radii 0.5 and 1. Its boundary tolerance is 2e-4."""
    outline, hole = (Loop((Arc((0, 0), (radius, radius)),), (0,)) for radius in (1.0, 0.5))
    return Region(outline, (hole,))


def run_together(function):
    """Call a function on several threads at the same moment, and return their results."""
    barrier = threading.Barrier(THREADS)

    def wait_and_call(_):
        barrier.wait(60)
        return function()

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(wait_and_call, range(THREADS)))


def test_covers_points_includes_the_boundary_to_within_its_tolerance():
    radii = np.array([0, 0.4997, 0.4999, 0.5, 0.7, 1, 1.0001, 1.0003, 5])
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    points = radii[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    region = annulus()
    is_covered = region.covers_points(points)
    assert (is_covered.shape, is_covered.dtype) == ((9, 24), bool)
    assert is_covered.T.tolist() == [(abs(radii - 0.75) < 0.2502).tolist()] * len(angles)
    assert is_covered.ravel().tolist() == [region.covers(point) for point in points.reshape(-1, 2)]


def test_covers_points_takes_no_points_one_point_and_points_that_are_not_finite():
    region = annulus()
    assert region.covers_points(np.empty((0, 2))).shape == (0,)
    assert region.covers_points([1.0001, 0]).tolist() is True
    assert region.covers_points([[np.nan, 0], [0, np.inf], [0, 1]]).tolist() == [False, False, True]


def test_each_thread_keeps_a_polygon_of_its_own():
    region = annulus()
    for owner in region, region.outline:
        pairs = run_together(lambda owner=owner: (owner.polygon, owner.polygon))
        assert all(first is second for first, second in pairs)
        assert len({id(owner.polygon), *(id(first) for first, _ in pairs)}) == THREADS + 1
        assert all(first == owner.polygon for first, _ in pairs)
    assert all(run_together(lambda: shapely.is_prepared(region.polygon)))


def query(region):
    """Return the answer to every kind of question, both the region's own and Shapely's."""
    return (
        region.contains(POINTS).tolist(),
        shapely.intersects_xy(region.outline.polygon, POINTS).tolist(),
        shapely.intersects_xy(region.polygon, POINTS).tolist(),
        region.covers_points(POINTS).tolist(),
        [region.covers(point) for point in POINTS[:20]],
        region.nearest((0.1, 0.2)),
        region.inner_point(0.5, 0.4),
    )


def test_threads_that_all_ask_a_new_region_at_once_get_the_right_answers():
    expected = query(annulus())
    assert expected[0] == (abs(RADII - 0.75) < 0.25).tolist()
    assert expected[1] == (RADII < 1).tolist()
    for _ in range(15):
        region = annulus()  # GEOS builds its indexes on first use, so that is when threads collide
        assert run_together(lambda region=region: query(region)) == [expected] * THREADS


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda region: pickle.loads(pickle.dumps(region))]
)
def test_a_region_that_has_been_used_can_be_copied_pickled_and_hashed(duplicate):
    region = annulus()
    expected = query(region)
    twin = duplicate(region)
    assert twin == region == annulus()
    assert hash(twin) == hash(region) == hash(annulus())
    assert query(twin) == expected
