"""The shader's stages against NumPy, the two steppers against each other, and a run's guards."""

import numpy as np
import pytest
from plate_studio.solvers import RunError, SceneError, inspect_scene, simulate, start
from plate_studio.solvers.plate.shell.scheme import Scheme
from plate_studio.solvers.results.simulation import run_to_end
from scenes import DISC, RECTANGLE, advanced, gong, modal, plate, thorough, worst

ASIDE = {"strikes.1": {"at": [0, 0.15], "force": 100, "time": "1 ms"}}
DOME = {"plate.dome_height": "3 mm"}


@pytest.mark.parametrize("changes", [ASIDE, thorough({}), thorough(ASIDE | {"run.band": 5500})])
def test_each_stage_is_the_product_that_numpy_makes(changes, gpu):
    run, random = start(gong(changes), "gpu", gpu=gpu), np.random.default_rng(0)
    model, stepper, classes = run.gong.model, run.stepper, 2 * run.gong.model.kinds
    ring = random.normal(size=(classes, model.quadrant, model.radii))
    spectra = random.normal(size=(3, classes, model.halves, model.radii))
    q, scheme = random.normal(size=(model.kinds, model.count)), Scheme(run.gong, 1)

    def after(stage):
        gpu.write(stepper.buffers[5], np.pad(q.ravel(), (0, 4 * q.size)).astype("f4"))
        memory = stepper.repeat_stage(stage, np.append(spectra, ring))
        return memory[-ring.size :].reshape(ring.shape), memory[: -ring.size].reshape(spectra.shape)

    assert worst(after("transform outwards")[0], model.waves[0] @ spectra[0]) < 1e-6
    assert worst(after("transform inwards")[1][0], model.waves[0].mT @ ring) < 1e-6
    by_order = np.array([model.in_orders(each) for each in spectra])
    wanted = np.einsum("mrs,kms->kmr", model.G, by_order[0])
    assert worst(model.in_orders(after("page")[1][1]), wanted) < 1e-6
    wanted = np.einsum(
        "fnr,kn,nm->fkmr", model.pages, q, np.eye(len(model.G))[model.orders], optimize=True
    )
    assert worst(after("three pages")[1], model.in_classes(wanted)) < 1e-6
    after("triple page update")
    f, (a, _, c, _) = (
        np.einsum("fnr,fknr->kn", model.pages, by_order[:, :, model.orders]),
        scheme.coefficients,
    )
    assert worst(gpu.read(stepper.buffers[5], q.size, q.size), c * f.ravel() - a * q.ravel()) < 1e-6


@pytest.mark.parametrize(
    ("changes", "is_small"),
    [
        thorough({}, False),
        (ASIDE | DOME, False),
        thorough(ASIDE | {"outline.edges": "clamped", "run.band": 1000}, True),
        thorough(ASIDE | DOME | {"run.band": 4000, "run.duration": 0.005}, True),
        thorough({"strikes.0.force": 4000, "run.duration": 0.003, "run.sample_rate": 5000}, False),
    ],
    ids=["mirrored", "dome", "by turns", "in storage", "refined"],
)
def test_the_steppers_agree(changes, is_small, gpu, small_gpu):
    full = (
        {}
        if gpu.is_software or "strikes.0.force" in changes
        else {"run.band": None, "run.sample_rate": 48000}
    )
    scene = gong(changes | full)
    host, shader = (
        run_to_end(start(scene, on, gpu=small_gpu if is_small else gpu)) for on in ("cpu", "gpu")
    )
    errors = [worst(shader.traces.probes["p"][k], v) for k, v in host.traces.probes["p"].items()]
    print(errors := [*errors, worst(shader.traces.sound, host.traces.sound)])
    assert max(errors) < 1e-3
    assert worst(shader.field.values, host.field.values) < 1e-3
    assert shader.evidence["time_step_s"] == host.evidence["time_step_s"]


def test_the_mirror_changes_nothing():
    mirrored, whole = (simulate(gong(c), "cpu") for c in ({}, ASIDE | {"strikes.1.force": 0}))
    assert (mirrored.evidence["mirrored"], whole.evidence["mirrored"]) == (True, False)
    assert worst(whole.traces.sound, mirrored.traces.sound) < 1e-3


def test_chaos_repeats_however_it_is_batched_or_resumed(gpu):
    scene = gong(ASIDE | {"run.duration": 1})
    whole, run = simulate(scene, "cpu"), start(scene, "cpu", frames=[0.5], watched=True)
    for time in np.sort(np.random.default_rng(0).uniform(0, 0.7, 20)):
        field = advanced(run, time).field(gpu)
    (other := start(scene, "cpu")).resume(gpu, field)
    run.resume(gpu, run.field(gpu, 0))
    assert run.time == 0.5
    assert np.array_equal(run_to_end(other).field.values, whole.field.values)
    assert np.array_equal(run_to_end(run).traces.sound, whole.traces.sound)


def test_the_field_shows_what_a_probe_reads(gpu):
    scene = gong(ASIDE | DOME | {"run.sample_rate": 48000})
    layout = start(scene, "cpu").field(gpu).layout
    scene = scene.edited(
        {"probes.0.at": np.add(layout.origin, np.multiply((30, 62), layout.spacing))}
    )
    run = advanced(start(scene, "cpu", watched=True), 0.01)
    planes = gpu.read(run.field(gpu).buffer, 4 * layout.nodes).reshape(4, *layout.shape)[:, 62, 30]
    probe = run_to_end(run).traces.probes["p"]
    for shown, key in zip(planes, ("displacement_m", "velocity_m_s", "von_mises_pa"), strict=False):
        assert shown == pytest.approx(probe[key][480], abs=0.02 * abs(probe[key]).max())
    assert planes[3] >= abs(planes[0])


def test_a_hit_too_hard_for_the_step_is_retried_and_one_too_hard_for_any_is_reported():
    result = simulate(
        gong({"strikes.0.force": 8000, "strikes.0.time": 0.5, "run.duration": 0.55}), "cpu"
    )
    assert "too hard for the step" in result.summary()["notes"][-1]
    assert "would dent" in result.warnings[0]
    assert result.evidence["energy_error_percent"] < 3
    assert np.isfinite(result.traces.sound).all()
    with pytest.raises(RunError, match="Lower the force") as failure:
        simulate(gong({"strikes.0.force": 1e7}), "cpu")
    assert failure.value.result.traces.sound is None


def test_the_resolution_and_the_step_follow_the_band():
    narrow, wide = (inspect_scene(gong({"run.band": band})) for band in (1500, 4800))
    assert (narrow["complete_below_hz"], wide["complete_below_hz"]) == pytest.approx((1500, 4800))
    assert wide["modes"] == pytest.approx(3.2 * narrow["modes"], rel=0.1)
    assert wide["steps"] > 2 * narrow["steps"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"outline": RECTANGLE}, "outline: .*a circle"),
        ({"outline": {"shape": "ellipse", "width": 0.4, "height": 0.39}}, "a circle"),
        ({"holes": [DISC | {"radius": 0.01}]}, "no holes"),
        ({"pins": [{"at": [0, 0]}]}, "no pins"),
        ({"plate.material": "spruce"}, "wood"),
        ({"plate.end_thickness": "2 mm"}, "uniform"),
        ({"outline.edges": "supported"}, "free all round or clamped"),
        ({"static.pressure": 1}, "only strikes"),
        (DOME | {"run.engine": "grid"}, "only the shell engine does a dome"),
        ({"plate.dome_height": 0.15}, "domed by up to 99 mm"),
        ({"run.band": "90 kHz"}, "run.band.*Use up to 52 kHz"),
        ({"run.nonlinear": "maybe"}, "true or false"),
        ({"strikes.0.count": 1000, "strikes.1": {"at": [0, 0], "count": 99}}, "1,099 blows"),
    ],
)
def test_what_it_cannot_do_is_refused_with_the_reason(changes, words):
    with pytest.raises(SceneError, match=words):
        start(gong(changes), "cpu")


@pytest.mark.parametrize("make", [plate, modal])
def test_the_linear_engines_warn_as_the_deflection_nears_the_thickness(make):
    scene = make(DISC, run={"sample_rate": 4000}, strikes=[{"at": [0.07, 0], "duration": "2 ms"}])
    assert not start(scene, "cpu").warnings
    (warning,) = start(scene.edited({"strikes.0.force": 200}), "cpu").warnings
    assert 'run.engine to "shell"' in warning


def test_a_roll_that_builds_up_or_outlasts_the_run_is_warned_of():
    roll = {"at": [0, 0], "force": 15, "duration": "1 ms", "count": 30, "interval": 1 / 218.9}
    scene = modal(DISC, duration=0.2, strikes=[roll], run={"sample_rate": 4000})
    assert "bends by" in start(scene, "cpu").warnings[0]
    assert "last blow" in start(scene.edited({"run.duration": 0.005}), "cpu").warnings[0]


def test_a_cascade_that_reaches_the_top_of_the_default_band_is_warned_of():
    hit = {"strikes.0.force": 1000, "strikes.0.duration": "3 ms", "run.duration": 0.3}
    (warning,) = simulate(gong(hit | {"outline.radius": 0.4, "run.band": None}), "cpu").warnings
    assert "the shimmer reaches" in warning
