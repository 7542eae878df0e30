import pytest


@pytest.fixture
def quick_device(device, request):
    """Each stepper, but not WGSL on a software adapter, where a large run takes too long.

    There, test_steppers.py holds it to the other stepper.
    """
    if device == "gpu" and request.getfixturevalue("gpu").is_software:
        pytest.skip("needs a hardware GPU")
    return device
