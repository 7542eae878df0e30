"""Tanks as people write them: signals, sound files, mistakes and warnings."""

import re
import shutil
import tomllib

import numpy as np
import pytest
import soundfile
from plate_studio.solvers import (
    SceneError,
    example_names,
    find_modes,
    inspect_scene,
    load_scene,
    save_scene,
    simulate,
    start,
)
from plate_studio.solvers.dsp.resampling import resampled
from plate_studio.solvers.formats.scene_rewriting import rewrite_scene_text
from plate_studio.solvers.scene.paths import resolve_paths_beside
from plate_studio.solvers.waves.media import noise
from scenes import ROOT, worst
from tanks import C, box, disc, heard, pulse, ricker, tank

EVERY = ROOT / "tests/data/every-tank-key.toml"


def sent(seconds=0.03, **keys):
    """A line source's signal, as a probe 0.1 m away hears it, with the times at which it left."""
    sources, sides = [{"at": [0, 0], "form": "line"} | keys], {"top": "rigid", "bottom": "rigid"}
    t, (p,) = heard(tank(0.4, 0.04, 0.01, seconds, edges=sides, sources=sources, probes=[(0.1, 0)]))
    return t - 0.1 / C, p


def test_a_tone_a_burst_and_a_chirp_are_as_the_manual_says():
    t, p = sent(signal="tone", frequency=700, amplitude="2 Pa", time="2 ms")
    assert p[t < 0.0018] == pytest.approx(0, abs=1e-4)
    assert p[t > 0.006] == pytest.approx(
        2 * np.sin(1400 * np.pi * (t[t > 0.006] - 0.002)), abs=2e-3
    )
    t, p = sent(signal="burst", frequency=1000, cycles=20)
    assert p == pytest.approx(
        np.sin(50 * np.pi * t.clip(0, 0.02)) ** 2 * np.cos(2e3 * np.pi * t), abs=0.03
    )
    t, p = sent(signal="chirp", frequency=1000, end_frequency=2000, duration=0.025)
    middle = (t > 0.003) & (t < 0.023)
    assert p[middle] == pytest.approx(np.sin(2e3 * np.pi * (t + 20 * t**2))[middle], abs=0.01)


def test_repeats_that_overlap_add_up():
    t, p = sent(0.01, repeat="1.3 ms")
    assert worst(p, sum(ricker(t - 0.0013 * n, 1000) for n in range(9))) < 1e-3


@pytest.mark.parametrize(("rate", "name"), [(8000, "a.wav"), (44100, "ünï code.FLAC")])
def test_a_sound_file_comes_out_as_it_went_in(rate, name, tmp_path):
    def wave(t):
        return 0.4 * np.exp(-(((t - 0.012) / 0.003) ** 2)) * np.sin(2 * np.pi * 1200 * t)

    samples = wave(np.arange(round(0.025 * rate)) / rate)
    soundfile.write(tmp_path / name, np.column_stack([1.5 * samples, 0.5 * samples]), rate)
    t, p = sent(file=str(tmp_path / name))
    assert worst(p, wave(t)) < 0.02  # the filter at 10 Hz turns it by 0.7°


def test_an_offset_in_a_sound_file_does_not_fill_a_room(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.full(8000, 0.5), 8000)
    sources = [{"at": [0, 0], "file": str(tmp_path / "a.wav")}]
    t, (p,) = heard(tank(1, 0.8, 0.1, 0.9, edges="rigid", sources=sources))
    assert np.ptp(p[t > 0.5]) < 0.02 * abs(p).max()


@pytest.mark.parametrize(
    ("content", "reason"),
    [(None, "No such file"), (b"", "not a sound"), (b"kind = 1", "not a sound")],
)
def test_a_bad_sound_file_is_named_but_its_scene_still_opens(content, reason, tmp_path):
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    scene = tank(sources=[{"at": [0, 0], "file": str(tmp_path / "a.wav")}])
    with pytest.raises(SceneError, match=rf"sources\[0\].file: .*a.wav.*{reason}"):
        start(scene, "cpu")


def test_every_key_opens_runs_and_is_saved_with_its_file_beside_it(tmp_path):
    (tmp_path / "sounds").mkdir()
    soundfile.write(
        tmp_path / "sounds/voice.wav", np.sin(np.arange(400) / 9) * np.hanning(400), 16000
    )
    scene = load_scene(path := tmp_path / shutil.copy(EVERY, tmp_path))
    result = simulate(scene, "cpu")
    assert (result.warnings, result.traces.samples) == ((), 882)
    assert result.evidence["time_step_s"] == pytest.approx(30e-6, rel=0.02)
    save_scene(scene, tmp_path / "sounds/saved.toml")
    again = simulate(load_scene(tmp_path / "sounds/saved.toml"), "cpu")
    assert np.array_equal(again.traces.sound, result.traces.sound)
    assert again.warnings == ()
    text = path.read_text()
    with resolve_paths_beside(path):
        assert rewrite_scene_text(text, scene) == text
        assert (
            tomllib.loads(rewrite_scene_text("", scene))["sources"][2]["file"] == "sounds/voice.wav"
        )
    with resolve_paths_beside(tmp_path / "sounds/copy.toml"):
        assert rewrite_scene_text(text, scene) == text.replace("sounds/voice", "voice")


def test_a_tank_needs_only_its_size_and_takes_any_case_and_unit():
    plain = load_scene({"kind": "waves", "tank": {"width": 0.3048, "height": 0.2}})
    typed = load_scene(
        {"Kind": "WAVES", "Tank": {"Width": "1 ft", "height": "20,0 cm", "Medium": "Air"}}
    )
    result = simulate(typed, "cpu")
    assert result.traces.sound == pytest.approx(simulate(plain, "cpu").traces.sound, abs=1e-6)
    assert result.traces.sound.any()
    assert result.warnings == ()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tank.order": 3}, "tank.order: .*Use 2 or 4"),
        ({"tank.edges": "free"}, "tank.edges: .*open, rigid, soft"),
        ({"tank.medium": "rigid"}, "tank.medium: .*air"),
        ({"tank.spacing": "0.01 mm"}, "tank.spacing: .*Widen it"),
        ({"tank.spacing": 10}, "tank.spacing: .*fewer than three cells"),
        ({"regions": [disc(0.1, medium="watter")]}, r'regions\[0\].medium: .*"water"'),
        ({"regions": [disc(0.1, medium={"speed": "3 kg/m3"})]}, "medium.speed: .*unit of density"),
        ({"sources.0.at": [3, 0]}, r"sources\[0\].at: .*outside the tank"),
        ({"sources.0.form": "array"}, r"sources\[0\].length: is missing"),
        ({"sources.0.signal": "file"}, r"sources\[0\].file: is missing"),
        ({"sources.0.repeat": "1 us"}, r"sources\[0\].repeat: .*or more"),
        ({"run.time_step": "1 ms"}, "run.time_step: .*too long"),
        ({"run.duration": 600, "tank.spacing": "0.3 mm"}, "run.duration: .*Shorten"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(changes, message):
    with pytest.raises(SceneError, match=message):
        start(tank().edited(changes), "cpu")


def test_only_a_plate_has_modes():
    with pytest.raises(SceneError, match="spectrum"):
        find_modes(tank())


@pytest.mark.parametrize("medium", ["rigid", "soft", "absorbing"])
def test_a_source_inside_a_wall_is_silent_and_says_so(medium):
    regions = [disc(0.1, 0.3), disc(0.1, medium=medium)]
    result = simulate(tank(regions=regions, sources=[pulse(0.09, 0)]), "cpu")
    assert not result.traces.sound.any()
    (warning,) = result.warnings
    assert re.match(r"sources\[0\] is inside a wall.*Move it out of regions\[1\]", warning)


def test_a_source_and_a_probe_on_a_walls_face_are_heard_twice_as_loud():
    keys = {"sources": [pulse(0.013, -0.15)], "probes": [(0.013, 0.15)]}
    result = simulate(tank(regions=[box(1, 2, 0.513)], **keys), "cpu")
    assert worst(result.traces.sound[:, 0], 2 * heard(tank(**keys))[1][0]) < 0.05
    assert result.warnings == ()


def test_each_fix_that_a_warning_of_coarseness_names_mends_it():
    scene = tank(sources=[pulse(0, 0, 4000)], regions=[disc(0.1, 0.3, medium={"speed": 200})])
    (warning,) = inspect_scene(scene)["warnings"]
    spacing, frequency = re.search(
        r"spacing to (.*) or less.*frequency to (.*)\.", warning
    ).groups()
    assert "cells per wavelength" in warning
    for fix in ({"tank.spacing": spacing}, {"sources.0.frequency": frequency}):
        assert inspect_scene(scene.edited(fix))["warnings"] == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"probes.0.at": [0, 0], "regions": [disc(0.1)]}, "hears nothing"),
        ({"sources.0.form": "array", "sources.0.length": 2}, "10 of its 16 elements outside"),
        ({"sources.0.steering": 20}, "no use of steering"),
        ({"sources.0.time": 1}, "when the run is over"),
        ({"run.sample_rate": 2000}, "Raise run.sample_rate"),
        ({"regions": [disc(0.003)]}, "Less than a cell"),
        ({"sources": []}, "no source"),
    ],
)
@pytest.mark.sampled(2)
def test_a_doubtful_scene_runs_with_one_warning(changes, words):
    (warning,) = simulate(tank().edited(changes), "cpu").warnings
    assert words in warning


def test_a_random_medium_has_its_statistics_and_moves_with_its_shape():
    medium = {"speed": 343, "variation": 0.1, "correlation": 0.05, "seed": 5}
    x, regions = (
        np.arange(-200, 200) * 0.01,
        [box(4, 4, medium=medium), box(4, 4, 0.3, 0, 90, medium)],
    )
    regions.append(box(4, 4, medium=medium | {"seed": 6}))
    a, b, c = (noise(p.fluid, p, x + p.center[0], x) for p in tank(regions=regions).regions)
    assert (a.mean(), a.std()) == pytest.approx((0, 1), abs=0.06)
    assert np.mean(a[:, 5:] * a[:, :-5]) == pytest.approx(np.exp(-1), abs=0.06)
    assert b[1:, 1:] == pytest.approx(np.rot90(a[1:, 1:], -1), abs=1e-3)
    assert abs(np.mean(a * c)) < 0.06


@pytest.mark.parametrize(("up", "down"), [(1, 1), (4, 5), (1, 23), (17, 4)])
def test_resampling_keeps_what_both_rates_can_hold(up, down):
    f = 0.35 * min(1, up / down)
    found = resampled(np.sin(2 * np.pi * f * np.arange(3000)), up, down)
    exact = np.sin(2 * np.pi * f * np.arange(len(found)) * down / up)
    assert abs(found - exact)[80:].max() < 1e-4


def test_the_examples_run_without_warnings_and_teach_what_they_say():
    names = [name for name in example_names() if load_scene(name).kind == "waves"]
    levels = {}
    for name in names:
        result = simulate(load_scene(name, {"run.duration": "20 ms"}), "cpu")
        assert result.warnings == ()
        levels[name] = abs(result.traces.sound[-250:]).max(axis=0)
        assert result.traces.sound.any(axis=0).all()
    assert len(names) >= 12
    for name in (
        "single-slit",
        "double-slit",
        "lens",
        "steered-array",
        "total-reflection",
        "whispering-gallery",
    ):
        assert levels[name][0] > 4 * levels[name][1], name
    assert levels["luneburg"][0] > 3


def test_a_region_outside_the_tank_is_named_and_sets_no_step():
    plain, stray = (inspect_scene(tank(regions=r)) for r in ([], [disc(0.1, 300, 0, "steel")]))
    assert stray["steps"] == plain["steps"]
    assert "regions[0] lies wholly outside" in stray["warnings"][0]


def test_a_run_that_no_probe_hears_says_so():
    scene = tank(edges="soft", sources=[pulse(-0.5, 0)])
    assert "No probe heard" in simulate(scene, "cpu").warnings[0]


def test_the_usual_duration_waits_for_slow_media_and_for_repeats():
    slab = {"regions": [box(1.6, 2, medium={"speed": 100})], "run": {"duration": None}}
    for keys, least in (({}, 0.0025 + 1.6 / 100 + 0.2 / 343), ({"repeat": 0.05}, 0.1)):
        scene = tank(2, 1, sources=[pulse(-0.9, 0, 600, **keys)], **slab)
        assert inspect_scene(scene)["duration_s"] > least
