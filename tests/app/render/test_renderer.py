import numpy as np
import pytest
import shapely
from plate_studio.app.render.picture import picture
from plate_studio.app.render.renderer import FORMAT, FieldRenderer
from plate_studio.app.render.style import Camera, bar_ticks, round_limit, signed_colours
from plate_studio.solvers import start
from rendercanvas.offscreen import RenderCanvas
from scenes import DISC, plate
from scipy import ndimage

SIZE = (301, 203)


def moving_plate(device):
    hole = DISC | {"radius": 0.03, "center": [-0.05, 0.02]}
    simulation = start(plate(edges={"left": "clamped"}, cells=36, holes=[hole]), device)
    while simulation.time < 0.002:
        simulation.advance(until=0.002)
    return simulation


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_the_picture_is_the_field_and_only_its_peak_is_read_back(device, gpu, monkeypatch):
    simulation = moving_plate(device)
    snapshot, renderer, canvas = simulation.snapshot(), FieldRenderer(gpu), RenderCanvas(size=SIZE)
    context = canvas.get_wgpu_context()
    context.configure(device=gpu.device, format=FORMAT)
    camera = Camera.fitting(snapshot.layout.region, SIZE, 10)

    sizes, read = [], gpu.queue.read_buffer
    monkeypatch.setattr(gpu.queue, "read_buffer", lambda *a: sizes.append(a[2]) or read(*a))
    peak = renderer.take(simulation.field(gpu))
    assert sizes == [4]
    assert peak == abs(simulation.stepper.read()[0]).max()
    canvas.request_draw(
        lambda: renderer.draw(context.get_current_texture(), camera, peak, "#102030")
    )
    image = np.asarray(canvas.draw())[..., :3].astype(int)

    points = camera.to_scene(np.stack(np.meshgrid(*map(np.arange, SIZE)), axis=2) + 0.5)
    polygon, rim = snapshot.layout.region.polygon, 4.5 / camera.scale
    inside = shapely.contains_xy(polygon.buffer(-rim), points[..., 0], points[..., 1])
    outside = ~shapely.contains_xy(polygon.buffer(rim), points[..., 0], points[..., 1])
    i, j = ((points[inside] - snapshot.layout.origin) / snapshot.layout.spacing).T
    values = ndimage.map_coordinates(snapshot.values, [j, i]) / peak
    expected = 255 * signed_colours()[np.clip(128 + 128 * values, 0, 255).astype(int), :3]
    assert abs(image[inside] - expected).max() < 6
    assert (image[outside] == (16, 32, 48)).all()


def test_the_still_has_the_fields_colour_in_the_right_place():
    snapshot = moving_plate("cpu").snapshot()
    x, _ = np.meshgrid(snapshot.x, snapshot.y)
    snapshot.values[:] = x
    image = np.asarray(picture(snapshot)).astype(int)
    (red, _, blue), (right_red, _, right_blue) = image[500, 120], image[500, 780]
    assert blue > red + 50
    assert right_red > right_blue + 50
    assert (image[265, 318] == 255).all()  # the hole


def test_colour_bars_end_on_round_numbers_in_a_fitting_unit():
    assert [round_limit(value) for value in (0.9, 1.2e-5, 31)] == pytest.approx([1, 1.5e-5, 40])
    ticks, unit = bar_ticks(1.5e-5, "m")
    assert ([text for _, text in ticks], unit) == (["−15", "−7.5", "0", "7.5", "15"], "µm")
