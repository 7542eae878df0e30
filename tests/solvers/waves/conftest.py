import pytest


@pytest.fixture
def quick_device(device, request):
    """Give each device in turn, but skip a software adapter, on which a large run takes too long.

    There, test_steppers.py compares the WGSL stepper with the Numba one instead.
    """
    if device == "gpu" and request.getfixturevalue("gpu").is_software:
        pytest.skip("needs a hardware GPU")
    return device
