"""From a plate and its tones to its material: a search over drafts, then exact solves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.errors import SceneError
from ...core.units import DENSITY, MASS, PRESSURE
from ...modal.mac import PARTS, patterns_of, places_on
from ...plate import mode_solver as store
from ...plate.splines.eigensolver import HEARD, Grades, ModeSet
from ...plate.splines.system import Poll
from ...plate.theory.braces import total_mass
from ...plate.theory.rigid_motion import rigid_planes
from ...plate.theory.thickness import ThicknessField
from ...scene.materials import Material, Modulus
from ...scene.plate.schema import PlateScene
from ...scene.schema import Measure
from .reduced_model import Reduced, parameters_of
from .result import KEYS, Fit
from .search import FORBIDDEN, UNHEARD, Candidate, Search
from .tones import NAMED, Tone

# ln(E_across / E) and ln(G / E) of a usual wood. A guess farther off than this is set aside.
_USUAL, _PLAUSIBLE = np.log([1 / 13, 1 / 15]), 1.3
_SEARCHES, _SOLVES = 4, 8
# The changes in the parameters that end each stage.
_NEAR, _SETTLED = 0.25, 3e-3
WEIGHT = Measure(MASS, 1e-9, 1e7)
_CHECK = "Check the size, the thickness, the mass and the tones, and their units."


def weighed(scene: PlateScene, mass: float) -> PlateScene:
    """With the density that gives the plate, and all that is fixed to it, this mass."""
    light, heavy = (total_mass(ThicknessField(_with(scene, density=each))) for each in (1000, 2000))
    density = 1000 + 1000 * (mass - light) / (heavy - light)
    if not 10 <= density <= 3e4:
        reason = f"{MASS.show(mass)} means a density of {DENSITY.show(density, 3)}, which no solid"
        raise SceneError(f'{reason} has. A bare number is in kg: write it like "208 g".', "mass")
    return _with(scene, density=float(f"{density:.5g}"))


def _with(scene: PlateScene, **keys: float) -> PlateScene:
    given = {key: value for key, value in scene.plate.solid.given().items() if key != "name"}
    return scene.edited({"plate.material": given | keys})


def _made_of(scene: PlateScene, p: np.ndarray, is_wood: bool) -> PlateScene:
    values = [*np.exp(p[0] + p[:3] * [0, 1, 1]), p[3]]
    keys = {key: float(f"{value:.5g}") for key, value in zip(KEYS, values, strict=True)}
    keys = keys if is_wood else {key: keys[key] for key in KEYS[::3]}
    limits = Modulus.__metadata__[0]  # type: ignore
    for key in keys.keys() - {"poisson_ratio"}:
        if not limits.low <= keys[key] <= limits.high:
            shown = PRESSURE.show(keys[key], 3)
            raise SceneError(f"the tones call for a modulus of {shown}, as of no solid. {_CHECK}")
    return _with(scene, **keys)


def _pattern(scene: PlateScene, mode: str | int | np.ndarray, poll: Poll) -> np.ndarray:
    if isinstance(mode, np.ndarray):
        return mode
    if isinstance(mode, int):
        return patterns_of(store.lowest(scene, max(10, mode), poll))[:, mode - 1]
    if len(rigid_planes(scene)) < 3:
        raise SceneError(f'only a free plate has a "{mode}" mode. Give the number of the mode.')
    points, is_on = places_on(scene.region)
    z = (points - points[is_on].mean(axis=0)) @ (1, 1j)
    z *= np.exp(-1j * np.radians(scene.plate.grain_angle))
    return is_on * NAMED[mode](*(part / part[is_on].std() for part in (np.real(z), np.imag(z))))


def _prior(scene: PlateScene, is_wood: bool) -> np.ndarray:
    p, material = parameters_of(scene.plate.solid), scene.plate.material
    is_known = scene.plate.solid.is_wood and not (
        isinstance(material, Material) and not material.name
    )
    if is_wood and not is_known and abs(p[1:3] - _USUAL).max() > _PLAUSIBLE:
        p[1:3] = _USUAL
    return p


def fit_material(
    scene: PlateScene,
    tones: Sequence[Tone],
    *,
    mass: float | None = None,
    as_wood: bool = False,
    fits_poisson: bool = False,
    may_skip: bool = False,
    poll: Poll = lambda: None,
) -> Fit:
    """Tones with no mode of their own are the lowest modes, unless some `may_skip` unheard."""
    if scene.plate.dome_height:
        raise SceneError(
            "only a flat plate can be fitted. Measure a flat offcut.", "plate.dome_height"
        )
    is_wood = as_wood or scene.plate.solid.is_wood
    order = sorted(range(len(tones)), key=lambda n: (tones[n].mode is None, tones[n].hertz))
    patterns = [_pattern(scene, m, poll) for n in order if (m := tones[n].mode) is not None]
    wanted = np.reshape(patterns, (-1, len(PARTS))).T
    search = Search(
        np.log([tones[n].hertz for n in order]),
        np.flatnonzero([True, is_wood, is_wood, fits_poisson]),
        _prior(scene, is_wood),
        UNHEARD if may_skip or patterns else FORBIDDEN,
    )
    scene = weighed(scene, mass) if mass else scene
    p, count = search.prior, max(store.DRAFT_MODES + 6 * bool(patterns), 2 * len(tones) + 12)

    def searched(p: np.ndarray) -> tuple[Reduced, list[Candidate]]:
        grades = Grades(store.body_of(_made_of(scene, p, is_wood)), count, HEARD, poll)
        model = Reduced(grades.draft(0.005, 2500), wanted)
        return model, search.candidates(model, p)

    model, found = searched(p)
    for _ in range(_SEARCHES):
        if abs(found[0].p - p).max() < _NEAR:
            break
        model, found = searched(p := found[0].p)
    best = found[0]
    if best.cost >= FORBIDDEN:
        raise SceneError("two tones are matched to the same mode. Match one to another.")
    gapped = replace(search, skip_cost=UNHEARD).candidates(model, p)[0]

    def solved(guess: Candidate) -> tuple[ModeSet, Candidate]:
        made = _made_of(scene, guess.p, is_wood)
        modes = store.lowest(made, max(12, int(guess.modes.max()) + 5), poll)
        return modes, search.refined(Reduced(modes, wanted), guess.p, guess.modes)

    modes, better = solved(best)
    for _ in range(_SOLVES):
        if abs(better.p - best.p).max() < _SETTLED:
            break
        modes, better = solved(best := better)
    back = np.argsort(order)
    numbers = Reduced(modes, wanted).solve(best.p)[1]
    best = replace(better, p=best.p, modes=np.append(numbers, better.modes[len(numbers) :])[back])
    gapped = replace(gapped, modes=gapped.modes[back])
    hertz = np.array([tone.hertz for tone in tones])
    return Fit(_made_of(scene, best.p, is_wood), modes, hertz, best, found, gapped, bool(patterns))
