"""The decimation filters, against exact sine waves."""

import numpy as np
import pytest
from plate_studio.solvers.dsp.decimation import Decimator, slope_kernel, value_kernel

# Output samples that still feel the sine's abrupt start.
TRANSIENT = 60


def decimate_sine(kernel, factor, frequency):
    """Push a unit sine in uneven batches. Return the steady output, and the sine's phase there.

    `frequency` is in cycles per output sample.
    """
    signal = np.sin(2 * np.pi * frequency * np.arange(1, 400 * factor) / factor)[None]
    decimator = Decimator(kernel[None], factor)
    output = np.hstack([decimator.push(batch) for batch in np.hsplit(signal, [3, 4, 100, 333])])[0]
    assert len(output) == 372
    return output[TRANSIENT:], 2 * np.pi * frequency * np.arange(TRANSIENT, len(output))


@pytest.mark.parametrize("factor", [2, 3, 8])
@pytest.mark.parametrize("frequency", [0.002, 0.03, 0.2, 0.41])
def test_values_and_slopes_are_accurate_in_the_pass_band(factor, frequency):
    omega = 2 * np.pi * frequency
    values, phase = decimate_sine(value_kernel(factor, ahead=0.1), factor, frequency)
    assert values == pytest.approx(np.sin(phase + 0.1 * omega), abs=2e-4)
    slopes, phase = decimate_sine(slope_kernel(factor), factor, frequency)
    assert slopes / omega == pytest.approx(np.cos(phase), abs=5e-4)


@pytest.mark.parametrize("frequency", [0.54, 0.7, 0.95])
def test_the_stop_band_is_80_db_down(frequency):
    aliases, _ = decimate_sine(value_kernel(2), 2, frequency)
    assert abs(aliases).max() < 1e-4
