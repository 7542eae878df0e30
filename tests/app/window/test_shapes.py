"""The geometry of edits, with no window."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from plate_studio.app.editing import transforms
from plate_studio.app.editing.contour import Contour
from plate_studio.app.editing.handles import drag_handle, shape_handles
from plate_studio.app.export.recording import MAX_FRAMES
from plate_studio.app.window.model.slow_motion import FrameCache
from plate_studio.solvers import load_scene, start
from plate_studio.solvers.scene.shapes import SHAPES
from scenes import ROOT, plate

EVERY = load_scene(ROOT / "tests/data/every-key.toml")
OUTLINES = [EVERY.outline, *EVERY.holes, load_scene("glass-leaf").outline]
shapes = st.builds(
    lambda shape, turn: changed(shape, {"rotation": turn}),
    st.sampled_from(OUTLINES),
    st.integers(-180, 180),
)


def changed(shape, keys):
    scene = load_scene({"kind": "plate", "outline": shape, "strikes": [], "probes": []})
    return scene.edited({f"outline.{key}": value for key, value in keys.items()}).outline


def apart(a, b):
    """As a part of their size."""
    rings = [shapely.LinearRing(each.loop.points) for each in (a, b)]
    points = shapely.line_interpolate_point(rings[0], np.linspace(0, 1, 200), normalized=True)
    return shapely.distance(points, rings[1]).max() / np.ptp(a.loop.points, axis=0).max()


def held_length(shape):
    return sum(edge.length for edge in shape.split(False) if edge.condition != "free")


@settings(max_examples=30)
@given(shapes, st.integers(0, 50), st.floats(0.05, 0.95))
def test_a_new_vertex_changes_neither_the_curve_nor_how_it_is_held(shape, side, t):
    contour = Contour.from_shape(shape)
    new = changed(shape, transforms.set_contour(shape, contour.split(side % len(contour.sides), t)))
    is_exact = shape.shape not in ("ellipse", "star", "superellipse")
    assert apart(shape, new) < (2e-6 if is_exact else 1e-3)
    assert len(new.sides()) == len(contour.sides) + 1
    assert held_length(new) == pytest.approx(held_length(shape), rel=1e-4)


@settings(max_examples=30)
@given(shapes, st.integers(0, 7), st.floats(0.9, 1.3))
def test_a_size_handle_goes_where_it_is_dragged(shape, n, factor):
    view = np.array([[-9, -9], [9, 9]])

    def grips(of):
        return [each for each in shape_handles(of, 1e-5, view) if each.role == "resize"]

    old = grips(shape)[(n := n % len(grips(shape)))]
    to = transforms.box_center(shape) + factor * (old.at - transforms.box_center(shape))
    new = changed(shape, drag_handle(shape, old, to, shift=True, alt=False))
    assert grips(new)[n].at == pytest.approx(to, abs=1e-6)


@pytest.mark.parametrize("name", SHAPES)
def test_any_shape_becomes_any_other_in_the_same_place(name):
    for shape in OUTLINES:
        new = changed(shape, transforms.convert_shape(shape, name))
        size = np.ptp(shape.loop.points, axis=0).max()
        assert new.shape == name
        assert transforms.box_center(new) == pytest.approx(
            transforms.box_center(shape), abs=0.08 * size
        )


def test_a_full_reel_keeps_its_ends_and_stays_even(gpu):
    first = start(plate(cells=8), "cpu").field(gpu)
    frames = FrameCache(first)
    for n in range(1, 4001):
        frames.keep(replace(first, time=n / 4000))
    times = np.array([field.time for field in frames.fields])
    assert (len(times), times[0], times[-1]) == (MAX_FRAMES, 0, 1)
    assert np.diff(np.sqrt(times[20:])).max() < 3 / MAX_FRAMES
