"""Keeps the solving in step with the editing: the view, the run, the sound and the exports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from ....solvers import Result, Scene, SceneError
from ....solvers.gpu import Gpu
from ....solvers.results.result import Traces
from .editor import Editor
from .slow_motion import Frame
from .worker import FRAME_SECONDS, About, Steps, Ticket, Viewer, Worker


@dataclass(eq=False)
class Job:
    label: str
    then: Callable[[Any], None]
    done: float = 0.0


class Session(QObject):
    started = Signal(About)
    moved = Signal(object)  # Frame; None when there is nothing to show
    traced = Signal(object, bool)  # Traces or None, and whether they are a whole run's
    busied = Signal()  # a job has begun or ended
    progressed = Signal()
    failed = Signal(Exception)
    _solved = Signal(Result)  # by an export, on the worker's thread

    def __init__(self, editor: Editor, gpu: Gpu, device: str) -> None:
        super().__init__()
        self._editor, self.device = editor, device
        self.result: Result | None = None
        self.frame: Frame | None = None
        self.about: About | None = None
        self.jobs: dict[Ticket, Job] = {}
        # The views asked for since the document was opened and not yet outdone, oldest first.
        self._views: list[Ticket] = []
        self._shown: Ticket | None = None
        self._failed: Ticket | None = None
        self._run: Ticket | None = None
        #: What makes the view in place of the kind's own, and whether it outlasts an edit.
        self.viewer: Viewer | None = None
        self._viewer_lasts = False
        self._after_run: list[Callable[[Result], None]] = []
        self._hire(gpu)
        self._solved.connect(self._on_ran)
        editor.opened.connect(self._on_opened)
        editor.changed.connect(self._on_changed)
        editor.rewound.connect(self.seek)

    def _hire(self, gpu: Gpu) -> None:
        self.worker = worker = Worker(gpu, self.device)
        worker.started.connect(self._on_started)
        worker.moved.connect(self._on_moved)
        worker.traced.connect(self._on_traced)
        worker.progressed.connect(self._on_progressed)
        worker.finished.connect(self._on_finished)
        worker.failed.connect(self._on_failed)

    def attach(self, gpu: Gpu) -> None:
        """Start again on another device."""
        old = self.worker
        self.close()
        self._hire(gpu)
        self.worker.paused, self.worker.pace = old.paused, old.pace
        self._on_opened()

    def close(self) -> None:
        self.cancel()
        self._forget_views()
        self.worker.close()

    def _forget_views(self) -> None:
        for ticket in self._views:
            ticket.is_wanted = False
        self._views, self.frame = [], None

    def _on_opened(self) -> None:
        self.stop_run()
        self._forget_views()
        self.moved.emit(None)
        self.viewer = None
        self._view(keeps_time=False)

    def _on_changed(self) -> None:
        latest = self._views[-1].scene if self._views else None
        untitled = {"title": ""}
        if not latest or latest.given() | untitled != self._editor.scene.given() | untitled:
            waiting = self._after_run if self._run else None
            self.stop_run()
            self.viewer = self.viewer if self._viewer_lasts else None
            self._view(keeps_time=True)
            if waiting is not None:  # a run starts again, on the new scene
                self._after_run = waiting
                self.run()

    def review(self, viewer: Viewer | None, lasts: bool = False, keeps_time: bool = True) -> None:
        """Make the view afresh, in another way or in the kind's own. The scene is as it was."""
        scene = self._views[-1].scene if self._views else self._editor.scene
        self.viewer, self._viewer_lasts = viewer, lasts
        self._ask_for(scene, keeps_time)

    def _ask_for(self, scene: Scene, keeps_time: bool) -> None:
        if self._views:
            self._views[-1].is_wanted = False
        ticket = Ticket(scene, self.viewer or self._editor.kind.previewed, not self.viewer)
        self._views.append(ticket)
        self.worker.view(ticket, keeps_time and self.frame is not None)

    def _view(self, keeps_time: bool) -> None:
        self._ask_for(self._editor.scene, keeps_time)
        if self.result:  # live traces are left until the new view's replace them
            self.result = None
            self.traced.emit(None, False)

    def seek(self, time: float, slack: float = 0.0) -> None:
        self.worker.steer(lambda motion: motion.seek(time, slack))

    def set_pace(self, pace: float) -> None:
        self.worker.pace = pace
        self.step(0)  # so that a paused view reports it too

    def restart(self) -> None:
        self.worker.steer(lambda motion: motion.seek(motion.simulation.onset))

    def step(self, frames: int) -> None:
        self.worker.steer(lambda motion: motion.step(frames * FRAME_SECONDS))

    @property
    def is_current(self) -> bool:
        """Whether the frame is one of the scene as it stands."""
        return self._views[-1:] == [self._shown]

    @property
    def is_setting_up(self) -> bool:
        return bool(self._views) and self._views[-1] not in (self._shown, self._failed)

    @property
    def is_running(self) -> bool:
        return self._run is not None

    def run(self, then: Callable[[Result], None] | None = None) -> None:
        if then and then not in self._after_run:
            self._after_run.append(then)
        if self._views and not self._run:
            self._run = ticket = Ticket(self._views[-1].scene)
            self._begin(ticket, Job("Running", self._on_ran), self.worker.running(ticket))

    def with_result(self, action: Callable[[Result], None]) -> None:
        """Act on a run of the scene as it stands, making one first if there is none."""
        if self.result:
            return action(self.result)
        self.run(action)

    def export(
        self,
        label: str,
        make: Callable[[Scene, Result | None], Steps],
        then: Callable[[Any], None],
        needs_run: bool,
    ) -> None:
        """A job on the scene as it stands now, whatever is edited or opened meanwhile."""
        ticket = Ticket(self._views[-1].scene if self._views else self._editor.scene)
        worker, known = self.worker, self.result

        def steps() -> Steps:
            result = known
            if needs_run and not result:
                self._solved.emit(result := (yield from worker.running(ticket)))
            return (yield from make(ticket.scene, result))

        self._begin(ticket, Job(label, then), steps())

    @property
    def is_exporting(self) -> bool:
        return any(ticket is not self._run for ticket in self.jobs)

    def _begin(self, ticket: Ticket, job: Job, steps: Steps) -> None:
        self.jobs[ticket] = job
        self.worker.begin(ticket, steps)
        self.busied.emit()

    def cancel(self) -> None:
        """Every job."""
        self.stop_run()
        for ticket in list(self.jobs):
            self._end(ticket)

    def stop_run(self) -> None:
        if self._run:
            self._end(self._run)
            self.traced.emit(self.result and self.result.traces, bool(self.result))
            self.worker.replot()

    def _end(self, ticket: Ticket) -> Job:
        ticket.is_wanted, job = False, self.jobs.pop(ticket)
        if ticket is self._run:
            self._run, self._after_run = None, []
        self.busied.emit()
        return job

    def _on_ran(self, result: Result) -> None:
        if self._views and result.scene is self._views[-1].scene:
            self.result = result
            self.traced.emit(result.traces, True)

    def _on_started(self, ticket: Ticket, about: About) -> None:
        if ticket in self._views:
            del self._views[: self._views.index(ticket)]
            self.about = about
            self._editor.set_obstacle(None)
            self.started.emit(about)

    def _on_moved(self, ticket: Ticket, frame: Frame) -> None:
        if ticket in self._views:
            self.frame, self._shown = frame, ticket
            self.moved.emit(frame)

    def _on_traced(self, ticket: Ticket, traces: Traces) -> None:
        is_live = [ticket] == self._views[-1:] and not (self.result or self._run)
        if is_live or ticket is self._run:
            self.traced.emit(traces, False)

    def _on_progressed(self, ticket: Ticket, done: float) -> None:
        if ticket in self.jobs and round(100 * done) != round(100 * self.jobs[ticket].done):
            self.jobs[ticket].done = done
            self.progressed.emit()

    def _on_finished(self, ticket: Ticket, made: Any) -> None:
        if ticket in self.jobs:
            waiting = self._after_run if ticket is self._run else []
            for action in (self._end(ticket).then, *waiting):
                action(made)

    def _on_failed(self, ticket: Ticket, error: Exception) -> None:
        if ticket in self.jobs:
            self._end(ticket)
        elif ticket not in self._views:
            return
        self._failed = ticket
        # A newer edit may have mended what an older view failed on.
        if isinstance(error, SceneError) and [ticket] == self._views[-1:]:
            self._editor.set_obstacle(error)
        self.failed.emit(error)
