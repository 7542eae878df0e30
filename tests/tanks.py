"""Wave tank scenes for the tests, and exact solutions to compare them with."""

import numpy as np
from plate_studio.solvers import load_scene, simulate
from scipy import special

# The speed of sound in the library's air, in m/s.
C = 343.0
# The density of the library's air, in kg/m³.
AIR_DENSITY = 1.2
# The sides of a tank that carries plane waves along x.
CHANNEL = {"top": "rigid", "bottom": "rigid"}


def tank(width=1.0, height=0.8, spacing=0.02, duration=0.005, **keys):
    """Return a scene. `keys` are those of the scene or of its tank. Probes may be plain points."""
    tank_keys = {key: keys.pop(key) for key in ("order", "edges", "medium") if key in keys}
    if "probes" in keys:
        keys["probes"] = [p if isinstance(p, dict) else {"at": p} for p in keys["probes"]]
    size = {"width": width, "height": height, "spacing": spacing}
    run = {"duration": duration} | keys.pop("run", {})
    return load_scene({"kind": "waves", "tank": size | tank_keys, "run": run} | keys)


def box(width, height, x=0.0, y=0.0, rotation=0.0, medium="rigid", **keys):
    """Return the table of a rectangular region."""
    place = {"center": [x, y], "rotation": rotation, "medium": medium}
    return {"shape": "rectangle", "width": width, "height": height} | place | keys


def disc(radius, x=0.0, y=0.0, medium="rigid"):
    """Return the table of a circular region."""
    return {"shape": "circle", "radius": radius, "center": [x, y], "medium": medium}


def pulse(x, y, frequency=1000, **keys):
    """Return the table of a source, by default a point that sends a Ricker pulse."""
    return {"at": [x, y], "frequency": frequency} | keys


def record_probes(scene, device="cpu"):
    """Run a scene. Returns the times, and the pressures with shape (probes, samples)."""
    traces = simulate(scene, device).traces
    assert np.isfinite(traces.sound).all()
    return traces.time, traces.sound.T


def rotated_axes(degrees):
    """Return the unit vectors along a direction and across it."""
    angle = np.radians(degrees)
    return np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])


def ricker(t, frequency):
    """Return a Ricker pulse whose peak of 1 comes after 1.5 periods."""
    a = (np.pi * frequency * (t - 1.5 / frequency)) ** 2
    return (1 - 2 * a) * np.exp(-a)


def free_field_pressure(t, distance, frequency):
    """Return p = ∫ s(t − (r / c) cosh u) du / 2π, for a point that sends a Ricker pulse s."""
    u = np.linspace(0, np.arccosh(max(2, t.max() * C / distance)), 3001)[:, None]
    return np.trapezoid(ricker(t - distance / C * np.cosh(u), frequency), u, axis=0) / (2 * np.pi)


def scattered_pressure(t, radius, source, probes, frequency, is_soft=False):
    """Return what a cylinder at the origin adds to a point's Ricker pulse, by the Bessel series."""
    count = 8 * len(t)
    f = np.fft.rfftfreq(count, t[1])
    used = np.flatnonzero((f > 0) & (f < 4 * frequency))
    k = 2 * np.pi * f[used] / C
    n = np.arange(40)[:, None]
    if is_soft:
        ratio = special.jv(n, k * radius) / special.hankel2(n, k * radius)
    else:
        ratio = special.jvp(n, k * radius) / special.h2vp(n, k * radius)
    coefficients = np.where(n, 2, 1) * ratio * special.hankel2(n, k * np.hypot(*source))
    spectra = np.zeros((len(probes), len(f)), complex)
    for spectrum, (x, y) in zip(spectra, probes, strict=True):
        angle = np.arctan2(y, x) - np.arctan2(source[1], source[0])
        terms = coefficients * special.hankel2(n, k * np.hypot(x, y)) * np.cos(n * angle)
        spectrum[used] = 0.25j * terms.sum(axis=0)
    pulse_spectrum = np.fft.rfft(ricker(np.arange(count) * t[1], frequency))
    return np.fft.irfft(spectra * pulse_spectrum, count)[:, : len(t)]


def locate_peak(x, values):
    """Return the x of a maximum, from a parabola through evenly spaced samples."""
    n = int(np.argmax(values))
    before, at, after = values[n - 1 : n + 2]
    return x[n] + (x[1] - x[0]) * (before - after) / (2 * (before - 2 * at + after))


def relative_level(found, reference):
    """Return the peak of one signal over that of another, in decibels."""
    return 20 * np.log10(abs(found).max() / abs(reference).max())
