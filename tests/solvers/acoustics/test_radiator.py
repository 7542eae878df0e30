"""The Rayleigh integral against the closed form for a rigid piston."""

import numpy as np
import pytest
from plate_studio.solvers.acoustics.air import AIR_DENSITY, SPEED_OF_SOUND
from plate_studio.solvers.acoustics.radiator import Radiator
from scenes import DISC, modal

REGION, RADIUS = modal(DISC).region, DISC["radius"]


@pytest.mark.parametrize("height", [0.05, -0.4])
@pytest.mark.parametrize(
    ("half_width", "taps_per_period", "within"), [(2, 10, 6e-3), (2, 40, 3e-5), (10, 3, 2e-4)]
)
def test_a_piston_is_heard_on_its_axis_as_the_closed_form(
    height, half_width, taps_per_period, within
):
    hertz = 2500
    k = 2 * np.pi * hertz / SPEED_OF_SOUND
    t, weights = np.polynomial.legendre.leggauss(200)
    r = RADIUS * (t + 1) / 2
    step = 1 / (taps_per_period * hertz)
    radiator = Radiator.over(REGION, (0, 0, height), step, half_width=half_width)
    gains = radiator.matrix(np.column_stack([r, 0 * r]), np.pi * r * RADIUS * weights).sum(axis=1)
    pressure = gains @ np.exp(-2j * np.pi * hertz * radiator.delays)

    centre, rim = np.exp(-1j * k * np.hypot(height, [0, RADIUS]))
    exact = np.sign(height) * AIR_DENSITY * (centre - rim) / (1j * k)
    assert pressure == pytest.approx(exact, rel=within)
