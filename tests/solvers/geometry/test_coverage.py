"""The coverage of grid cells, against Shapely's intersection of polygons."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from plate_studio.solvers.geometry.coverage import coverage


@given(st.lists(st.sampled_from([1, 2, 2.5, 3.3, 4.9]), min_size=3, max_size=12))
def test_coverage_is_the_exact_area_of_each_cell(radii):
    angles = np.linspace(0, 2 * np.pi, len(radii) + 1)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    points = 5 + np.array([*radii, radii[0]])[:, None] * directions
    i, j = np.meshgrid(np.arange(11), np.arange(11))
    cells = shapely.box(i, j, i + 1, j + 1)
    exact = shapely.area(shapely.intersection(shapely.Polygon(points), cells))
    assert coverage([points], (11, 11)) == pytest.approx(exact, abs=1e-9)  # it rounds to 9 places
