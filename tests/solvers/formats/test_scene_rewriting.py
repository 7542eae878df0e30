"""Saving an edited scene into the file that it came from."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plate_studio.app.editing.document import Document
from plate_studio.solvers import SceneError, example_names, load_scene
from plate_studio.solvers.formats.scene_files import example_file
from plate_studio.solvers.formats.scene_rewriting import rewritten
from scenes import ROOT

TYPED = """\
# A bell plate.
Kind = "Plate"

[Outline]  # cut on Tuesday
shape = "polygon"
points = [
    [0, 0],            # the hanger
    ["12 in", 0],      # the foot
    ["12 in", "8 in"], # the tip
    [0, "20,5 cm"],
]

[plate]
Thickness = "1/16 in"   # what the shop had
decay = [["0.1 kHz", "6 s"], [5000, "1500 ms"]]

[[probes]]
# near the hanger
at = [0.05, 0.05]

[[probes]]
# near the foot
at = [0.2, 0.05]

[run]
cells = 40  # rough
"""
DOTTED = """\
kind = "plate"
outline.shape = "rectangle"   # dotted
outline.width = 0.4
outline.height = "30 cm"
strikes = [{ at = [0, 0] }, { at = [0.1, 0], force = "2 lbf" }]
[plate.material]
density = 2700
youngs_modulus = "69 GPa"
[run]
cells = 40
[plate]
thickness = 0.002
"""
TEXTS = [
    TYPED,
    DOTTED,
    (ROOT / "tests/data/every-key.toml").read_text("utf-8"),
    *(example_file(name).read_text("utf-8") for name in example_names()),
]


def saved(text, changes, unit="mm"):
    return rewritten(text, load_scene(tomllib.loads(text)).edited(changes), unit)


@pytest.mark.parametrize("text", [*TEXTS, TYPED.replace("\n", "\r\n")], ids=lambda t: str(len(t)))
def test_an_unchanged_scene_keeps_every_byte(text):
    assert saved(text, {}) == text


@pytest.mark.parametrize(
    ("changes", "old", "new"),
    [
        ({"plate.thickness": "3.175 mm"}, '"1/16 in"', '"0.125 in"'),
        ({"outline.points.3.1": 0.21}, '"20,5 cm"', '"21 cm"'),
        ({"outline.points.1.0": 0.3302}, '["12 in", 0]', '["13 in", 0]'),
        ({"plate.decay.1": [4000, 1.25]}, '[5000, "1500 ms"]', '[4000, "1250 ms"]'),
        ({"run.cells": 64}, "cells = 40", "cells = 64"),
    ],
)
def test_a_changed_value_keeps_its_unit_and_all_round_it(changes, old, new):
    assert saved(TYPED, changes) == TYPED.replace(old, new)
    assert saved(TYPED.replace("\n", "\r\n"), changes) == TYPED.replace(old, new).replace(
        "\n", "\r\n"
    )


def test_entries_keep_their_own_comments_when_others_come_and_go():
    scene = load_scene(tomllib.loads(TYPED))
    a, b, _, d = scene.outline.points
    text = saved(
        TYPED, {"outline.points": [a, (0.1, -0.0254), b, d], "probes": scene.probes[1:]}, "in"
    )
    assert '["12 in", 0],      # the foot' in text
    assert '"-1 in"' in text
    assert "the tip" not in text
    assert "near the hanger" not in text
    assert "# near the foot\nat = [0.2, 0.05]" in text


EDITS = [
    {"title": 'Mine "own" \\ ü\n'},
    {"plate.material": "glass"},
    {"plate.material": {"density": 8000, "youngs_modulus": 1.9e11}},
    {"plate.decay": "none"},
    {"plate.decay": [[50, 3], [900, 1]]},
    {"plate.decay": None},
    {"run.time_step": 1e-7, "run.sample_rate": 44100},
    {"run": None},
    {"outline.edges": "clamped"},
    {"outline.edges": {"left": "clamped"}},
    {"outline.edges": ["free", "free", "clamped", "free"]},
    {"outline.stretches": [{"from": 0.5, "to": 0.6, "condition": "clamped"}]},
    {"outline.stretches": None},
    {"outline.rotation": 0.5},
    {"outline": {"shape": "circle", "radius": 0.9}},
    {"outline": {"shape": "path", "start": [-1, -1], "segments": [
        {"to": [1, -1]}, {"to": [0, 2], "via": [1, 1]}]}},
    {"holes": []},
    {"holes": [{"shape": "circle", "radius": 0.002, "center": [0.03, 0.03]}]},
    {"strikes.0.at": [0.012, 0.01]},
    {"strikes.1": {"at": [0.02, 0.01], "time": 0.1}},
    {"strikes": []},
    {"probes.0.name": "a"},
    {"probes": [{"at": [0.01, 0.02]}] * 3},
    {"pins.0": {"at": [0.02, 0.02]}},
    {"microphones.0.at.2": 1 / 3},
]  # fmt: skip


@settings(max_examples=25)
@given(st.sampled_from([*TEXTS, ""]), st.lists(st.sampled_from(EDITS), min_size=1, max_size=6))
def test_any_edits_can_be_saved_into_any_layout_again_and_again(text, edits):
    scene, first_line = load_scene(tomllib.loads(text or TYPED)), text.partition("\n")[0]
    for changes in edits:
        try:
            scene = scene.edited(changes)
        except SceneError:
            continue
        text = rewritten(text, scene)  # which reads its own text back, and compares
        assert load_scene(tomllib.loads(text)).region.area == pytest.approx(scene.region.area)
    assert text.startswith(first_line)


def test_a_save_goes_through_a_link_and_keeps_the_files_permissions(tmp_path):
    (real := tmp_path / "real.toml").write_bytes(
        b"\xef\xbb\xbf" + TYPED.replace("\n", "\r\n").encode()
    )
    real.chmod(0o640)
    (link := tmp_path / "link.toml").symlink_to(real)
    document = Document.read(link)
    assert not document.has_changed_on_disk()
    document.scene = document.scene.edited({"run.cells": 64})
    document.save(link)
    assert real.read_bytes().decode() == TYPED.replace("= 40", "= 64").replace("\n", "\r\n")
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)


HEADED = """\
kind = "plate"

[outline]
shape = "circle"
radius = "6 in"

# soft
[[strikes]]
at = [0, 0]

# hard
# very
[[strikes]]  # (new)
at = [0.1, 0]

# measured on 3 May
[plate]
thickness = 0.002
"""


@pytest.mark.parametrize(
    ("changes", "old", "new"),
    [
        ({"strikes": [{"at": [0, 0]}]},
         "\n# hard\n# very\n[[strikes]]  # (new)\nat = [0.1, 0]\n", ""),
        ({"strikes": [{"at": [0.1, 0]}]}, "\n# soft\n[[strikes]]\nat = [0, 0]\n", ""),
        ({"strikes.0.radius": 0.0254}, "at = [0, 0]\n", 'at = [0, 0]\nradius = "1 in"\n'),
        ({"strikes.2": {"at": [0, 0]}}, "[0.1, 0]\n", "[0.1, 0]\n\n[[strikes]]\nat = [0, 0]\n"),
    ],
    ids=["last", "first", "key", "entry"],
)  # fmt: skip
def test_a_comment_above_a_header_stays_with_its_table(changes, old, new):
    assert saved(HEADED, changes) == HEADED.replace(old, new)


def test_a_long_list_keeps_its_comments():
    rows = "".join(f"[[strikes]]\nat = [{n / 4000}, 0]  # number {n}\n" for n in range(400))
    text = HEADED.partition("# soft")[0] + rows
    strikes = load_scene(tomllib.loads(text)).strikes
    without = saved(text, {"strikes": strikes[:7] + strikes[8:]})
    assert (without.count("# number"), "number 7\n" in without) == (399, False)
    assert saved(text, {f"strikes.{n}.force": 2 for n in range(400)}).count("# number") == 400
