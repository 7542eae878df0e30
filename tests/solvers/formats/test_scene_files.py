"""Scene files as people save them, mistype them and damage them."""

import pickle
import re
from collections import Counter

import numpy as np
import pytest
from plate_studio.solvers import SceneError, example_names, load_scene, save_scene
from scenes import ROOT

EVERY_KEY = ROOT / "tests/data/every-key.toml"
TEXT = EVERY_KEY.read_text("utf-8")
# What a word or a number of a file is replaced by, to damage it.
GARBAGE = ["", "0", "-1", "1e308", "nan", "1e-300", "x", "9e9", "1,5", "\0"]


@pytest.mark.parametrize(
    "source", [*sorted(EVERY_KEY.parent.glob("*.toml")), *example_names()], ids=str
)
def test_a_scene_survives_saving_and_pickling(source, tmp_path):
    scene = load_scene(source)
    save_scene(scene, tmp_path / "é scene.toml")
    assert load_scene(tmp_path / "é scene.toml") == scene
    assert pickle.loads(pickle.dumps(scene)) == scene
    assert hash(scene) == hash(load_scene(source))


RETYPED_TEXTS = {
    "byte-order mark": "\ufeff" + TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "blank lines": TEXT.replace("\n", "  \n\n\t"),
    "keys": re.sub(r"(?m)^(\[*\w+)", lambda key: key[0].upper(), TEXT),
    "names": re.sub(r'"(clamped|circle|plate|grid|none)"', lambda name: name[0].title(), TEXT),
    "commas": TEXT.replace('"1.5 s"', '"1,5 s"').replace("= 0.3,", '= "0,3",'),
    "spelling": TEXT.replace("corner_radius", "corner-radius").replace('"600 mm"', '"0.6 m"'),
}


@pytest.mark.parametrize("text", RETYPED_TEXTS.values(), ids=RETYPED_TEXTS)
def test_a_file_as_people_save_it_is_the_same_scene(text, tmp_path):
    assert text != TEXT
    (tmp_path / "a.toml").write_bytes(text.encode())
    assert load_scene(tmp_path / "a.toml") == load_scene(EVERY_KEY)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'kind = "plate"\n[outline]\nwidth = 300 mm\n', 'line 3, "width = 300 mm".*Put quotes'),
        (b'kind = "plate"\nkind = "plate"\n', "line 2.*once"),
        (b'kind = "plate', "line 1"),
        ("kind = “plate”".encode(), "straight quotes"),
        ('kind = "plate"'.encode("utf-16"), "Save the scene as UTF-8"),
        ("format =\xa01".encode(), "no-break space"),
        (b"", "kind: is missing"),
        (b'kind = "plait"', 'Did you mean "plate"'),
        (b'format = 2\nkind = "other"', "Update plate-studio"),
        (b"a = " + b"[" * 100_000, "nested"),
        (b"a." * 100_000 + b"a = 1", "nested"),
        (b"#" * (2**24 + 1), "larger than the 16 MB"),
    ],
    ids=range(12),
)
def test_a_broken_file_gets_its_line_and_the_remedy(content, message, tmp_path):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(SceneError, match=message):
        load_scene(tmp_path / "a.toml")


def test_a_mistyped_example_gets_a_suggestion():
    with pytest.raises(SceneError, match='Did you mean "steel-plate"'):
        load_scene("steelplat")


def test_a_damaged_file_gives_a_scene_or_a_message(tmp_path):
    words = list(re.finditer(r"-?[\d.]+|[a-zA-Z]+", TEXT))
    random = np.random.default_rng(1)
    file = tmp_path / "damaged.toml"
    outcomes = Counter()
    for _ in range(40):
        word = words[random.integers(len(words))]
        file.write_text(TEXT[: word.start()] + random.choice(GARBAGE) + TEXT[word.end() :], "utf-8")
        try:
            assert 0 < load_scene(file).region.area < np.inf
            outcomes["scene"] += 1
        except SceneError as error:
            assert error.field or "line" in error.reason
            outcomes["message"] += 1
    assert outcomes.keys() == {"scene", "message"}
