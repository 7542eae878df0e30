"""Reading a sweep's values, and making its cases."""

import pytest
from plate_studio.solvers import SceneError, load_scene
from plate_studio.solvers.studies.sweep.cases import make_cases, parse_axis, to_si
from scenes import modal

SCENE = modal(edges="supported")


def thickness_cases(text):
    return make_cases(SCENE, [parse_axis(SCENE, "plate.thickness", text)])


@pytest.mark.parametrize("text", ["1..2mm:3", "1, 1.5, 2 mm", "1mm; 1,5mm; 2mm"])
def test_values_are_read_as_they_are_typed(text):
    thicknesses = [SCENE.edited(case).plate.thickness for case in thickness_cases(text)]
    assert thicknesses == pytest.approx([0.001, 0.0015, 0.002])


@pytest.mark.parametrize(
    ("text", "reason"),
    [("", "no values"), ("1..2mm:999999", "2 to 100,000"), ("0..1mm:3:log", "cannot reach zero")]
    + [(text, "ambiguous") for text in ("1,5mm,2mm", "1,5,2,5mm", "0,5,1,1,5 mm", "1,05mm")],
)
def test_bad_values_are_refused(text, reason):
    with pytest.raises(SceneError, match=reason):
        thickness_cases(text)


@pytest.mark.parametrize(("text", "last"), [("0V..1kV:3", 1000), ("20..80 °C:3", 80)])
def test_a_potential_is_swept_in_its_own_units(text, last):
    scene = load_scene("disk-easy")
    axis = parse_axis(scene, "outline.edges", text)
    assert (len(make_cases(scene, [axis])), to_si(axis.values[2])) == (3, last)


def test_axes_are_combined_or_paired():
    axes = [
        parse_axis(SCENE, "plate.thickness", "1,2mm"),
        parse_axis(SCENE, "plate.material", "steel,brass"),
    ]
    combined = make_cases(SCENE, axes)
    assert len(combined) == 4
    assert make_cases(SCENE, axes, is_paired=True) == [combined[0], combined[3]]
