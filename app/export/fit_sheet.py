"""A fit in words and in pictures."""

from PIL import Image

from ...solvers.modal.mac import planes_of
from ...solvers.studies.fitting.result import Fit
from ..render.thumbnails import sheet


def fit_sheet(fit: Fit, title: str) -> Image.Image:
    """Every mode up to the last that was heard, each with its tone."""
    tones = dict(zip(fit.best.modes.tolist(), range(len(fit.measured_hz)), strict=True))
    captions = []
    for n, hertz in enumerate(fit.modes.hertz[: max(tones) + 1]):
        heard = "not heard"
        if n in tones:
            tone, miss = fit.measured_hz[tones[n]], fit.residuals_percent[tones[n]]
            heard = f"heard at {tone:.5g} Hz, {miss:+z.1f}%"
        captions.append(f"{n + 1}:  {hertz:.5g} Hz\n{heard}")
    return sheet(*planes_of(fit.modes, len(captions)), captions, title)
