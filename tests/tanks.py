"""Wave tanks, and exact answers for them."""

import numpy as np
from plate_studio.solvers import load_scene, simulate
from scipy import special

C = 343.0


def tank(width=1.0, height=0.8, spacing=0.02, duration=0.005, **keys):
    """Keys of the tank may stand beside the scene's own. Probes may be plain points."""
    own = {key: keys.pop(key) for key in ("order", "edges", "medium") if key in keys}
    if "probes" in keys:
        keys["probes"] = [p if isinstance(p, dict) else {"at": p} for p in keys["probes"]]
    size = {"width": width, "height": height, "spacing": spacing}
    run = {"duration": duration} | keys.pop("run", {})
    return load_scene({"kind": "waves", "tank": size | own, "run": run} | keys)


def box(width, height, x=0.0, y=0.0, rotation=0.0, medium="rigid", **keys):
    place = {"center": [x, y], "rotation": rotation, "medium": medium}
    return {"shape": "rectangle", "width": width, "height": height} | place | keys


def disc(radius, x=0.0, y=0.0, medium="rigid"):
    return {"shape": "circle", "radius": radius, "center": [x, y], "medium": medium}


def pulse(x, y, frequency=1000, **keys):
    return {"at": [x, y], "frequency": frequency} | keys


def heard(scene, device="cpu"):
    """The times, and the pressures [probe, sample]."""
    traces = simulate(scene, device).traces
    return traces.time, traces.sound.T


def ricker(t, frequency):
    a = (np.pi * frequency * (t - 1.5 / frequency)) ** 2
    return (1 - 2 * a) * np.exp(-a)


def open_space(t, distance, frequency, speed=C):
    """p = ∫ s(t − (r / c) cosh u) du / 2π, for a Ricker pulse."""
    u = np.linspace(0, np.arccosh(max(2, t.max() * speed / distance)), 3001)[:, None]
    return np.trapezoid(ricker(t - distance / speed * np.cosh(u), frequency), u, axis=0) / (
        2 * np.pi
    )


def scattered(t, radius, source, probes, frequency, is_soft=False):
    """What a cylinder at the origin adds to a Ricker pulse from a point: the Bessel series."""
    count = 8 * len(t)
    f = np.fft.rfftfreq(count, t[1])
    used = np.flatnonzero((f > 0) & (f < 4 * frequency))
    k, n = 2 * np.pi * f[used] / C, np.arange(40)[:, None]
    if is_soft:
        ratio = special.jv(n, k * radius) / special.hankel2(n, k * radius)
    else:
        ratio = special.jvp(n, k * radius) / special.h2vp(n, k * radius)
    common = np.where(n, 2, 1) * ratio * special.hankel2(n, k * np.hypot(*source))
    spectra = np.zeros((len(probes), len(f)), complex)
    for spectrum, (x, y) in zip(spectra, probes, strict=True):
        turn = np.arctan2(y, x) - np.arctan2(source[1], source[0])
        terms = common * special.hankel2(n, k * np.hypot(x, y)) * np.cos(n * turn)
        spectrum[used] = 0.25j * terms.sum(axis=0)
    pulse = np.fft.rfft(ricker(np.arange(count) * t[1], frequency))
    return np.fft.irfft(spectra * pulse, count)[:, : len(t)]


def peak_time(t, signal):
    n = int(np.argmax(signal))
    before, at, after = signal[n - 1 : n + 2]
    return t[n] + t[1] * (before - after) / (2 * (before - 2 * at + after))


def decibels(found, reference):
    return 20 * np.log10(abs(found).max() / abs(reference).max())
