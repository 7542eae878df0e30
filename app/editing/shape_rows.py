"""The inspector's rows for a shape and the conditions along it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...solvers.scene.shapes import SHAPES
from ..render.style import sentence
from . import conditions, figures
from .contour import SIDE_FORMS, Contour
from .items import Changes
from .rows import Cell, Entry, Makers, Number, Options, Pager, Row, point_cells

# The conditions of more sides than this are shown one at a time.
_MOST_SIDES = 6
MIXED = "mixed"


def _shape(entry: Entry) -> Iterator[Row]:
    shape = entry.table

    def convert(name: str) -> Changes:
        return entry.own(figures.converted(shape, name))

    yield replace(
        entry.row(Options(entry.path, entry.value, convert, tuple(SHAPES))),
        help="A polygon or a path has vertices to drag",
    )
    if not figures.is_freeform(shape):
        return
    box = figures.local_box(shape)
    for axis, name in enumerate(("width", "height")):
        size = float(box[1, axis] - box[0, axis])

        def resize(wanted: float, axis: int = axis, size: float = size) -> Changes:
            if not wanted > 0:
                raise ValueError("Give a size above zero.")
            factors = np.where(np.arange(2) == axis, wanted / size, 1)
            return entry.own(figures.scaled(shape, factors, box.mean(axis=0)))

        path = f"{entry.parent}.{name}"
        yield Row(sentence(name), "Stretches the whole shape", path, (Number(path, size, resize),))


def _vertex_pager(entry: Entry, label: str) -> tuple[Row, int]:
    shape, n = entry.table, entry.page(len(entry.value))

    def add() -> Changes:
        contour = Contour.of(shape)
        return entry.own(figures.redrawn(shape, contour.split(n % len(contour.sides), 0.5)))

    def remove() -> Changes:
        contour = Contour.of(shape)
        vertex = (n + (entry.key == "segments")) % len(contour.sides)
        return entry.own(figures.redrawn(shape, contour.without_vertex(vertex)))

    return entry.row(Pager(entry.path, n, None, len(entry.value), add, remove), label=label), n


def _points(entry: Entry) -> Iterator[Row]:
    pager, n = _vertex_pager(entry, "Vertex")
    yield pager
    path = f"{entry.path}.{n}"
    yield Row(
        "Position",
        "Before the shape is turned and moved",
        path,
        (*point_cells(path, entry.value[n]),),
    )


def _segments(entry: Entry) -> Iterator[Row]:
    (pager, n), shape = _vertex_pager(entry, "Segment"), entry.table
    segment, path = entry.value[n], f"{entry.path}.{n}"

    def bend(form: str) -> Changes:
        return entry.own(figures.redrawn(shape, Contour.of(shape).with_form(n, form)))

    form = "arc" if segment.via else "curve" if segment.controls else "line"
    yield pager
    yield Row(
        "Form", "A curve is a Bézier", f"{path}.form", (Options(path, form, bend, SIDE_FORMS),)
    )
    yield from entry.inner(segment, path)


SHAPE_ROWS: Makers = {"shape": _shape, "points": _points, "segments": _segments}


# From a path, the condition there or None if the sides differ, and what makes changes of a new one.
ConditionCells = Callable[[str, Any, Callable[[Any], Changes]], tuple[Cell, ...]]


def condition_rows(
    cells: ConditionCells,
    usual: Any,
    advice: str,
    details: Callable[..., Iterable[Row]] = lambda *_: (),
) -> Makers:
    """For boundaries whose sides and stretches have conditions. A new stretch has the `usual`.
    `details` is called as `cells` is, for rows to put below."""

    def edges(entry: Entry) -> Iterator[Row]:
        shape, sides = entry.table, entry.table.side_conditions()
        same = len(set(sides)) == 1
        whole = entry.path, sides[0] if same else None, lambda new: {entry.path: new}
        yield replace(entry.row(*cells(*whole)), help=f"The whole boundary. {advice}")
        yield from details(*whole)
        shown = range(len(sides) if len(sides) > 1 else 0)
        if len(sides) > _MOST_SIDES:
            path = f"{entry.path}.side"
            shown = [min(entry.pages.get(path, 0), len(sides) - 1)]
            yield Row(
                "Side", "Which side is shown", path, (Pager(path, shown[0], None, len(sides)),)
            )
        for n in shown:

            def hold(condition: Any, n: int = n) -> Changes:
                return entry.own(conditions.with_side(shape, n, condition))

            name = shape.side_names[n] if shape.side_names else f"side {n + 1}"
            path = f"{entry.path}.{name if shape.side_names else n}"
            yield Row(f"    {sentence(name)}", advice, path, cells(path, sides[n], hold))
            yield from () if same else details(path, sides[n], hold)

    def stretches(entry: Entry) -> Iterator[Row]:
        held, n = entry.value, entry.page(len(entry.value))
        new = {"from": 0.1, "to": 0.2, "condition": usual}
        pager = Pager(
            entry.path, n, None, len(held),
            add=lambda: {entry.path: (*held[: n + 1], new, *held[n + 1 :])},
            remove=lambda: {entry.path: held[:n] + held[n + 1 :] or None},
        )  # fmt: skip
        yield entry.row(pager, label="Stretch")
        if held:
            inner = entry.inner(held[n], f"{entry.path}.{n}")
            yield from (replace(row, label=f"    {row.label}") for row in inner)

    return {"edges": edges, "stretches": stretches}
