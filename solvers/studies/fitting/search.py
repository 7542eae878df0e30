"""The parameters that best explain some tones, and the mode that each tone is.

Which mode is the third depends on the material, so a local search from a poor guess ends in the
wrong valley. Every valley of a grid over wood's two ratios is tried instead.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.optimize import least_squares

from .reduced_model import Reduced

# The part by which a tone is expected to differ from thin-plate theory.
SCATTER = 0.015
# A parameter whose logarithm is no surer than this is not determined.
VAGUE = 0.25
# Costs beside the squared residuals: of a mode that was not heard, and of the impossible.
UNHEARD, FORBIDDEN = 4.0, 1e7
_RATIOS = np.log(np.geomspace(1 / 150, 1.2, 27)), np.log(np.geomspace(1 / 150, 0.6, 25))
_VALLEYS, _FIRST_MODES = 8, 4
# How far from the prior each parameter may easily be.
_SPREADS = np.array([1e3, 1, 1, 0.3])


@dataclass(frozen=True, eq=False)
class Candidate:
    """`modes` has each tone's index, and `doubts` each parameter's standard deviation."""

    p: np.ndarray
    modes: np.ndarray
    cost: float
    doubts: np.ndarray


@dataclass(frozen=True, eq=False)
class Search:
    """`logs` are those of the tones: first the ones with patterns, then the rest in rising order.
    `free` lists the parameters that may change, and `prior` has the likeliest values of all."""

    logs: np.ndarray
    free: np.ndarray
    prior: np.ndarray
    skip_cost: float

    def candidates(self, model: Reduced, known: np.ndarray) -> list[Candidate]:
        """The best first."""
        across, shear = np.meshgrid(*_RATIOS) if model.is_wood else np.zeros((2, 1, 1))
        across = across.clip(max=self._bounds(model)[1][1])
        p = np.stack(np.broadcast_arrays(known[0], across, shear, self.prior[3]), -1).reshape(-1, 4)
        logs, followed = model.solve(p)
        tries = [self._matched(logs, followed, first) for first in range(_FIRST_MODES)]
        costs, shifts, modes = (np.array(each) for each in zip(*tries, strict=True))
        costs = (costs + self._strangeness(p)).reshape(-1, *across.shape)
        (valleys,) = np.nonzero((costs == ndimage.minimum_filter(costs, (1, 3, 3))).ravel())
        found = []
        for n in valleys[costs.ravel()[valleys].argsort()][:_VALLEYS]:
            k, place = divmod(n, len(p))
            start = p[place] + [2 * shifts[k, place], 0, 0, 0]
            found.append(self.refined(model, start, modes[k, place]))
        return sorted(found, key=lambda each: each.cost)

    def _strangeness(self, p: np.ndarray) -> np.ndarray:
        """It grows slowly, so that tones which call for an odd wood are believed."""
        offsets = ((p - self.prior) / _SPREADS)[..., self.free]
        return 2 * np.log1p((offsets**2).sum(axis=-1))

    def _skip_costs(self, logs: np.ndarray, followed: np.ndarray) -> np.ndarray:
        """Of two equal modes, only one can be heard."""
        costs = self.skip_cost * (np.diff(logs, prepend=-np.inf) > 2e-3)
        np.put_along_axis(costs, followed, 0, -1)
        return costs

    def _matched(self, logs: np.ndarray, followed: np.ndarray, first: int) -> tuple:
        """For each row: the cost, the shift in pitch, and each tone's mode. The tones keep their
        order, and are first shifted so that the lowest is this mode, unless some have patterns."""
        count, numbers = followed.shape[1], np.arange(logs.shape[1])
        own = self.logs[:count] - np.take_along_axis(logs, followed, 1)
        shift = own.mean(axis=1) if count else self.logs[0] - logs[:, first]
        passed, taken = self._skip_costs(logs, followed).cumsum(axis=1), np.zeros(logs.shape)
        np.put_along_axis(taken, followed, FORBIDDEN, 1)
        best, tables = np.zeros(logs.shape), []
        for tone in self.logs[count:]:
            misfit = ((logs + shift[:, None] - tone) / SCATTER) ** 2
            tables.append(best + misfit + taken - np.diff(passed, prepend=0))
            best = np.minimum.accumulate(tables[-1], axis=1)
            best = np.pad(best[:, :-1], ((0, 0), (1, 0)), constant_values=np.inf)
        modes, limit = [], np.full((len(logs), 1), len(numbers))
        for table in reversed(tables):
            limit = np.where(numbers < limit, table + passed * (not modes), np.inf).argmin(axis=1)
            modes.insert(0, limit := limit[:, None])
        modes = np.hstack([followed, *modes])
        misses = self.logs - np.take_along_axis(logs, modes, 1)
        return (
            misses.var(axis=1) * len(self.logs) / SCATTER**2 + self._skipped(logs, modes, count),
            misses.mean(axis=1),
            modes,
        )

    def _skipped(self, logs: np.ndarray, modes: np.ndarray, count: int) -> np.ndarray:
        """The cost of the modes that lie unheard below the last of the tones without patterns."""
        last = modes[..., count:].max(axis=-1, initial=0, keepdims=True)
        return (self._skip_costs(logs, modes) * (np.arange(logs.shape[-1]) < last)).sum(axis=-1)

    def _bounds(self, model: Reduced) -> np.ndarray:
        """Within which the solid is stable."""
        nu = 0.9 if 3 in self.free else abs(self.prior[3])
        across = min(np.log(3), 2 * np.log(0.94 / max(nu, 0.1)))
        return np.array(
            [[-np.inf, -7, -7, 0], [np.inf, across, 1, 0.9 if model.is_wood else 0.499]]
        )

    def refined(self, model: Reduced, start: np.ndarray, modes: np.ndarray) -> Candidate:
        """The prior holds what the tones cannot determine, and then lets go of the rest."""
        p, free, bounds = start.copy(), self.free, self._bounds(model)[:, self.free]

        def solved(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
            p[free] = values
            logs, followed = model.solve(p)
            return logs, np.append(followed, modes[len(followed) :]), len(followed)

        def misfits(values: np.ndarray, spreads: np.ndarray) -> np.ndarray:
            logs, own, _ = solved(values)
            return np.append((logs[own] - self.logs) / SCATTER, (p - self.prior)[free] / spreads)

        held = least_squares(misfits, p[free].clip(*bounds), bounds=bounds, args=[_SPREADS[free]])
        doubts = np.zeros(4)
        doubts[free] = np.sqrt(np.diag(np.linalg.inv(held.jac.T @ held.jac)))
        spreads = (_SPREADS * np.where(is_vague(doubts), 1, 30))[free]
        logs, own, count = solved(least_squares(misfits, held.x, bounds=bounds, args=[spreads]).x)
        cost = (((logs[own] - self.logs) / SCATTER) ** 2).sum() + self._skipped(logs, own, count)
        cost += self._strangeness(p) + FORBIDDEN * (len(set(own)) < len(own))
        return Candidate(p, own, float(cost), doubts)


def is_vague(doubts: np.ndarray) -> np.ndarray:
    return doubts > VAGUE * _SPREADS.clip(max=1)
