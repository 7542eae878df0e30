"""SVG files as drawing programs really write them."""

from math import pi

import pytest
from drawings import HOLE, PEN, PLATE, facts, measures, svg
from plate_studio.solvers import SceneError
from pytest import approx
from scenes import command

HOLED = 300, 200, 60_000 - pi * 625, 1
ILLUSTRATOR = "<!-- Generator: Adobe Illustrator 24.0.0, SVG Export Plug-In -->"


@pytest.mark.parametrize(
    ("page", "head", "pixels", "is_assumed"),
    [
        ('width="1200" height="900"', "", 1133.858, True),
        ('width="1200px" height="900px" inkscape:version="0.48.4 r9939"', "", 1062.992, True),
        ('width="400mm" height="300mm" inkscape:version="0.91 r13725"', "", 1062.992, False),
        ('viewBox="0 0 900 600"', ILLUSTRATOR, 850.39, True),
        ('width="900px" height="600px" viewBox="0 0 900 600"', ILLUSTRATOR, 850.39, True),
        ('width="100%" height="100%" viewBox="-9 -9 1200 900"', "", 1133.858, True),
        ('width="12in" height="12in" viewBox="0 0 1200 600"', "\ufeff", 1181.102, False),
        ("", "", 1133.858, True),
    ],
)
def test_a_part_is_300_mm_wide_in_any_programs_pixels(tmp_path, page, head, pixels, is_assumed):
    found = facts(svg(tmp_path, f'<rect width="{pixels}" height="{pixels / 2}"/>', page, head))
    assert measures(found)[:2] == approx((300, 150), 1e-5)
    assert bool(found["warnings"]) == is_assumed


@pytest.mark.parametrize(
    "shape",
    [
        '<circle r="50"/>',
        '<path d="M-50 0a50 50 0 1 1 100 0A50 50 0 1 1-50 0"/>',
        '<ellipse rx="100" ry="25" transform="rotate(20)"/>',
        '<path d="M0 0H100A100 50 0 0 1 0 50V0Z" transform="scale(-2 1)"/>',
    ],
)
def test_nested_and_skewed_transforms_keep_the_area(tmp_path, shape):
    inner = f'<g transform="skewX(25)"><g transform="rotate(33) scale(2 0.75)">{shape}</g></g>'
    found = facts(svg(tmp_path, f'<g transform="translate(200 150)">{inner}</g>'))
    assert measures(found)[2] == approx(1.5 * pi * 2500, 1e-5)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ('<rect width="100%" height="100%" fill="white"/>', "background"),
        ('<path d="M0 0H400V300H0z" style="fill:#FFF"/>', "background"),
        ('<rect width="400" height="300" fill="#F5F5F5"/>', "background"),
        (f'<symbol id="s"><circle cx="200" cy="99" r="9" {PEN}/></symbol>', ""),
        ('<text x="50" y="50">Top <tspan>A</tspan></text>', "1 of text"),
        ('<path d="M200 100h20v20h-20z" fill="black"/>', "engraving"),
        (f'<path d="M200 100q20 20 40 0" {PEN}/>', "open lines"),
        (
            f'<g inkscape:groupmode="layer" inkscape:label="engrave">'
            f'<circle cx="200" cy="99" r="9" {PEN}/></g>',
            "engrave",
        ),
        (f'<rect x="900" width="500" height="500" {PEN}/>', "off the page"),
        (f'<circle cx="100" cy="100" r="5" {PEN}/>', "within or across a hole"),
        ('<defs><clipPath id="c"><rect width="399" height="299"/></clipPath></defs>', ""),
        (f'<g style="display:none"><rect width="390" height="290" {PEN}/></g>', ""),
        (PLATE + HOLE, ""),
    ],
)
def test_what_is_not_the_part_is_skipped_and_named(tmp_path, more, words):
    found = facts(svg(tmp_path, more + PLATE + HOLE))
    assert measures(found) == approx(HOLED, 1e-5)
    assert words in found["warnings"][0] if words else not found["warnings"]


def test_a_part_off_the_page_is_still_found(tmp_path):
    found = facts(svg(tmp_path, f'<g transform="translate(-900 0)">{PLATE}{HOLE}</g>'))
    assert measures(found) == approx(HOLED, 1e-5)
    assert found["warnings"] == ["The part lies off the page."]


def test_one_of_many_parts_its_holes_and_its_colours_can_be_chosen(tmp_path):
    bar = (
        '<g id="bar"><rect width="100" height="20"/>'
        '<circle cx="20" cy="10" r="2"/><circle cx="80" cy="10" r="3" stroke="blue"/></g>'
    )
    copies = "".join(
        f'<use href="#bar" transform="translate(10 {40 * n}) scale({n})"/>' for n in (1, 2, 3)
    )
    file = svg(tmp_path, f"<defs>{bar}</defs><g {PEN}>{copies}</g>")
    assert measures(facts(file))[::3] == approx((300, 2))
    assert measures(facts(file, part=3)) == approx((100, 20, 2000 - 13 * pi, 2), 1e-5)
    assert measures(facts(file, part=3, colours="Red")) == approx((100, 20, 2000 - 4 * pi, 1), 1e-5)
    assert facts(file, holes="none")["holes"] == 0
    with pytest.raises(SceneError, match="no figure 40"):
        facts(file, part=40)


def test_a_symbol_is_drawn_where_it_is_used(tmp_path):
    body = f'<symbol id="s">{HOLE}</symbol>{PLATE}<use href="#s" x="90"/>'
    assert measures(facts(svg(tmp_path, body))) == approx(HOLED, 1e-5)


def test_an_export_spares_the_drawing_that_it_reads(tmp_path):
    before = (file := svg(tmp_path, PLATE)).read_text()
    (scene := tmp_path / "a.toml").write_text(
        'kind = "plate"\noutline = { shape = "file", path = "part.svg" }'
    )
    for source in (file, scene):
        assert "is being read" in command("export", source, "-o", file).stderr
    assert file.read_text() == before


def test_holes_come_from_a_second_file(tmp_path):
    holes = svg(
        tmp_path,
        '<circle cx="10" cy="10" r="2.5" stroke="red"/>',
        'width="40cm" height="30cm" viewBox="0 0 40 30"',
        name="holes.svg",
    )
    assert measures(facts(svg(tmp_path, PLATE), holes_path=holes)) == approx(HOLED, 1e-5)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("", "no closed outline"),
        ('<rect width="400" height="300" fill="#fff"/><text>plate</text>', "no closed outline"),
        ('<path d="M0 0H300V200H0"/>', "200 mm from the nearest"),
        (f'<path d="M10 10H300V200H10" {PEN}/>{HOLE}', "no closed outline"),
        ('<path d="M0 0L200 200H0L200 0z"/>', r"crosses itself at \(100, 200\)"),
        ("<path", "not valid XML"),
        ("<g>" * 100 + "</g>" * 100, "over 64 deep"),
        ('<g id="a"><use href="#a"/></g>', "hold themselves"),
        (
            "".join(f'<g id="g{n}">' + f'<use href="#g{n + 1}"/>' * 9 + "</g>" for n in range(9)),
            "200,000",
        ),
    ],
    ids=lambda each: each[:20],
)
def test_no_plate_is_ever_invented(tmp_path, body, words):
    with pytest.raises(SceneError, match=words):
        facts(svg(tmp_path, body))
