"""The manual's scenes and programs run, and its generated page is current."""

import re
import shlex
import subprocess
import sys
import tomllib

import pytest
from drawings import PLATE, dxf, loose_plate, svg
from plate_studio.solvers import load_scene, simulate
from scenes import ROOT, command
from taps import taps


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "text",
    [text for page in ("scenes", "waves", "gongs") for text in blocks(f"docs/{page}.md", "toml")],
    ids=lambda text: str(len(text)),
)
def test_each_scene_sounds(text):
    data = tomllib.loads(text)
    result = simulate(
        load_scene(
            data, {"run.duration": "5 ms", "strikes.0.count": 1} if data["kind"] == "plate" else {}
        ),
        "cpu",
    )
    assert result.traces.sound.any()
    assert result.warnings == ()


def test_the_page_of_real_plates_runs():
    struck, loaded = (
        simulate(load_scene(tomllib.loads(text), {"run.duration": "5 ms"}), "cpu")
        for text in blocks("docs/real-plates.md", "toml")
    )
    assert struck.traces.sound.any()
    assert loaded.summary()["peak_deflection_m"] < 0
    assert struck.warnings == loaded.warnings == ()


def test_the_laplace_page_runs():
    (text,), (code,) = (blocks("docs/laplace.md", language) for language in ("toml", "python"))
    summary = simulate(load_scene(tomllib.loads(text)), "cpu").summary()
    assert (summary["converged"], summary["warnings"]) == (True, [])
    assert summary["capacitance_f_per_m"] > 0
    exec(code, names := {})
    assert names["result"].summary()["boundary_error"] < 1e-9


@pytest.mark.parametrize(
    "code", blocks("docs/python.md", "python"), ids=["simulate", "start", "take_over"]
)
def test_each_program_gives_a_result(code):
    exec(code, names := {})
    assert names["result"].traces.sound.any()


@pytest.mark.parametrize("page", ["tutorial", "drawings", "fitting", "tuning", "reverb", "sweeps"])
def test_the_commands_of_each_job_run(page, tmp_path, monkeypatch):
    """The reverb is given a coarse grid: a test of its own has the example as it is."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    dxf(tmp_path, loose_plate, name="top.dxf")
    svg(tmp_path, PLATE, name="room.svg")
    (tmp_path / "chime.toml").write_text(blocks("docs/tutorial.md", "toml")[0])
    for name in ("taps", "voice"):
        taps(tmp_path / f"{name}.wav", [36.3, 67.2, 100.6, 117.2])
    lines = "".join(blocks(f"docs/{page}.md", "sh")).splitlines()
    assert lines
    for line in lines:
        line, _, target = line.partition("#")[0].partition(">")
        words = shlex.split(line)[1:] + ["--set", "run.cells=40"] * (page == "reverb")
        done = command(*words, cwd=tmp_path)
        assert done.returncode == 0, (line, done.stderr)
        if target:
            (tmp_path / target.strip()).write_text(done.stdout, "utf-8")
        if "-o" in words:
            assert (tmp_path / words[words.index("-o") + 1]).exists()


def test_the_page_of_keys_matches_the_models():
    made = subprocess.check_output(
        [sys.executable, "-X", "utf8", ROOT / "scripts/reference_page.py"]
    )
    assert made == (ROOT / "docs/scene-keys.md").read_bytes()


def test_links_between_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), (page, link)
