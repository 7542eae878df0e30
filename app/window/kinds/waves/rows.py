"""The inspector's rows for the parts of a wave tank that need more than the usual ones."""

from collections.abc import Iterator
from dataclasses import replace

from .....solvers.scene.waves.media import (
    ABSORBING,
    WALLS,
    MediumParser,
    Medium,
    resolve_medium,
)
from .....solvers.scene.waves.schema import SIDE_CONDITIONS, TankEdgesParser
from .....solvers.scene.waves.sources import Source
from ....editing.items import Changes
from ....editing.rows import ChoiceCell, Row, TableEntry, default_rows
from ....editing.shape_rows import SHAPE_ROW_BUILDERS
from ....render.style import sentence_case

_OWN = "your own"
_UNSET = {
    "focus": "none",
    "repeat": "never",
    "length": "whole tank",
    "end_speed": "the same",
    "end_density": "the same",
}


def _medium_rows(entry: TableEntry) -> Iterator[Row]:
    assert isinstance(entry.reader, MediumParser)
    value, is_own = entry.value, isinstance(entry.value, Medium)

    def choose(name: str) -> Changes:
        own = Medium.model_validate({"speed": 240}) if value in WALLS else resolve_medium(value)
        unused = {"absorption": None} if value == ABSORBING else {}
        return entry.to_scene_changes({"medium": own if name == _OWN else name} | unused)

    yield entry.row(
        ChoiceCell(entry.path, _OWN if is_own else value, choose, (*entry.reader.names, _OWN))
    )
    if is_own:
        yield from (
            replace(row, label=f"    {row.label}") for row in entry.nested_rows(value, entry.path)
        )


def _side_rows(entry: TableEntry) -> Iterator[Row]:
    sides = entry.table.sides
    shown = sides["left"] if len(set(sides.values())) == 1 else "mixed"
    whole = entry.row(ChoiceCell(entry.path, shown, None, SIDE_CONDITIONS), label="Sides")
    yield replace(whole, help="An open side lets sound out, and a soft one turns it over")
    for name, condition in sides.items():

        def hold(chosen: str, name: str = name) -> Changes:
            new = sides | {name: chosen}
            return {entry.path: chosen if len(set(new.values())) == 1 else new}

        path = f"{entry.path}.{name}"
        cell = ChoiceCell(path, condition, hold, SIDE_CONDITIONS)
        yield Row(f"    {sentence_case(name)}", "What this side does to sound", path, (cell,))


def _order_rows(entry: TableEntry) -> Iterator[Row]:
    yield entry.row(ChoiceCell(entry.path, str(entry.value), None, ("2", "4")))


def _source_choice_rows(entry: TableEntry) -> Iterator[Row]:
    """A new form or signal drops the keys that it has no use for."""
    (row,), source = default_rows(entry), entry.table

    def choose(name: str) -> Changes:
        idle = source.model_copy(update={entry.key: name}).unused_keys
        return entry.to_scene_changes(dict.fromkeys(idle) | {entry.key: name})

    yield replace(row, cells=(replace(row.cells[0], make_changes=choose),))


def _rows_in_use(entry: TableEntry) -> Iterator[Row]:
    match table := entry.table:
        case Source():
            is_idle = entry.key in table.unused_keys
        case Medium() if entry.key == "grading":
            is_idle = not table.is_graded
        case Medium():
            is_idle = entry.key in ("correlation", "seed") and not table.variation
        case _:
            is_idle = entry.key == "absorption" and table.medium != ABSORBING
    # A key that a file has changed stays in view, so that it can be put back.
    if not is_idle or entry.key in table.non_default_keys():
        for row in default_rows(entry):
            unset = _UNSET.get(entry.key) if entry.is_optional else None
            yield replace(row, cells=(replace(row.cells[0], placeholder=unset),)) if unset else row


_SOMETIMES_IDLE = {*Source.keys(), "absorption", "grading", "correlation", "seed", *_UNSET}
TANK_ROW_BUILDERS = {
    **dict.fromkeys(_SOMETIMES_IDLE, _rows_in_use),
    **SHAPE_ROW_BUILDERS,
    **dict.fromkeys(("form", "signal"), _source_choice_rows),
    MediumParser: _medium_rows,
    TankEdgesParser: _side_rows,
    "order": _order_rows,
}
