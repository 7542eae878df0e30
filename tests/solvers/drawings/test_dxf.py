"""DXF files as CAD programs really write them."""

from math import pi

import pytest
from drawings import BOX, dxf, facts, loose_plate, measures
from plate_studio.solvers import SceneError
from plate_studio.solvers.drawings.part import Part
from plate_studio.solvers.scene.imported_shapes import Choices
from pytest import approx

ROUNDED = 300 * 200 - 2 * 400 * (1 - pi / 4) - pi * 25**2


def box(space):
    space.add_lwpolyline(BOX, close=True)


def test_loose_pieces_are_joined_and_their_gaps_reported(tmp_path):
    found = facts(file := dxf(tmp_path, loose_plate))
    assert measures(found) == approx((300, 200, ROUNDED, 1), rel=1e-3)
    assert found["gaps_joined"] == 22
    assert "700 μm at (159.7, 0) mm" in found["warnings"][0].replace("159.6", "159.7")
    tables = Part(Choices.of({"path": file})).tables()
    assert sum("via" in each for each in tables["outline"]["segments"]) == 2
    assert tables["holes"] == [{"shape": "circle", "radius": 0.025, "center": [0.1, 0.1]}]


def test_an_end_too_far_from_any_other_is_pointed_at_and_the_hole_is_not_the_plate(tmp_path):
    file = dxf(tmp_path, lambda space: loose_plate(space, widest=6))
    with pytest.raises(SceneError, match=r"no closed outline.*\((154|160), 0\) mm is 6 mm from"):
        facts(file)
    assert measures(facts(file, gap="7 mm")) == approx((300, 200, ROUNDED, 1), rel=1e-3)
    assert measures(facts(file, part=1))[0] == approx(50)


@pytest.mark.parametrize(
    ("units", "choices", "width", "words"),
    [
        (0, {}, 300, "names no unit"),
        (1, {}, 7620, None),
        (5, {}, 3000, None),
        (6, {}, 300_000, "Is it really 300 m × 200 m? "),
        (6, {"unit": "mm"}, 300, None),
        (6, {"height": "10 in"}, 381, None),
    ],
)
def test_units(tmp_path, units, choices, width, words):
    found = facts(dxf(tmp_path, box, units), **choices)
    assert measures(found)[0] == approx(width)
    assert words in found["warnings"][0] if words else not found["warnings"]


def test_an_absurd_size_is_not_imported_unasked(tmp_path):
    with pytest.raises(SceneError, match="300 mm × 200 mm in mm"):
        Part(Choices.of({"path": dxf(tmp_path, box, 6)})).tables()


@pytest.mark.parametrize("version", ["R12", "R2010"])
@pytest.mark.filterwarnings("ignore")
def test_two_bulged_vertices_are_a_circle(tmp_path, version):
    def draw(space):
        add = space.add_polyline2d if version == "R12" else space.add_lwpolyline
        add([(0, 0, 1), (100, 0, 1)], format="xyb", close=True)

    assert measures(facts(dxf(tmp_path, draw, version=version))) == approx(
        (100, 100, pi * 2500, 0), 1e-5
    )


def test_mirrored_arcs_and_blocks_land_where_they_are_seen(tmp_path):
    def draw(space):
        space.add_lwpolyline([(300, 200), (0, 200), (0, 0), (300, 0)])
        space.add_arc((-300, 100), 100, 90, 270, dxfattribs={"extrusion": (0, 0, -1)})
        space.doc.blocks.new("hole").add_circle((10, 0), 10)
        space.add_blockref("hole", (-50, 50), {"extrusion": (0, 0, -1)})
        space.add_blockref("hole", (150, 100), {"xscale": -2, "rotation": 30})

    file = dxf(tmp_path, draw)
    assert measures(facts(file)) == approx((400, 200, 60_000 + pi * (5000 - 100 - 200), 2), 1e-5)
    assert Part(Choices.of({"path": file})).tables()["holes"][1]["center"] == approx([0.04, 0.05])


def test_an_extrusion_of_nothing_is_upwards(tmp_path):
    file = dxf(tmp_path, lambda space: space.add_circle((0, 0), 50, {"extrusion": (0, 0, 7)}))
    text = file.read_text()
    assert "230\n7.0" in text
    file.write_text(text.replace("230\n7.0", "230\n0.0"))
    assert measures(facts(file))[2] == approx(pi * 2500, 1e-5)


@pytest.mark.parametrize(
    ("corners", "words"),
    [
        ([(x, 0, y) for x, y in BOX], "its own plane"),
        ([(x, 0.6 * y, 0.8 * y) for x, y in BOX], "its own plane"),
        ([(x, y, z) for (x, y), z in zip(BOX, (0, 2, 0, 1), strict=True)], "not flat"),
    ],
)
def test_a_drawing_that_is_not_flat(tmp_path, corners, words):
    found = facts(dxf(tmp_path, lambda space: space.add_polyline3d(corners, close=True)))
    assert measures(found) == approx((300, 200, 60_000, 0))
    assert words in found["warnings"][0]


def test_notes_doubles_and_centre_lines_are_left_out(tmp_path):
    def draw(space):
        corners = [(0, 0), (150, 0), (300, 0), (300, 200), (150, 200), (0, 200), (0, 0)]
        for n in [*range(6), 2]:
            space.add_line(corners[n], corners[n + 1])
        space.add_line((150, 0), (150, 200))
        space.add_line((300, 0), (340, -40))
        space.add_text("top")
        space.add_circle((50, 50), 10, {"layer": "Engraving"})
        space.add_ellipse((220, 100), (30, 0), 0.5)

    found = facts(file := dxf(tmp_path, draw))
    assert measures(found) == approx((300, 200, 60_000 - pi * 450, 1), 1e-5)
    assert all(
        words in " ".join(found["warnings"]) for words in ("Engraving", "1 of text", "divide")
    )
    assert facts(file, layers=["0", "ENGRAVING"])["holes"] == 2


@pytest.mark.parametrize("is_closed", [False, True])
def test_a_half_is_mirrored(tmp_path, is_closed):
    def draw(space):
        space.add_lwpolyline([(0, 0), (100, 0), (80, 300), (0, 300)], close=is_closed)
        space.add_arc((0, 200), 30, -90, 90)
        space.add_circle((0, 100), 20)
        space.add_circle((50, 50), 10)

    area = 180 * 300 - pi * (900 + 400 + 200)
    assert measures(facts(dxf(tmp_path, draw), mirror=True)) == approx((200, 300, area, 4), 1e-5)


@pytest.mark.parametrize(
    "resave",
    [lambda b: b"\xef\xbb\xbf" + b, lambda b: b.replace(b"\n", b"\r\n")],
    ids=["mark", "CRLF"],
)
def test_a_file_that_an_editor_has_saved(tmp_path, resave):
    (other := tmp_path / "PART.DXF").write_bytes(resave((file := dxf(tmp_path, box)).read_bytes()))
    assert facts(other) == facts(file)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda b: b[:9000], "save it again"),
        (lambda b: b"AC1027\0\0", "DWG"),
        (lambda b: b"", "save it again"),
    ],
)
def test_a_rejected_file_says_why_and_what_to_do(tmp_path, damage, words):
    (file := dxf(tmp_path, box)).write_bytes(damage(file.read_bytes()))
    with pytest.raises(SceneError, match=words):
        facts(file)


@pytest.mark.parametrize(("levels", "words"), [(12, "200,000"), (0, "hold themselves")])
def test_blocks_past_the_limits_are_refused(tmp_path, levels, words):
    def draw(space):
        for n in range(levels + 1):
            block = space.doc.blocks.new(f"b{n}")
            for _ in range(5):
                block.add_blockref(f"b{n + bool(levels)}", (0, 0))
        space.add_blockref("b0", (0, 0))

    with pytest.raises(SceneError, match=words):
        facts(dxf(tmp_path, draw))


def test_lines_that_overshoot_or_fall_short_stay_straight(tmp_path):
    lines = [(-0.3, 0, 300.3, 0), (300, -0.2, 300, 200.4), (299.6, 200, 0, 200), (0, 200.1, 0, 0.3)]
    file = dxf(tmp_path, lambda space: [space.add_line(each[:2], each[2:]) for each in lines])
    assert measures(facts(file)) == approx((300, 200, 60_000, 0))


def test_an_arc_that_ends_where_it_starts_is_questioned(tmp_path):
    def draw(space):
        space.add_lwpolyline(BOX, close=True)
        space.add_arc((100, 100), 25, 30, 30)

    assert "taken as a circle" in facts(dxf(tmp_path, draw))["warnings"][0]
