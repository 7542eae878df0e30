"""The inspector's rows for what only a plate has."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .....solvers import SceneError
from .....solvers.core.units import FREQUENCY, ROTATIONAL_STIFFNESS, EDGE_STIFFNESS, TIME
from .....solvers.scene.edges import CLAMPED, CONDITIONS, ELASTIC, Spring
from .....solvers.scene.materials import (
    Material,
    MaterialParser,
    DecayParser,
    material_library,
    personal_library,
    resolve_material,
)
from ....editing.items import Changes
from ....editing.rows import (
    Cell,
    ChoiceCell,
    NumberCell,
    Row,
    RowBuilders,
    TableEntry,
    default_rows,
)
from ....editing.shape_rows import MIXED, SHAPE_ROW_BUILDERS, condition_row_builders

_OWN, _PLATES = "your own", "the plate's"
USUAL_SPRING = Spring.model_validate({"rotational_stiffness": 100})
# What an empty box means, where it is not "automatic".
_UNSET = {"end_thickness": "no taper", "end_frequency": "no sweep"}
_UNSET |= dict.fromkeys(("end_height", "end_force"), "the same")
_UNSET |= dict.fromkeys(("youngs_modulus_across", "shear_modulus"), "isotropic")
_IN_USE: dict[str, Callable[[Any], bool]] = {
    "grain_angle": lambda plate: plate.material_constants.is_wood,
    "taper": lambda plate: plate.end_thickness is not None,
    "taper_angle": lambda plate: plate.end_thickness is not None and plate.taper == "linear",
    **dict.fromkeys(("modes", "tolerance"), lambda run: run.engine != "grid"),
    **dict.fromkeys(("cells", "time_step"), lambda run: run.engine != "modal"),
    **dict.fromkeys(("interval", "end_force"), lambda strike: strike.count > 1),
    **dict.fromkeys(("static", "drive", "experiment"), lambda _: False),
    "name": lambda table: not isinstance(table, Material),
}
_GONGS_OWN = "dome_height", "rim", "band", "nonlinear"
_NOT_A_GONGS = "end_thickness", "tension", "modes", "tolerance", "cells", "time_step"


def _rows_if_changed(entry: TableEntry) -> Iterator[Row]:
    return default_rows(entry) if entry.key in entry.table.non_default_keys() else iter(())


def _rows_in_use(entry: TableEntry) -> Iterator[Row]:
    """A key that a file has changed stays in view, so that it can be put back."""
    is_changed = entry.key in entry.table.non_default_keys() - {"static", "drive"}
    if _IN_USE.get(entry.key, bool)(entry.table) or is_changed:
        for row in default_rows(entry):
            unset = _UNSET.get(entry.key)
            yield replace(row, cells=(replace(row.cells[0], placeholder=unset),)) if unset else row


def _wood_rows(entry: TableEntry) -> Iterator[Row]:
    """The two moduli come and go together."""
    keys, (_, across, shear) = ("youngs_modulus_across", "shear_modulus"), entry.table.moduli

    def write(value: float | None) -> Changes:
        both = dict(zip(keys, (across, shear) if value else (None, None), strict=True))
        return entry.to_scene_changes(both | {entry.key: value})

    (row,) = _rows_in_use(entry)
    yield replace(row, cells=(replace(row.cells[0], make_changes=write),))


def _material_rows(entry: TableEntry) -> Iterator[Row]:
    def choose(name: str) -> Changes:
        own = Material.model_validate(
            resolve_material(entry.value or "spruce").given() | {"name": ""}
        )
        return {entry.path: {_OWN: own, _PLATES: None}.get(name, name)}

    saved: dict[str, Material] = {}
    with suppress(SceneError):  # saving to a spoiled library says what is wrong with it
        saved = personal_library()
    is_own = isinstance(entry.value, Material)
    shown = next((k for k in saved if saved[k] == entry.value), _OWN) if is_own else entry.value
    names = (*[_PLATES] * entry.is_optional, *material_library(), *saved, _OWN)
    yield entry.row(ChoiceCell(entry.path, shown or _PLATES, choose, names))
    if is_own:
        inner = entry.nested_rows(entry.value, entry.path)
        yield from (replace(row, label=f"    {row.label}") for row in inner)


def _decay_rows(entry: TableEntry) -> Iterator[Row]:
    usual = entry.table.material_constants.decay if entry.is_optional else "none"
    if usual == "none":
        usual = Material.model_fields["decay"].default
    ways = {"the material's": None} if entry.is_optional else {}
    ways |= {"two points": entry.value if isinstance(entry.value, tuple) else usual, "none": "none"}
    way = next(name for name, value in ways.items() if value == entry.value)
    yield entry.row(ChoiceCell(entry.path, way, lambda name: {entry.path: ways[name]}, tuple(ways)))
    points: Any = entry.value if way == "two points" else ()
    for n, (frequency, time) in enumerate(points):
        path = f"{entry.path}.{n}"
        cells = (
            NumberCell(f"{path}.0", frequency, None, FREQUENCY),
            NumberCell(f"{path}.1", time, None, TIME),
        )
        yield Row(
            f"    {('Low', 'High')[n]} T60", "A frequency, and its time to fall 60 dB", path, cells
        )


def _condition_cells(
    path: str, condition: Any, write: Callable[[Any], Changes]
) -> tuple[Cell, ...]:
    def choose(name: str) -> Changes:
        return write(USUAL_SPRING if name == ELASTIC else name)

    name = ELASTIC if isinstance(condition, Spring) else condition or MIXED
    return (ChoiceCell(path, name, choose, (*CONDITIONS, ELASTIC)),)


def _spring_rows(path: str, condition: Any, write: Callable[[Any], Changes]) -> Iterator[Row]:
    for key, label, dimension, unset in (
        ("stiffness", "Spring", EDGE_STIFFNESS, "rigid"),
        ("rotational_stiffness", "Hinge", ROTATIONAL_STIFFNESS, "0"),
    ) if isinstance(condition, Spring) else ():  # fmt: skip

        def changed(value: float | None, key: str = key) -> Changes:
            keys = condition.given() | {key: value}
            return write(
                Spring.model_validate(
                    {k: v for k, v in keys.items() if v is not None} or {"rotational_stiffness": 0}
                )
            )

        cell = NumberCell(
            f"{path}.{key}", getattr(condition, key), changed, dimension, None, False, True, unset
        )
        yield Row(
            f"        {label}", Spring.model_fields[key].description or "", cell.path, (cell,)
        )


def _stretch_rows(entry: TableEntry) -> Iterator[Row]:
    arguments = entry.path, entry.value, lambda new: {entry.path: new}
    yield entry.row(*_condition_cells(*arguments))
    yield from _spring_rows(*arguments)


PLATE_ROW_BUILDERS: RowBuilders = {
    **SHAPE_ROW_BUILDERS,
    **condition_row_builders(_condition_cells, CLAMPED, "How it is held", _spring_rows),
    **dict.fromkeys((*_IN_USE, *_UNSET), _rows_in_use),
    **dict.fromkeys(("youngs_modulus_across", "shear_modulus"), _wood_rows),
    MaterialParser: _material_rows,
    DecayParser: _decay_rows,
    "condition": _stretch_rows,
    **dict.fromkeys(_GONGS_OWN, _rows_if_changed),
}
GONG_ROW_BUILDERS: RowBuilders = {
    **PLATE_ROW_BUILDERS,
    **dict.fromkeys(_GONGS_OWN, default_rows),
    "rim": lambda entry: (replace(row, label="If clamped") for row in default_rows(entry)),
    **dict.fromkeys(_NOT_A_GONGS, _rows_if_changed),
}
