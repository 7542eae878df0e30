"""Line charts."""

import subprocess
import sys

import numpy as np
import pytest
from plate_studio.app.render.chart import Chart
from scipy import ndimage

FIRST_COLOUR = (0x1F, 0x77, 0xD0)


def marker_centres(chart):
    """Return the pixel (x, y) of each marker of the first line, from left to right."""
    is_line = (np.asarray(chart.render((900, 600))) == FIRST_COLOUR).all(axis=2)
    is_marker = ndimage.binary_erosion(is_line, np.ones((4, 4)))
    labels, count = ndimage.label(is_marker)
    centres = ndimage.center_of_mass(is_marker, labels, range(1, count + 1))
    return np.array(sorted((x, y) for y, x in centres))


@pytest.mark.parametrize(
    ("x", "categories", "is_logarithmic"),
    [([2, 4, 6], [], False), ([0.1, 1, 10], [], True), ([0, 1, 2], ["a", "b", "c"], False)],
)
def test_points_are_placed_in_proportion(x, categories, is_logarithmic):
    line = np.column_stack([x, [10, 40, 20]])
    centres = marker_centres(Chart("x", "y", {"": line}, categories, is_logarithmic))
    (dx1, dy1), (dx2, dy2) = np.diff(centres, axis=0)
    assert dx1 == pytest.approx(dx2, abs=2)
    assert dy1 < -400
    assert dy2 == pytest.approx(-2 / 3 * dy1, abs=2)


@pytest.mark.parametrize("size", [(900, 600), (120, 80)])
@pytest.mark.parametrize("y", [[np.nan, np.nan], [0, 0], [5, 5 + 1e-12], [1, np.inf]])
def test_awkward_values_and_labels_are_drawn_without_a_warning(size, y):
    label = "_$\\frac{$ 板\n" + "long " * 50
    image = Chart(label, label, {label: np.column_stack([[1, 2], y])}, []).render(size, "#102030")
    assert (image.mode, image.size) == ("RGB", size)
    assert image.getpixel((size[0] - 1, size[1] - 1)) == (16, 32, 48)


def test_matplotlib_is_not_imported_until_a_chart_is_drawn():
    code = (
        "import sys, plate_studio.app.render.chart, plate_studio.app.export.results;"
        "plate_studio.app.render.labels.load_font(12); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "plate_studio.app.render.chart" in loaded
    assert "matplotlib" not in loaded
