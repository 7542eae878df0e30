"""The preview of an imported drawing."""

from drawings import HOLE, PLATE, read_part, svg
from plate_studio.app.render.drawing_preview import DrawingPreview


def test_the_part_is_filled_but_for_its_hole_and_a_pixel_finds_its_figure(tmp_path):
    # The 300 × 200 mm plate takes a pixel to a millimetre, within a margin of 26.
    preview = DrawingPreview(read_part(svg(tmp_path, PLATE + HOLE)), (352, 252))
    outside, on_plate, in_hole = (5, 5), (250, 180), (106, 96)
    assert [preview.figure_at(*pixel) for pixel in (outside, on_plate, in_hole)] == [None, 1, 2]
    image = preview.render()
    assert image.getpixel(in_hole) == image.getpixel(outside) != image.getpixel(on_plate)
