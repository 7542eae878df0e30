"""The marks that are drawn over a tank's field."""

import subprocess
import sys

import numpy as np
import pytest
from plate_studio.solvers.waves.display import make_layout
from plate_studio.solvers.waves.marks import drawn_marks
from plate_studio.solvers.waves.setup import set_up_tank
from tanks import box, disc, pulse, tank

SCENE = tank(
    regions=[
        box(0.1, 2),
        box(0.2, 0.2, medium="air"),
        disc(0.1, 0.5, 0, "water"),
        disc(0.1, 3, 0, "soft"),
    ],
    sources=[pulse(-0.3, 0, form="line"), pulse(-0.2, 0, form="array", length=0.2, elements=3)],
    probes=[(0.2, 0.1)],
    profiles=[{"at": [0.4, 0.2], "length": 0.6}],
)


def test_marks_are_cut_by_the_tank_and_by_later_regions():
    marks = drawn_marks(SCENE)
    roles = [mark.role for mark in marks]
    assert roles == ["rigid", "medium", "profile", "source", "source", "probe"]
    wall, water, profile, line, array, probe = (mark.geometry for mark in marks)
    assert wall.area == pytest.approx(0.1 * (0.8 - 0.2))
    assert water.area == pytest.approx(np.pi * 0.1**2 / 2, rel=3e-4)
    assert (profile.length, line.length) == pytest.approx((0.4, 0.8))
    assert len(array.geoms) == 3
    assert (probe.x, probe.y) == (0.2, 0.1)


def test_a_run_has_the_marks_of_its_scene():
    of_run = make_layout(set_up_tank(SCENE)).marks
    for found, expected in zip(of_run, drawn_marks(SCENE), strict=True):
        assert found.role == expected.role
        assert found.geometry.hausdorff_distance(expected.geometry) < 1e-4


@pytest.mark.thorough
def test_importing_the_marks_loads_no_solver():
    code = "import sys, plate_studio.solvers.waves.marks; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "plate_studio.solvers.waves.marks" in loaded
    assert not loaded & {"numba", "wgpu", "plate_studio.solvers.waves.grid"}
