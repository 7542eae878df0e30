"""The inspector's rows for a wave tank's media, sides, sources and optional keys."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from .....solvers.scene.waves.media import ABSORBING, WALLS, Medium, MediumParser, resolve_medium
from .....solvers.scene.waves.schema import SIDE_CONDITIONS, TankEdgesParser
from .....solvers.scene.waves.sources import Source
from ....editing.items import Changes
from ....editing.rows import ChoiceCell, Row, RowBuilders, TableEntry, default_rows, replace_cell
from ....editing.shape_rows import INDENT, MIXED, SHAPE_ROW_BUILDERS
from ....render.style import sentence_case

# The speed of sound in a wall that is turned into a medium, in m/s. It is 0.7 of that in air.
_DEFAULT_MEDIUM_SPEED = 240
# What an empty box means, for the keys where it is not "automatic".
_PLACEHOLDERS = {
    "focus": "none",
    "repeat": "never",
    "length": "whole tank",
    "end_speed": "the same",
    "end_density": "the same",
}
# The keys that `_is_used` may find to have no effect.
_CONDITIONAL_KEYS = (*Source.keys(), "absorption", "grading", "correlation", "seed")


def _medium_rows(entry: TableEntry) -> Iterator[Row]:
    """Yield the choice of medium, and below it the constants of one that is given as a table."""
    assert isinstance(entry.reader, MediumParser)
    custom_label = "your own"
    medium = entry.value

    def choose(name: str) -> Changes:
        changes: Changes = {"medium": _as_medium_table(medium) if name == custom_label else name}
        if medium == ABSORBING:
            changes["absorption"] = None
        return entry.to_scene_changes(changes)

    is_custom = isinstance(medium, Medium)
    names = (*entry.reader.names, custom_label)
    yield entry.row(ChoiceCell(entry.path, custom_label if is_custom else medium, choose, names))
    if is_custom:
        for row in entry.nested_rows(medium, entry.path):
            yield replace(row, label=INDENT + row.label)


def _as_medium_table(medium: str | Medium) -> Medium:
    """Return the constants of a medium. A wall, which has none, gets a default speed."""
    if medium in WALLS:
        return Medium.model_validate({"speed": _DEFAULT_MEDIUM_SPEED})
    return resolve_medium(medium)


def _side_rows(entry: TableEntry) -> Iterator[Row]:
    """Yield the boundary condition of the whole tank, and then that of each side."""
    sides = entry.table.sides

    def set_side(side: str, condition: str) -> Changes:
        new_sides = sides | {side: condition}
        is_uniform = len(set(new_sides.values())) == 1
        return {entry.path: condition if is_uniform else new_sides}

    common = sides["left"] if len(set(sides.values())) == 1 else MIXED
    row = entry.row(ChoiceCell(entry.path, common, names=SIDE_CONDITIONS), label="Sides")
    yield replace(row, help="An open side lets sound out, and a soft one turns it over")
    for side, condition in sides.items():
        path = f"{entry.path}.{side}"
        cell = ChoiceCell(path, condition, partial(set_side, side), SIDE_CONDITIONS)
        yield Row(INDENT + sentence_case(side), "What this side does to sound", path, (cell,))


def _order_rows(entry: TableEntry) -> Iterator[Row]:
    """Yield the choice of the finite differences' order of accuracy."""
    yield entry.row(ChoiceCell(entry.path, str(entry.value), names=("2", "4")))


def _source_type_rows(entry: TableEntry) -> Iterator[Row]:
    """Yield the choice of a source's form or signal. Choosing drops the keys left unused."""

    def choose(name: str) -> Changes:
        unused_keys = entry.table.model_copy(update={entry.key: name}).unused_keys
        return entry.to_scene_changes(dict.fromkeys(unused_keys) | {entry.key: name})

    for row in default_rows(entry):
        yield replace_cell(row, make_changes=choose)


def _is_used(table: Any, key: str) -> bool:
    """Return whether a key has any effect, given the rest of its table."""
    if isinstance(table, Source):
        return key not in table.unused_keys
    if key == "grading":
        return table.is_graded
    if key in ("correlation", "seed") and isinstance(table, Medium):
        return bool(table.variation)
    if key == "absorption":
        return table.medium == ABSORBING
    return True


def _rows_if_used(entry: TableEntry) -> Iterator[Row]:
    """Yield a key's rows if it has an effect, or if it has been changed and may need resetting."""
    if _is_used(entry.table, entry.key) or entry.key in entry.table.non_default_keys():
        placeholder = _PLACEHOLDERS.get(entry.key) if entry.is_optional else None
        for row in default_rows(entry):
            yield replace_cell(row, placeholder=placeholder) if placeholder else row


# A later entry for a key replaces an earlier one.
TANK_ROW_BUILDERS: RowBuilders = {
    **dict.fromkeys((*_CONDITIONAL_KEYS, *_PLACEHOLDERS), _rows_if_used),
    **SHAPE_ROW_BUILDERS,
    "form": _source_type_rows,
    "signal": _source_type_rows,
    "order": _order_rows,
    MediumParser: _medium_rows,
    TankEdgesParser: _side_rows,
}
