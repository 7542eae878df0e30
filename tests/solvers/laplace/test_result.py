"""`LaplaceResult` as a public type, and the record that a simulation gives the window's plots."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from laplace_scenes import DISC, L_SHAPE, laplace
from plate_studio.solvers import Traces, load_scene, simulate, start
from plate_studio.solvers.laplace.postprocess import LaplaceReport
from plate_studio.solvers.laplace.result import LaplaceResult
from plate_studio.solvers.results.simulation import run_to_end


@pytest.mark.parametrize("is_read_first", [False, True])
@pytest.mark.sampled(3)
def test_a_result_survives_pickling_whole(is_read_first, device):
    hole = DISC | {"radius": 0.2, "center": (0.5, 0.5), "edges": "insulated"}
    edges = ["x", 2, 0, 0, "x", {"flux": "y"}]
    scene = laplace(L_SHAPE, edges, run={"tolerance": 0.01}, holes=[hole], probes=[(1.5, 0.5)])
    result = simulate(scene, device)
    if is_read_first:
        _ = result.field, result.summary()
    copy = pickle.loads(pickle.dumps(result))

    points = [(0.1, 0.1), (0.9, 1.5)]
    assert isinstance(copy, LaplaceResult)
    assert copy.scene == scene
    assert copy.device.startswith(device)
    assert copy.warnings == result.warnings != ()
    assert copy.summary() == result.summary()
    assert copy.tables() == result.tables()
    assert np.array_equal(copy.value(points), result.value(points))
    assert np.array_equal(copy.gradient(points), result.gradient(points))
    assert np.array_equal(copy.field.values, result.field.values)


def test_the_repr_is_short_and_computes_no_picture_or_fluxes():
    result = simulate(laplace(DISC, "x", run={"charges": 16, "offset": 0.2}), "cpu")
    assert repr(result) == (
        "<LaplaceResult: 16 charges, boundary error 1.6e-02, by the laplace engine on cpu, "
        "warnings: 1>"
    )
    assert not {"field", "evidence"} & vars(result).keys()


def test_the_plots_get_a_report_and_the_traces_are_empty():
    simulation = start(load_scene("star-hard"), "cpu")
    draft = simulation.plot_data()
    result = run_to_end(simulation)
    final = simulation.plot_data()
    assert isinstance(final, LaplaceReport)
    assert (draft.is_final, len(draft.rounds)) == (False, 1)
    assert (final.is_final, final.is_converged) == (True, True)
    assert final.boundary_error == result.summary()["boundary_error"] < draft.boundary_error
    for traces in (simulation.traces(), result.traces):
        assert type(traces) is Traces
        assert traces.samples == 0


@pytest.mark.parametrize("module", ["result", "dispatch"])
@pytest.mark.sampled(2)
def test_importing_loads_no_numba_or_wgpu(module):
    code = f"import sys, plate_studio.solvers.laplace.{module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert f"plate_studio.solvers.laplace.{module}" in loaded
    assert not loaded & {"numba", "wgpu"}
