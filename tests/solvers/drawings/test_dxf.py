"""DXF files as CAD programs really write them."""

from codecs import BOM_UTF8
from math import pi

import pytest
from drawings import (
    DXF_CENTIMETRES,
    DXF_INCHES,
    DXF_METRES,
    DXF_UNITLESS,
    dimensions,
    dxf,
    facts,
    loose_plate,
    read_part,
)
from plate_studio.solvers import SceneError

BOX = [(0, 0), (300, 0), (300, 200), (0, 200)]
# The dimensions of `loose_plate`.
LOOSE_PLATE = 300, 200, 300 * 200 - 2 * 20**2 * (1 - pi / 4) - pi * 25**2, 1


def exactly(expected):
    """Lines and circular arcs are read with no error but rounding."""
    return pytest.approx(expected, rel=1e-12)


def draw_box(space):
    space.add_lwpolyline(BOX, close=True)


def test_loose_segments_are_joined_and_their_gaps_reported(tmp_path):
    summary = facts(dxf(tmp_path, loose_plate))
    assert dimensions(summary) == pytest.approx(LOOSE_PLATE, rel=1e-3)
    assert summary["gaps_joined"] == 22
    # The widest gap's middle is at 159.65 mm, which may round either way.
    assert "700 μm at (159.7, 0) mm" in summary["warnings"][0].replace("159.6", "159.7")


def test_arcs_stay_arcs_and_circles_stay_circles(tmp_path):
    part = read_part(dxf(tmp_path, loose_plate))
    assert sum("via" in segment for segment in part.outline.to_shape_table()["segments"]) == 2
    (hole,) = part.holes
    assert hole.to_shape_table() == {"shape": "circle", "radius": 0.025, "center": [0.1, 0.1]}


def test_an_end_too_far_from_any_other_is_located_and_the_hole_is_not_the_plate(tmp_path):
    file = dxf(tmp_path, lambda space: loose_plate(space, widest_gap=6))
    with pytest.raises(SceneError, match=r"no closed outline.*\((154|160), 0\) mm is 6 mm from"):
        facts(file)
    assert dimensions(facts(file, gap="7 mm")) == pytest.approx(LOOSE_PLATE, rel=1e-3)
    assert dimensions(facts(file, part=1)) == exactly((50, 50, pi * 25**2, 0))


@pytest.mark.parametrize(
    ("units", "options", "width", "warning"),
    [
        (DXF_UNITLESS, {}, 300, "names no unit"),
        (DXF_INCHES, {}, 7620, None),
        (DXF_CENTIMETRES, {}, 3000, None),
        (DXF_METRES, {}, 300_000, "Is it really 300 m × 200 m? "),
        (DXF_METRES, {"unit": "mm"}, 300, None),
        (DXF_METRES, {"height": "10 in"}, 381, None),
    ],
)
def test_the_unit_comes_from_the_header_or_the_options(tmp_path, units, options, width, warning):
    summary = facts(dxf(tmp_path, draw_box, units), **options)
    assert dimensions(summary)[0] == exactly(width)
    if warning:
        assert warning in summary["warnings"][0]
    else:
        assert summary["warnings"] == []


def test_an_absurd_size_is_refused_with_the_likely_unit(tmp_path):
    with pytest.raises(SceneError, match="300 mm × 200 mm in mm"):
        read_part(dxf(tmp_path, draw_box, DXF_METRES)).require_outline()


@pytest.mark.parametrize("version", ["R12", "R2010"])
@pytest.mark.filterwarnings("ignore")
def test_two_bulged_vertices_are_a_circle(tmp_path, version):
    def draw(space):
        add_polyline = space.add_polyline2d if version == "R12" else space.add_lwpolyline
        add_polyline([(0, 0, 1), (100, 0, 1)], format="xyb", close=True)

    summary = facts(dxf(tmp_path, draw, version=version))
    assert dimensions(summary) == exactly((100, 100, pi * 50**2, 0))


def test_mirrored_arcs_and_blocks_land_where_they_are_seen(tmp_path):
    def draw(space):
        space.add_lwpolyline([(300, 200), (0, 200), (0, 0), (300, 0)])
        space.add_arc((-300, 100), 100, 90, 270, dxfattribs={"extrusion": (0, 0, -1)})
        space.doc.blocks.new("hole").add_circle((10, 0), 10)
        space.add_blockref("hole", (-50, 50), {"extrusion": (0, 0, -1)})
        space.add_blockref("hole", (150, 100), {"xscale": -2, "rotation": 30})

    file = dxf(tmp_path, draw)
    area = 300 * 200 + pi * (100**2 / 2 - 10 * 10 - 20 * 10)
    assert dimensions(facts(file)) == pytest.approx((400, 200, area, 2), rel=1e-5)
    assert read_part(file).holes[1].to_shape_table()["center"] == [0.04, 0.05]


def test_a_null_extrusion_is_taken_as_upwards(tmp_path):
    file = dxf(tmp_path, lambda space: space.add_circle((0, 0), 50, {"extrusion": (0, 0, 7)}))
    text = file.read_text()
    assert "230\n7.0" in text
    file.write_text(text.replace("230\n7.0", "230\n0.0"))
    assert dimensions(facts(file)) == exactly((100, 100, pi * 50**2, 0))


@pytest.mark.parametrize(
    ("corners", "warning"),
    [
        ([(x, 0, y) for x, y in BOX], "its own plane"),
        ([(x, 0.6 * y, 0.8 * y) for x, y in BOX], "its own plane"),
        ([(x, y, z) for (x, y), z in zip(BOX, (0, 2, 0, 1), strict=True)], "not flat"),
    ],
    ids=["upright", "tilted", "warped"],
)
def test_a_drawing_that_is_not_level_is_projected(tmp_path, corners, warning):
    summary = facts(dxf(tmp_path, lambda space: space.add_polyline3d(corners, close=True)))
    assert dimensions(summary) == exactly((300, 200, 60_000, 0))
    assert warning in summary["warnings"][0]


def test_notes_duplicates_and_centre_lines_are_left_out(tmp_path):
    def draw(space):
        corners = [(0, 0), (150, 0), (300, 0), (300, 200), (150, 200), (0, 200), (0, 0)]
        for n in [*range(6), 2]:
            space.add_line(corners[n], corners[n + 1])
        space.add_line((150, 0), (150, 200))
        space.add_line((300, 0), (340, -40))
        space.add_text("top")
        space.add_circle((50, 50), 10, {"layer": "Engraving"})
        space.add_ellipse((220, 100), (30, 0), 0.5)

    file = dxf(tmp_path, draw)
    summary = facts(file)
    assert dimensions(summary) == pytest.approx((300, 200, 60_000 - pi * 30 * 15, 1), rel=1e-5)
    for words in ("Engraving", "1 of text", "divide"):
        assert words in " ".join(summary["warnings"])
    assert facts(file, layers=["0", "ENGRAVING"])["holes"] == 2


@pytest.mark.parametrize("is_closed", [False, True])
def test_a_half_is_mirrored(tmp_path, is_closed):
    def draw(space):
        space.add_lwpolyline([(0, 0), (100, 0), (80, 300), (0, 300)], close=is_closed)
        space.add_arc((0, 200), 30, -90, 90)
        space.add_circle((0, 100), 20)
        space.add_circle((50, 50), 10)

    area = 180 * 300 - pi * (30**2 + 20**2 + 2 * 10**2)
    assert dimensions(facts(dxf(tmp_path, draw), mirror=True)) == exactly((200, 300, area, 4))


@pytest.mark.parametrize(
    "resave",
    [lambda data: BOM_UTF8 + data, lambda data: data.replace(b"\n", b"\r\n")],
    ids=["byte-order mark", "CRLF"],
)
def test_a_file_that_a_text_editor_has_saved_is_the_same(tmp_path, resave):
    original = dxf(tmp_path, draw_box)
    resaved = tmp_path / "RESAVED.DXF"
    resaved.write_bytes(resave(original.read_bytes()))
    assert facts(resaved) == facts(original)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:9000], "save it again"),
        (lambda data: b"AC1027\0\0", "DWG"),
        (lambda data: b"", "save it again"),
    ],
    ids=["cut short", "DWG", "empty"],
)
def test_a_refusal_says_why_and_what_to_do(tmp_path, damage, message):
    file = dxf(tmp_path, draw_box)
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(SceneError, match=message):
        facts(file)


def test_blocks_that_expand_past_the_limit_are_refused(tmp_path):
    def draw(space):
        for level in range(13):
            block = space.doc.blocks.new(f"level{level}")
            for _ in range(5):
                block.add_blockref(f"level{level + 1}", (0, 0))
        space.add_blockref("level0", (0, 0))

    with pytest.raises(SceneError, match="200,000"):
        facts(dxf(tmp_path, draw))


def test_a_block_that_holds_itself_is_refused(tmp_path):
    def draw(space):
        space.doc.blocks.new("cycle").add_blockref("cycle", (0, 0))
        space.add_blockref("cycle", (0, 0))

    with pytest.raises(SceneError, match="hold themselves"):
        facts(dxf(tmp_path, draw))


def test_lines_that_overshoot_or_fall_short_stay_straight(tmp_path):
    def draw(space):
        space.add_line((-0.3, 0), (300.3, 0))
        space.add_line((300, -0.2), (300, 200.4))
        space.add_line((299.6, 200), (0, 200))
        space.add_line((0, 200.1), (0, 0.3))

    assert dimensions(facts(dxf(tmp_path, draw))) == exactly((300, 200, 60_000, 0))


def test_an_arc_that_ends_where_it_starts_is_questioned(tmp_path):
    def draw(space):
        draw_box(space)
        space.add_arc((100, 100), 25, 30, 30)

    assert "taken as a circle" in facts(dxf(tmp_path, draw))["warnings"][0]
