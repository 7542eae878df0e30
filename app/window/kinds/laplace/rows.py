"""The inspector's rows for a Laplace problem's boundary conditions and solver."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from .....solvers.scene.laplace.boundary_conditions import (
    FLUX,
    INSULATED,
    VALUE,
    BoundaryConditionParser,
    BoundaryCondition,
)
from .....solvers.scene.schema import normalise_name
from ....editing.items import Changes
from ....editing.rows import Cell, ChoiceCell, Row, TableEntry, TextCell, default_rows
from ....editing.shape_rows import MIXED, SHAPE_ROW_BUILDERS, condition_row_builders

_DATUM_TIP = "A number, or a formula in x, y, r and theta"


def _datum_cells(
    path: str, datum: BoundaryCondition | None, write: Callable[[Any], Changes]
) -> tuple[Cell, ...]:
    """With no datum, the sides differ."""
    sort = datum.kind if datum else VALUE

    def typed(text: str) -> Changes:
        if not text.strip():
            raise ValueError("Type a number, or a formula in x, y, r and theta.")
        if normalise_name(text) == "insulated":
            return write(INSULATED)
        with suppress(ValueError):
            return write({sort: float(text)})
        return write({sort: text.strip()})

    def chosen(new: str) -> Changes:
        return write({new: datum.expression if datum and not datum.unit else 0})

    chooser = ChoiceCell(f"{path}.sort", sort if datum else MIXED, chosen, (VALUE, FLUX), True)
    return chooser, TextCell(f"{path}.text", datum.text if datum else "", typed)


def _stretch_rows(entry: TableEntry) -> Iterator[Row]:
    yield entry.row(*_datum_cells(entry.path, entry.value, lambda datum: {entry.path: datum}))


def _rows_in_use(is_used: Callable[[TableEntry], bool], entry: TableEntry) -> Iterator[Row]:
    if is_used(entry) or entry.key in entry.table.non_default_keys():
        yield from default_rows(entry)


def _charge_rows(entry: TableEntry) -> Iterator[Row]:
    (row,) = default_rows(entry)
    yield replace(row, cells=(replace(row.cells[0], placeholder="adaptive"),))


# Whether each of these keys has any effect, given the rest of its table.
_IS_USED = {
    "conductivity": lambda entry: entry.table.physics in ("auto", "heat"),
    "permittivity": lambda entry: entry.table.physics in ("auto", "electric"),
    "offset": lambda entry: bool(entry.table.charges),
    "max_charges": lambda entry: not entry.table.charges,
}
LAPLACE_ROW_BUILDERS = {
    **SHAPE_ROW_BUILDERS,
    **condition_row_builders(_datum_cells, INSULATED, _DATUM_TIP),
    **{key: partial(_rows_in_use, is_used) for key, is_used in _IS_USED.items()},
    BoundaryConditionParser: _stretch_rows,
    "charges": _charge_rows,
}
