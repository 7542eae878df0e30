"""A sweep and its folder. Each case goes in a journal as it ends, so nothing is solved twice."""

import json
import re
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ...solvers.core.errors import suggest
from ...solvers.core.files import staged_folder
from ...solvers.results.result import ResultTable
from ...solvers.studies.sweep_cases import Case, plain
from ..export.results import write_table
from ..render.chart import Chart
from .charting import chart_of
from .measuring import MODES, Outcome, Task
from .pools import Pool

TABLE, PLOT, JOURNAL = "sweep.csv", "sweep.png", "sweep.jsonl"
_MOST_WARNINGS, _MOST_SHOWN = 10, 6


def _label(case: Case) -> str:
    return ", ".join(f"{path}={value}" for path, value in case.items())


class Sweep:
    """`plotted` names columns; with none, it is the modes or a run's first figure."""

    def __init__(self, task: Task, cases: list[Case], folder: Path, plotted: list[str]) -> None:
        self.task, self.cases, self.folder, self._plotted = task, cases, folder, plotted
        self._keys, earlier = [task.key(case) for case in cases], self._journal()
        self.outcomes = {
            n: earlier[key]
            for n, key in enumerate(self._keys)
            if key in earlier and (not task.keeps_files or (folder / self._home(n)).is_dir())
        }
        self.resumed = len(self.outcomes)

    def _journal(self) -> dict[str, Outcome]:
        found = {}
        with suppress(FileNotFoundError), (self.folder / JOURNAL).open("rb") as file:
            for line in file:
                with suppress(ValueError, TypeError):  # a kill may have cut it short
                    key, values, warnings = json.loads(line)
                    found[key] = Outcome(values, warnings)
        return found

    def _home(self, n: int) -> str:
        words = re.sub(r"[^\w.-]+", "", "_".join(map(str, self.cases[n].values())), flags=re.ASCII)
        return f"cases/{words[:60].lstrip('.')}-{self._keys[n][:8]}"

    def run(self, pool: Pool, tell: Callable[[int, str], object]) -> None:
        """`tell` is given the count that is done, with a line for each case as it ends. If it
        raises, the sweep stops. The table and the plot are written either way."""
        left = {n: case for n, case in enumerate(self.cases) if n not in self.outcomes}
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with closing(pool(self.task, left)) as ended:
                for each in ended if left else ():
                    line = self._take(*each) if each else ""
                    tell(len(self.outcomes), line)
        finally:
            if self.outcomes:
                self._write()

    def _take(self, n: int, outcome: Outcome) -> str:
        if outcome.files:
            with staged_folder(self.folder / self._home(n)) as scratch:
                for name, data in outcome.files.items():
                    (scratch / Path(name).name).write_bytes(data)
        if not outcome.error:  # a failed case is tried again next time
            with (self.folder / JOURNAL).open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([self._keys[n], outcome.values, outcome.warnings]))
        self.outcomes[n] = Outcome(outcome.values, outcome.warnings, outcome.error)
        return _label(self.cases[n]) + ": failed" * bool(outcome.error)

    def _write(self) -> None:
        with staged_folder(self.folder) as scratch:
            write_table(self.table(), scratch / TABLE)
            self.chart().picture((1200, 750)).save(scratch / PLOT)

    @property
    def columns(self) -> list[str]:
        """Of what was measured."""
        return list(
            dict.fromkeys(k for n in sorted(self.outcomes) for k in self.outcomes[n].values)
        )

    def plotted(self) -> list[str]:
        columns = self.columns
        usual = columns[: _MOST_SHOWN if self.task.measure == MODES else 1]
        return [each for each in self._plotted if each in columns] or usual

    def chart(self, columns: list[str] | None = None) -> Chart:
        values = {n: outcome.values for n, outcome in self.outcomes.items()}
        return chart_of(self.cases, values, columns or self.plotted())

    def table(self) -> ResultTable:
        """The varied values are in SI."""
        columns, rows = self.columns, []
        for n, case in enumerate(self.cases):
            own = self.outcomes.get(n, Outcome(error="Not run yet."))
            home = [self._home(n) * (not own.error)] * self.task.keeps_files
            figures = map(own.values.get, columns)
            rows.append(
                (*map(plain, case.values()), *figures, *home, own.error, " ".join(own.warnings))
            )
        return ResultTable(
            (*self.cases[0], *columns, *["folder"] * self.task.keeps_files, "error", "warnings"),
            rows,
        )

    def shown(self, columns: list[str] | None = None) -> list[list[str]]:
        """The values as they were typed, with the plotted columns, under their headings."""
        columns = columns or self.plotted()
        rows = [[*self.cases[0], *columns, ""]]
        for n, case in enumerate(self.cases):
            own = self.outcomes.get(n, Outcome())
            figures = (f"{own.values[key]:.6g}" if key in own.values else "-" for key in columns)
            rows.append([*map(str, case.values()), *figures, "failed" * bool(own.error)])
        return rows

    def warnings(self) -> list[str]:
        outcomes, columns = sorted(self.outcomes.items()), self.columns
        failed = [
            f"{_label(self.cases[n])} failed. {own.error}" for n, own in outcomes if own.error
        ]
        found = [
            f"There is no column {each} to plot. {suggest(each, columns)}"
            for each in self._plotted
            if columns and each not in columns
        ] + failed[:_MOST_WARNINGS]
        if len(failed) > _MOST_WARNINGS:
            found.append(
                f"{len(failed) - _MOST_WARNINGS:,} more failed; the table has the reasons."
            )
        if warned := [(n, own.warnings[0]) for n, own in outcomes if own.warnings]:
            n, first = warned[0]
            count = f"The table has warnings for {len(warned):,} of the cases."
            found.append(f"{count} For {_label(self.cases[n])}: {first}")
        return found

    def summary(self) -> dict[str, Any]:
        columns, rows = self.table()
        return {
            "cases": len(self.cases),
            "resumed": self.resumed,
            "failed": sum(bool(outcome.error) for outcome in self.outcomes.values()),
            "rows": [dict(zip(columns, row, strict=True)) for row in rows],
            "files": [TABLE, PLOT, *["cases"] * self.task.keeps_files],
            "warnings": self.warnings(),
        }
