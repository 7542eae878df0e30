"""Sharing a device between threads, and the errors that it reports."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from time import sleep

import pytest
from plate_studio.solvers import RunError
from plate_studio.solvers.gpu import Gpu, device
from plate_studio.solvers.gpu.device import device_faults, dispatch


@pytest.mark.parametrize("creator", ["create_shader_module", "create_compute_pipeline"])
def test_threads_that_compile_at_once_get_the_same_module_and_pipeline(creator, monkeypatch):
    gpu = Gpu()
    create = getattr(gpu.device, creator)
    barrier = threading.Barrier(2)

    def create_when_both_have_missed_the_cache(**arguments):
        barrier.wait(60)
        return create(**arguments)

    def compile_shader(_):
        return gpu.module("arrays/clear"), gpu.pipeline("arrays/clear", "main")

    monkeypatch.setattr(gpu.device, creator, create_when_both_have_missed_the_cache)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(compile_shader, range(2))
    assert first == second == compile_shader(None)


def test_threads_that_ask_at_once_open_one_shared_device(monkeypatch):
    def open_slowly():
        sleep(0.05)
        return object()

    monkeypatch.setattr(device, "_open_shared_gpu", cache(open_slowly))
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: device.shared_gpu(), range(4)))) == 1


def test_a_dispatch_past_the_limits_is_an_error_and_no_abort(gpu):
    pipeline = gpu.pipeline("arrays/clear", "main")
    bind_group = gpu.bind(pipeline, {0: gpu.empty(8, uniform=True), 1: gpu.empty(8)})
    with (
        pytest.raises(RunError, match="The GPU failed"),
        device_faults(),
        gpu.commands() as encoder,
    ):
        dispatch(encoder, pipeline, bind_group, (2**31 + 5, 1))
