"""The random media of a tank."""

import numpy as np
import pytest
from plate_studio.solvers.waves.media import sample_random_field
from tanks import box, tank


def test_a_random_medium_has_its_statistics_and_moves_with_its_shape():
    medium = {"speed": 343, "variation": 0.1, "correlation": 0.05, "seed": 5}
    regions = [
        box(4, 4, medium=medium),
        box(4, 4, 0.3, 0, 90, medium),
        box(4, 4, medium=medium | {"seed": 6}),
    ]
    x = np.arange(-200, 200) * 0.01
    field, moved, reseeded = (
        sample_random_field(region.fluid, region, x + region.center[0], x)
        for region in tank(regions=regions).regions
    )
    assert (field.mean(), field.std()) == pytest.approx((0, 1), abs=0.04)
    assert np.mean(field[:, 5:] * field[:, :-5]) == pytest.approx(np.exp(-1), abs=0.06)
    assert moved[1:, 1:] == pytest.approx(np.rot90(field[1:, 1:], -1), abs=1e-5)
    assert abs(np.mean(field * reseeded)) < 0.06
