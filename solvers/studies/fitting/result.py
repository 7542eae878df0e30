"""What a fit has found, and how far it can be trusted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.units import DENSITY, FREQUENCY, PRESSURE
from ...plate.diagnostics import theory_warnings
from ...plate.splines.eigensolver import ModeSet
from ...scene.plate.schema import PlateScene
from .search import SCATTER, Candidate, is_vague

KEYS = "youngs_modulus", "youngs_modulus_across", "shear_modulus", "poisson_ratio"
# Residuals above this, in per cent, are more than a real plate's usual departure from theory.
_POOR = 6.0
# Another valley is worth a word if it costs at most this much more.
_RIVAL = 2.0


@dataclass(frozen=True, eq=False)
class Fit:
    """`scene` has the fitted material, and `modes` are its own. `valleys` are all that the search
    found, and `gapped` is the best if some modes may have gone unheard."""

    scene: PlateScene
    modes: ModeSet
    measured_hz: np.ndarray
    best: Candidate
    valleys: list[Candidate]
    gapped: Candidate
    #: Whether any tone was given with its mode.
    is_guided: bool

    @property
    def fitted_hz(self) -> np.ndarray:
        return self.modes.hertz[self.best.modes]

    @property
    def residuals_percent(self) -> np.ndarray:
        """Theory over measurement."""
        return 100 * (self.fitted_hz / self.measured_hz - 1)

    @property
    def material(self) -> dict[str, float]:
        solid = self.scene.plate.solid
        return {k: v for k in ("density", *KEYS) if (v := getattr(solid, k)) is not None}

    @property
    def undetermined(self) -> list[str]:
        return [key for key, vague in zip(KEYS, is_vague(self.best.doubts), strict=True) if vague]

    @property
    def uncertainty_percent(self) -> dict[str, float]:
        """One standard deviation, for tones as far from theory as these are, or 1% at the least."""
        doubts, spare = self.best.doubts, len(self.measured_hz) - np.count_nonzero(self.best.doubts)
        scatter = max(1, np.sqrt((self.residuals_percent**2).sum() / max(1, spare)))
        parts = doubts / [1, 1, 1, max(abs(self.best.p[3]), 0.01)] * scatter / SCATTER
        known = (n for n, key in enumerate(KEYS) if doubts[n] and key not in self.undetermined)
        return {KEYS[n]: float(f"{parts[n]:.2g}") for n in known}

    def constants(self) -> list[tuple[str, str, str]]:
        """Each one's key, value and standing, in words."""
        rows, doubts = [], self.uncertainty_percent
        for key, value in self.material.items():
            shown = DENSITY if key == "density" else PRESSURE if "modulus" in key else None
            standing = "not determined" if key in self.undetermined else "given"
            standing = f"± {doubts[key]:g}%" if key in doubts else standing
            rows.append((key, shown.show(value) if shown else f"{value:.3g}", standing))
        return rows

    def warnings(self) -> Iterator[str]:
        yield from theory_warnings(self.scene)
        if self.undetermined:
            yield (
                f"These tones cannot determine {' or '.join(self.undetermined)}, which is little "
                "more than a guess. Add the tone of a mode that bends or twists that way."
            )
        if abs(self.residuals_percent).max() > _POOR:
            yield self._misfit()
        if not self.is_guided and (unheard := self._unheard) > len(self.measured_hz):
            yield (
                f"This fit leaves {unheard} lower modes unheard, so it may be chance. Check that "
                "each tone is the plate's, and say which mode one of them is."
            )
        first = self.valleys[0]
        for other in self.valleys[1:]:
            apart = (
                abs(other.p - first.p)[:3] * ~is_vague(np.maximum(first.doubts, other.doubts))[:3]
            )
            if other.cost < first.cost + _RIVAL and apart.max() > 0.15:
                moduli = np.exp(other.p[0] + other.p[:3] * [0, 1, 1])
                shown = [PRESSURE.show(each, 2) for each in moduli[first.doubts[:3] > 0]]
                yield (
                    f"With the tones as other modes, a solid of {', '.join(shown)} fits nearly as "
                    "well. Say which mode each tone is, or add another tone."
                )
                break

    @property
    def _unheard(self) -> int:
        return int(self.best.modes.max()) + 1 - len(self.measured_hz)

    def _misfit(self) -> str:
        worst = abs(self.residuals_percent).argmax()
        found = (
            f"The fit is poor: {FREQUENCY.show(self.measured_hz[worst])} is "
            f"{abs(self.residuals_percent[worst]):.0f}% from its mode."
        )
        if self.gapped.cost < self.valleys[0].cost / 3:
            numbers = ", ".join(str(n + 1) for n in self.gapped.modes)
            return f"{found} Some modes may have gone unheard: the tones fit modes {numbers}."
        if not self.scene.plate.solid.is_wood:
            return f"{found} If the plate is wood, fit it as wood. Or else check its edges."
        return f"{found} Check the edges, plate.grain_angle, and that each tone is the plate's."

    def summary(self) -> dict[str, Any]:
        return {
            "material": self.material,
            "residuals_percent": self.residuals_percent.tolist(),
            "measured_hz": self.measured_hz.tolist(),
            "fitted_hz": self.fitted_hz.tolist(),
            "modes": (self.best.modes + 1).tolist(),
            "uncertainty_percent": self.uncertainty_percent,
            "undetermined": self.undetermined,
            "warnings": list(self.warnings()),
        }
