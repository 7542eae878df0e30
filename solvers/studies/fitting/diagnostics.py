"""How far a fitted material can be trusted: its uncertainties, and warnings about the fit."""

from typing import NamedTuple

import numpy as np

from ...core.units import FREQUENCY, PRESSURE
from ...plate.diagnostics import theory_warnings
from .parameters import PARAMETER_KEYS, POISSON, to_moduli
from .result import FitResult
from .search import TONE_SCATTER, FitCandidate, is_undetermined

# A residual of more than this many per cent is beyond a real plate's usual departure from theory.
_POOR_RESIDUAL_PERCENT = 6.0
# Another minimum is worth a warning if it costs at most this much more than the best, and if one of
# its determined log moduli differs by at least this much.
_MAX_RIVAL_COST = 2.0
_MIN_RIVAL_DISTANCE = 0.15


class SearchEvidence(NamedTuple):
    """What the global search saw besides its best minimum."""

    #: Every minimum that it found, the best first.
    candidates: list[FitCandidate]
    #: The best minimum if modes may have gone unheard, with its tones in the order given.
    best_with_unheard: FitCandidate
    #: Whether any tone was given with its mode.
    has_tracked_tones: bool


def undetermined_keys(best: FitCandidate) -> tuple[str, ...]:
    """Return the keys of the fitted constants that the tones cannot determine."""
    return tuple(PARAMETER_KEYS[n] for n in np.flatnonzero(is_undetermined(best.deviations)))


def estimate_uncertainties(best: FitCandidate, residuals_percent: np.ndarray) -> dict[str, float]:
    """Return one standard deviation of each determined constant, in per cent.

    The tones are taken to scatter about theory as the residuals do, and by 1% at the least.
    """
    degrees_of_freedom = max(1, len(residuals_percent) - np.count_nonzero(best.deviations))
    scatter_percent = max(1, np.sqrt((residuals_percent**2).sum() / degrees_of_freedom))
    # The moduli are logarithms, so only the deviation of Poisson's ratio is not relative already.
    relative = best.deviations / [1, 1, 1, max(abs(best.p[POISSON]), 0.01)]
    percent = relative * scatter_percent / TONE_SCATTER
    determined = np.flatnonzero((best.deviations > 0) & ~is_undetermined(best.deviations))
    return {PARAMETER_KEYS[n]: float(f"{percent[n]:.2g}") for n in determined}


def fit_warnings(fit: FitResult, evidence: SearchEvidence) -> tuple[str, ...]:
    """Return the warnings about a fit: that it is poor, incomplete, ambiguous or mere chance."""
    warnings = theory_warnings(fit.scene)
    if fit.undetermined:
        warnings.append(
            f"These tones cannot determine {' or '.join(fit.undetermined)}, which is little "
            "more than a guess. Add the tone of a mode that bends or twists that way."
        )
    if abs(fit.residuals_percent).max() > _POOR_RESIDUAL_PERCENT:
        warnings.append(_describe_poor_fit(fit, evidence))
    tone_count = len(fit.measured_hz)
    unheard = int(fit.mode_indices.max()) + 1 - tone_count
    if not evidence.has_tracked_tones and unheard > tone_count:
        warnings.append(
            f"This fit leaves {unheard} lower modes unheard, so it may be chance. Check that "
            "each tone is the plate's, and say which mode one of them is."
        )
    return *warnings, *_ambiguity_warnings(evidence.candidates)


def _describe_poor_fit(fit: FitResult, evidence: SearchEvidence) -> str:
    """Return a warning that names the worst tone and its likeliest cause."""
    worst = abs(fit.residuals_percent).argmax()
    alternative = evidence.best_with_unheard
    if alternative.cost < evidence.candidates[0].cost / 3:
        numbers = ", ".join(str(index + 1) for index in alternative.mode_indices)
        advice = f"Some modes may have gone unheard: the tones fit modes {numbers}."
    elif not fit.scene.plate.material_constants.is_wood:
        advice = "If the plate is wood, fit it as wood. Or else check its edges."
    else:
        advice = "Check the edges, plate.grain_angle, and that each tone is the plate's."
    return (
        f"The fit is poor: {FREQUENCY.show(fit.measured_hz[worst])} is "
        f"{abs(fit.residuals_percent[worst]):.0f}% from its mode. {advice}"
    )


def _ambiguity_warnings(candidates: list[FitCandidate]) -> list[str]:
    """Warn if a clearly different material fits nearly as well as the best."""
    best, *rivals = candidates
    for rival in rivals:
        is_determined = ~is_undetermined(np.maximum(best.deviations, rival.deviations))
        distance = (abs(rival.p - best.p) * is_determined)[:POISSON].max()
        if rival.cost < best.cost + _MAX_RIVAL_COST and distance > _MIN_RIVAL_DISTANCE:
            fitted_moduli = to_moduli(rival.p)[best.deviations[:POISSON] > 0]
            moduli = ", ".join(PRESSURE.show(modulus, 2) for modulus in fitted_moduli)
            return [
                f"With the tones as other modes, a solid of {moduli} fits nearly as well. Say "
                "which mode each tone is, or add another tone."
            ]
    return []
