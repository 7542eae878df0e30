"""The Jobs menu. A dialog is loaded and made only when it is first wanted."""

from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from ..common.tasks import Errand

if TYPE_CHECKING:
    from ..commands import Commands
    from ..main_window import MainWindow
    from .dialog import JobDialog


@dataclass(frozen=True)
class Job:
    """`dialog` is a class's `module:name`, below the window's package."""

    name: str
    icon: str
    dialog: str


SWEEP = Job("Sweep", "chart-line", "jobs.sweep:SweepDialog")


class Jobs:
    def __init__(self, window: "MainWindow", commands: "Commands", menu: QMenu) -> None:
        self._window, self.dialogs = window, dict[Job, "JobDialog"]()
        own = [job for kind in window.editor.kinds.values() for job in kind.jobs]
        self.actions = {
            job: commands.action(menu, f"{job.name}…", job.icon, "", partial(self.open, job))
            for job in (*own, SWEEP)
        }

    def offer(self, jobs: tuple[Job, ...]) -> None:
        for job, action in self.actions.items():
            action.setEnabled(job in (*jobs, SWEEP))
            if (dialog := self.dialogs.get(job)) and not (
                action.isEnabled() or dialog.errand.is_busy
            ):
                dialog.hide()

    def open(self, job: Job) -> None:
        if job not in self.dialogs:
            package = __name__.rsplit(".", 2)[0]
            self.dialogs[job] = resolve_name(f"{package}.{job.dialog}")(self._window)
            self.dialogs[job].setWindowTitle(job.name)
        self.dialogs[job].show()
        self.dialogs[job].raise_()

    @property
    def is_busy(self) -> bool:
        return any(dialog.errand.is_busy for dialog in self.dialogs.values())

    def close(self) -> None:
        for dialog in self.dialogs.values():
            dialog.hide()
            for errand in dialog.findChildren(Errand):
                errand.stop(patience=3)
