"""The Jobs menu. A dialog is loaded and made only when it is first wanted."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtWidgets import QDialog, QMenu, QWidget

from ..common.actions import ActionFactory
from ..common.tasks import BackgroundTask
from .dialog import JobDialog
from .job import Job, JobContext


def _sweep_dialog(parent: QWidget, context: JobContext) -> QDialog:
    from .sweep import SweepDialog

    return SweepDialog(parent, context)


# The job that every kind of scene has.
SWEEP = Job("Sweep", "chart-line", _sweep_dialog)


class JobMenu:
    """Has an action for each job of any kind, and the dialogs that have been opened."""

    def __init__(
        self,
        parent: QWidget,
        menu: QMenu,
        actions: ActionFactory,
        context: JobContext,
        jobs: Iterable[Job],
    ) -> None:
        self._parent = parent
        self._context = context
        self.dialogs: dict[Job, QDialog] = {}
        self.actions = {
            job: actions.add(menu, f"{job.name}…", job.icon, "", partial(self.open, job))
            for job in dict.fromkeys([*jobs, SWEEP])
        }

    def offer(self, jobs: tuple[Job, ...]) -> None:
        """Enable one kind's jobs and the sweep, and put away the idle dialogs of any others."""
        for job, action in self.actions.items():
            action.setEnabled(job in (*jobs, SWEEP))
            dialog = self.dialogs.get(job)
            if dialog and not action.isEnabled() and not _is_busy(dialog):
                dialog.hide()

    def open(self, job: Job) -> None:
        """Show a job's dialog."""
        if job not in self.dialogs:
            self.dialogs[job] = job.make_dialog(self._parent, self._context)
            self.dialogs[job].setWindowTitle(job.name)
        self.dialogs[job].show()
        self.dialogs[job].raise_()

    @property
    def is_busy(self) -> bool:
        """Whether any job is under way."""
        return any(map(_is_busy, self.dialogs.values()))

    def close(self) -> None:
        """Stop every job, and wait for it to tidy up."""
        for dialog in self.dialogs.values():
            dialog.hide()
            for task in dialog.findChildren(BackgroundTask):
                task.close()


def _is_busy(dialog: QDialog) -> bool:
    return isinstance(dialog, JobDialog) and dialog.task.is_busy
