"""From a plate and its tones to its material: a global search on drafts, then full solves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import SceneError
from ...core.progress import Progress
from ...core.units import MASS
from ...modal.mac import PATTERN_FRACTIONS, mode_patterns, pattern_points
from ...modal.model import ModalModel
from ...plate.mode_request import ModeRequest, Purpose
from ...plate.mode_solver import DraftQuality, ModeSolver
from ...plate.theory.rigid_motion import rigid_planes
from ...scene.materials import Material
from ...scene.plate.schema import PlateScene
from ...scene.schema import QuantityParser
from ..iteration import iteration_progress
from .diagnostics import SearchEvidence, estimate_uncertainties, fit_warnings, undetermined_keys
from .parameters import to_parameters, with_parameters, with_total_mass
from .reduced_model import ReducedModel
from .result import FitResult
from .search import FORBIDDEN_COST, UNHEARD_COST, FitCandidate, MaterialSearch
from .tones import NAMED_SHAPES, MeasuredTone

# Reads the mass of a weighed plate.
WEIGHED_MASS = QuantityParser(MASS, 1e-9, 1e7)
# ln(E_across / E) and ln(G / E) of a usual wood.
_USUAL_WOOD_RATIOS = np.log([1 / 13, 1 / 15])
# A guess whose log ratios are farther than this from those is set aside.
_MAX_GUESS_DISTANCE = 1.3
# The most drafts that are searched, and the change in p below which the last draft was near enough.
_MAX_SEARCHES = 5
_SEARCH_TOLERANCE = 0.25
# The most full solves, and the change in p below which the fit has converged.
_MAX_SOLVES = 9
_SOLVE_TOLERANCE = 3e-3
# A draft's relative error in frequency, and its most unknowns.
_DRAFT_TOLERANCE = 0.005
_DRAFT_UNKNOWNS = 2500
# The fewest modes in a draft: in general, and if some tones are tracked, which may be of any mode.
_MIN_DRAFT_MODES = 30
_MIN_TRACKING_DRAFT_MODES = 36


@dataclass(frozen=True)
class FitOptions:
    """What is known of a measured plate besides its tones, and what is to be fitted."""

    #: The mass of the plate with all that is fixed to it, in kg. None keeps the scene's density.
    mass: float | None = None
    #: Whether to fit three moduli, even if the scene's material has one.
    as_wood: bool = False
    fits_poisson: bool = False
    #: Whether modes may be missing among the tones. Otherwise they are the lowest modes.
    allows_unheard: bool = False


def fit_material(
    scene: PlateScene,
    tones: Sequence[MeasuredTone],
    options: FitOptions,
    solver: ModeSolver,
    progress: Progress,
) -> FitResult:
    """Find the elastic constants with which a plate's modes match its measured tones."""
    if scene.plate.dome_height:
        raise SceneError(
            "only a flat plate can be fitted. Measure a flat offcut.", "plate.dome_height"
        )
    order = sorted(range(len(tones)), key=lambda n: (tones[n].mode is None, tones[n].hertz))
    given_order = np.argsort(order)
    fitter = _Fitter(scene, [tones[n] for n in order], options, solver, progress.part(0, 0.1))
    candidates, with_unheard = fitter.search_drafts(progress.part(0.1, 0.5))
    fitted, model, best = fitter.converge(candidates[0], progress.part(0.5, 1))

    fit = FitResult(
        scene=fitted,
        modes=model,
        measured_hz=np.array([tone.hertz for tone in tones]),
        mode_indices=best.mode_indices[given_order],
        uncertainty_percent={},
        undetermined=undetermined_keys(best),
    )
    with_unheard = replace(with_unheard, mode_indices=with_unheard.mode_indices[given_order])
    evidence = SearchEvidence(candidates, with_unheard, any(tone.mode for tone in tones))
    fit = replace(
        fit,
        uncertainty_percent=estimate_uncertainties(best, fit.residuals_percent),
        warnings=fit_warnings(fit, evidence),
    )
    progress.report(1.0)
    return fit


class _Fitter:
    """The two stages of one fit. Its `tones` are in the order that `MaterialSearch` needs."""

    def __init__(
        self,
        scene: PlateScene,
        tones: list[MeasuredTone],
        options: FitOptions,
        solver: ModeSolver,
        progress: Progress,
    ) -> None:
        self._solver = solver
        self._scene = with_total_mass(scene, options.mass) if options.mass else scene
        self._is_wood = options.as_wood or scene.plate.material_constants.is_wood

        tracked = [tone.mode for tone in tones if tone.mode]
        self._patterns = np.zeros((len(PATTERN_FRACTIONS), len(tracked)))
        for n, (mode, part) in enumerate(progress.split(tracked)):
            self._patterns[:, n] = _find_pattern(scene, mode, solver, part)

        self._search = MaterialSearch(
            log_tones=np.log([tone.hertz for tone in tones]),
            free=np.flatnonzero([True, self._is_wood, self._is_wood, options.fits_poisson]),
            prior=_choose_prior(scene, self._is_wood),
            unheard_cost=UNHEARD_COST if options.allows_unheard or tracked else FORBIDDEN_COST,
        )
        min_count = _MIN_TRACKING_DRAFT_MODES if tracked else _MIN_DRAFT_MODES
        count = max(min_count, 2 * len(tones) + 12)
        self._draft_quality = DraftQuality(count, _DRAFT_TOLERANCE, _DRAFT_UNKNOWNS)

    def search_drafts(self, progress: Progress) -> tuple[list[FitCandidate], FitCandidate]:
        """Search globally on a draft, and again on a new one while the best material is far off.

        Returns the minima, the best first, and also the best if modes may have gone unheard.
        """
        p = self._search.prior
        step = 0
        while True:
            part = iteration_progress(progress, step)
            scene = with_parameters(self._scene, p, self._is_wood)
            draft = self._solver.draft(scene, part.part(0, 0.4), self._draft_quality)
            reduced = ReducedModel(scene, draft, self._patterns, part.part(0.4, 0.6))
            candidates = self._search.find_candidates(reduced, p, part.part(0.6, 1))
            step += 1
            if abs(candidates[0].p - p).max() < _SEARCH_TOLERANCE or step == _MAX_SEARCHES:
                break
            p = candidates[0].p
        if candidates[0].cost >= FORBIDDEN_COST:
            raise SceneError("two tones are matched to the same mode. Match one to another.")
        lenient = replace(self._search, unheard_cost=UNHEARD_COST)
        with_unheard = lenient.find_candidates(reduced, p, iteration_progress(progress, step))[0]
        return candidates, with_unheard

    def converge(
        self, guess: FitCandidate, progress: Progress
    ) -> tuple[PlateScene, ModalModel, FitCandidate]:
        """Solve in full and refine by turns, until the material settles.

        Returns the last scene that was solved, its modes, and the candidate that has its material.
        """
        step = 0
        while True:
            part = iteration_progress(progress, step)
            scene = with_parameters(self._scene, guess.p, self._is_wood)
            request = ModeRequest(Purpose.SPLINE_LIST, max(12, int(guess.mode_indices.max()) + 5))
            model = self._solver.solve(scene, request, part.part(0, 0.8))
            reduced = ReducedModel(scene, model, self._patterns, part.part(0.8, 1))
            refined = self._search.refine(reduced, guess.p, guess.mode_indices, part)
            step += 1
            if abs(refined.p - guess.p).max() < _SOLVE_TOLERANCE or step == _MAX_SOLVES:
                break
            guess = refined
        tracked = reduced.solve(guess.p).tracked
        indices = np.append(tracked, refined.mode_indices[len(tracked) :])
        return scene, model, replace(refined, p=guess.p, mode_indices=indices)


def _find_pattern(
    scene: PlateScene, mode: str | int, solver: ModeSolver, progress: Progress
) -> np.ndarray:
    """Return the pattern of a mode that is given by its number or by the name of its shape."""
    if isinstance(mode, int):
        model = solver.solve(scene, ModeRequest(Purpose.SPLINE_LIST, max(10, mode)), progress)
        return mode_patterns(model)[:, mode - 1]
    if len(rigid_planes(scene)) < 3:
        reason = f'only a free plate has a "{mode}" mode. Give the number of the mode.'
        raise SceneError(reason, "tones")
    points, is_on_plate = pattern_points(scene.region)
    z = (points - points[is_on_plate].mean(axis=0)) @ (1, 1j)
    z *= np.exp(-1j * np.radians(scene.plate.grain_angle))
    u, v = (coordinate / coordinate[is_on_plate].std() for coordinate in (np.real(z), np.imag(z)))
    return is_on_plate * NAMED_SHAPES[mode](u, v)


def _choose_prior(scene: PlateScene, is_wood: bool) -> np.ndarray:
    """Return the likeliest p: the scene's, unless its ratios are a poor guess for a wood.

    The ratios of a wood from a library, shipped or personal, are always believed.
    """
    p, material = to_parameters(scene.plate.material_constants), scene.plate.material
    is_named = not isinstance(material, Material) or bool(material.name)
    is_believed = is_named and scene.plate.material_constants.is_wood
    is_unusual = abs(p[1:3] - _USUAL_WOOD_RATIOS).max() > _MAX_GUESS_DISTANCE
    if is_wood and is_unusual and not is_believed:
        p[1:3] = _USUAL_WOOD_RATIOS
    return p
