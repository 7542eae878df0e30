"""Keeps the solving in step with the editing: the view on the canvas, whole runs, and exports.

An edit only asks for a new view, and returns. The view is set up by a `BackgroundTask` and advanced
by the `Worker`. Until its first frame comes, the old one is marked as stale.
"""

import math
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from ....solvers.core.errors import SceneError
from ....solvers.core.progress import Progress
from ....solvers.dispatch import start_preview, start_whole_run
from ....solvers.gpu.device import Gpu
from ....solvers.modal.model import ModalModel
from ....solvers.plate.mode_solver import ModeSolver
from ....solvers.results.result import Result
from ....solvers.results.simulation import RunOptions, Simulation
from ....solvers.scene.base import Scene
from ..common.tasks import BackgroundTask
from .editor import Editor
from .freshness import Freshness
from .slow_motion import Frame
from .worker import FRAME_SECONDS, FinishedRun, Request, SimulationInfo, Value, Worker

# In a drag, a set-up may go on for this many seconds though the pointer has moved again.
DRAG_GRACE_SECONDS = 0.3
# Set-ups that take less than this many seconds keep up with editing. Then the field and the plots
# are marked as stale only if they have not been replaced within these times.
_QUICK_SETUP_SECONDS = 0.2
_FIELD_DELAY_SECONDS = 0.3
_PLOT_DELAY_SECONDS = 0.8

# Sets up the simulation that the canvas shows, on a background thread.
ViewFactory = Callable[[Scene, RunOptions, ModeSolver, Progress], Simulation]


class SessionJob(NamedTuple):
    """A run or an export that is under way, with its name for the status bar."""

    label: str
    task: BackgroundTask


class Session(QObject):
    """The state of solving for one editor. It has no widgets."""

    view_started = Signal(SimulationInfo)
    frame_changed = Signal(object)  # Frame; None when there is nothing to show
    plot_data_changed = Signal(object, bool)  # or None; and whether it is of a whole run
    paused_changed = Signal()
    jobs_changed = Signal()
    progressed = Signal()  # a job, the view's set-up, or the refinement of a draft
    run_requested = Signal()
    failed = Signal(Exception)

    def __init__(self, editor: Editor, gpu: Gpu, device: str) -> None:
        super().__init__()
        self._editor = editor
        self.device = device
        self.solver = ModeSolver()
        #: The scene that is being solved: the editor's, but for changes to its title.
        self.scene = editor.scene
        #: The latest frame, and what is known of its simulation.
        self.frame: Frame | None = None
        self.info: SimulationInfo | None = None
        self.field_freshness = Freshness(self)
        self.plot_freshness = Freshness(self)
        #: The fraction that is done of any solve which will replace a draft.
        self.refinement: float | None = None
        self.jobs: list[SessionJob] = []

        self._rules = editor.rules
        self._view_task = BackgroundTask(self)
        self._view_task.progressed.connect(self.progressed)
        self._lasting_factory: ViewFactory | None = None
        # The views asked for that may still be shown, oldest first; and the ones last heard of.
        self._requests: list[Request] = []
        self._shown: Request | None = None
        self._failed: Request | None = None
        self._setup_seconds = math.inf
        self._has_plot_data = False

        self._finished: FinishedRun | None = None
        self._run: tuple[Request, SessionJob] | None = None
        self._after_run: list[Callable[[Result], None]] = []

        self._start_worker(gpu)
        editor.opened.connect(self._on_opened)
        editor.changed.connect(self._on_changed)
        editor.seek_requested.connect(self._on_seek_requested)

    def _start_worker(self, gpu: Gpu) -> None:
        self.worker = Worker(gpu)
        self.worker.view_started.connect(self._on_view_started)
        self.worker.frame_ready.connect(self._on_frame)
        self.worker.plot_data_ready.connect(self._on_plot_data)
        self.worker.view_failed.connect(self._on_view_failed)

    def attach(self, gpu: Gpu) -> None:
        """Start again on another device."""
        old = self.worker
        self.close()
        self._start_worker(gpu)
        self.worker.is_paused, self.worker.pace = old.is_paused, old.pace
        self._on_opened()

    def close(self) -> None:
        """Stop all solving, and wait for its threads."""
        tasks = [self._view_task, *(job.task for job in self.jobs)]
        self.cancel_jobs()
        for task in tasks:
            task.close()
        self._requests, self.frame = [], None
        self.worker.close()

    @property
    def options(self) -> RunOptions:
        """How the window runs a scene: on its own device, and keeping what pictures need."""
        return RunOptions(self.device, gpu=self.worker.gpu, watched=True)

    # The view.

    @property
    def is_current(self) -> bool:
        """Whether the frame is one of the view that was last asked for."""
        return bool(self._requests) and self._requests[-1] is self._shown

    @property
    def is_setting_up(self) -> bool:
        """Whether the view that was last asked for has neither given a frame nor failed."""
        return bool(self._requests) and self._requests[-1] not in (self._shown, self._failed)

    @property
    def setup_fraction(self) -> float:
        """The fraction of the view's set-up that is done."""
        return self._view_task.fraction

    def show_run(self, modes: ModalModel | None = None) -> None:
        """Show the scene's own run. A struck plate is summed from `modes`, if they are given."""
        self._lasting_factory = None
        self._request_view(partial(start_preview, modes=modes), is_scene_run=True, keeps_time=True)

    def show_view(self, factory: ViewFactory, outlasts_edits: bool, keeps_time: bool) -> None:
        """Show another simulation of the scene, until `show_run` or an edit it does not outlast."""
        self._lasting_factory = factory if outlasts_edits else None
        self._request_view(factory, is_scene_run=False, keeps_time=keeps_time)

    def set_refinement(self, fraction: float | None) -> None:
        """Note how far the solve that will replace a draft has got. None if there is none."""
        self.refinement = fraction
        self.progressed.emit()

    def _on_opened(self) -> None:
        self.stop_run()
        self._clear_view()
        self._follow_scene()

    def _on_changed(self) -> None:
        untitled = {"title": ""}
        if (
            self._requests
            and self.scene.given() | untitled == self._editor.scene.given() | untitled
        ):
            return
        after_run = self._after_run if self._run else None
        self.stop_run()
        if self._editor.rules is not self._rules:  # another experiment's field is no guide at all
            self._clear_view()
        self._follow_scene()
        self._expire(self.field_freshness, bool(self.frame), _FIELD_DELAY_SECONDS)
        self._expire(self.plot_freshness, self._has_plot_data, _PLOT_DELAY_SECONDS)
        if after_run is not None:  # a run starts again, on the new scene
            self._after_run = after_run
            self._start_run()

    def _clear_view(self) -> None:
        self._rules = self._editor.rules
        self._requests, self._lasting_factory, self._setup_seconds = [], None, math.inf
        self.frame = self.info = None
        self.field_freshness.renew()
        self.frame_changed.emit(None)
        self._set_plot_data(None, is_complete=False)

    def _follow_scene(self) -> None:
        """Take up the editor's scene, and ask for a view of it."""
        self.scene = self.worker.current_scene = self._editor.scene
        self._finished = None
        factory = self._lasting_factory
        self._request_view(factory or start_preview, is_scene_run=not factory, keeps_time=True)

    def _request_view(self, factory: ViewFactory, is_scene_run: bool, keeps_time: bool) -> None:
        request = Request(self.scene, is_scene_run)
        worker, options, solver = self.worker, self.options, self.solver
        keeps_time = keeps_time and self.frame is not None

        def set_up(progress: Progress) -> float:
            began = perf_counter()
            worker.show(request, factory(request.scene, options, solver, progress), keeps_time)
            return perf_counter() - began

        self._requests.append(request)
        grace = DRAG_GRACE_SECONDS if self._editor.is_dragging else 0.0
        on_failure = partial(self._on_view_failed, request)
        self._view_task.start(set_up, self._on_set_up, on_failure, grace)
        self.progressed.emit()

    def _on_set_up(self, seconds: float) -> None:
        self._setup_seconds = seconds

    def _expire(self, freshness: Freshness, is_shown: bool, delay: float) -> None:
        """Mark something as stale: at once, or after `delay` if set-ups keep up with the edits."""
        if is_shown:
            freshness.expire(delay if self._setup_seconds < _QUICK_SETUP_SECONDS else 0.0)

    def _renew(self, freshness: Freshness, request: Request, delay: float) -> None:
        """Note that something now shows the result of a request, which may be obsolete."""
        if request.scene is self.scene:
            freshness.renew()
        elif not freshness.is_stale:  # it is keeping up with a drag, so its time starts again
            freshness.renew()
            self._expire(freshness, True, delay)

    def _on_view_started(self, request: Request, info: SimulationInfo) -> None:
        if request in self._requests:
            del self._requests[: self._requests.index(request)]
            self.info = info
            if request.scene is self.scene:
                self._editor.set_solver_error(None)
            self.view_started.emit(info)

    def _on_frame(self, request: Request, frame: Frame) -> None:
        if request in self._requests:
            is_first = request is not self._shown
            self.frame, self._shown = frame, request
            if is_first:
                self._renew(self.field_freshness, request, _FIELD_DELAY_SECONDS)
            self.frame_changed.emit(frame)

    def _on_plot_data(self, request: Request, data: object) -> None:
        is_of_run = self._run and request is self._run[0]
        is_of_view = request in self._requests and not (self._finished or self._run)
        if is_of_run or is_of_view:
            self._has_plot_data = True
            self.plot_data_changed.emit(data, False)
            self._renew(self.plot_freshness, request, _PLOT_DELAY_SECONDS)

    def _set_plot_data(self, data: object, is_complete: bool) -> None:
        self._has_plot_data = data is not None
        self.plot_data_changed.emit(data, is_complete)
        self.plot_freshness.renew()

    def _on_view_failed(self, request: Request, error: Exception) -> None:
        # A newer edit may have mended what an older view failed on.
        if not self._requests or request is not self._requests[-1]:
            return
        self._failed = request
        if self.frame and self.frame.scene is not self.scene:
            self.field_freshness.expire(0.0)
        if isinstance(error, SceneError):
            self._editor.set_solver_error(error)
        self.failed.emit(error)
        self.progressed.emit()

    # The view's clock.

    @property
    def is_paused(self) -> bool:
        """Whether the slow motion is paused."""
        return self.worker.is_paused

    def set_paused(self, is_paused: bool) -> None:
        """Pause the slow motion, or let it go on."""
        self.worker.is_paused = is_paused
        self.paused_changed.emit()

    def set_pace(self, pace: float) -> None:
        """Make the slow motion this many times faster than usual."""
        self.worker.pace = pace
        self.worker.with_view(lambda view: view.step(0))  # so that a paused view reports it too

    def seek(self, time: float, slack: float = 0.0) -> None:
        """Pause at a simulated time, or at a kept frame that is within `slack` seconds of it."""
        self.set_paused(True)
        self.worker.with_view(lambda view: view.seek(time, slack))

    def step(self, frames: int) -> None:
        """Pause, and go on or back by this many frames."""
        self.set_paused(True)
        self.worker.with_view(lambda view: view.step(frames * FRAME_SECONDS))

    def restart(self) -> None:
        """Go back to when the field first moves."""
        self.worker.with_view(lambda view: view.seek(view.simulation.onset))

    def _on_seek_requested(self, time: float) -> None:
        self.worker.with_view(lambda view: view.seek(time))
        self.set_paused(False)

    # Runs and exports.

    @property
    def result(self) -> Result | None:
        """The result of a whole run of the scene as it stands, if there has been one."""
        return self._finished.result if self._finished else None

    @property
    def is_running(self) -> bool:
        """Whether a whole run is under way."""
        return self._run is not None

    @property
    def is_exporting(self) -> bool:
        """Whether any job other than the run is under way."""
        return len(self.jobs) > self.is_running

    def run(self, then: Callable[[Result], None] | None = None) -> None:
        """Run the scene to its end, and call `then`. An edit meanwhile starts the run again."""
        self.run_requested.emit()
        self._join_run(then)

    def with_result(self, action: Callable[[Result], None]) -> None:
        """Act on a run of the scene as it stands, making one first if there is none."""
        if self.result:
            action(self.result)
        else:
            self._join_run(action)

    def export(
        self,
        label: str,
        work: Callable[[Scene, Result | None, Progress], Value],
        then: Callable[[Value], object],
        needs_run: bool,
    ) -> None:
        """Do a job on the scene as it stands now, whatever is edited or opened meanwhile."""
        request, result, run_scene = Request(self.scene), self.result, self._scene_runner()

        def run_and_work(progress: Progress) -> tuple[FinishedRun | None, Value]:
            if result or not needs_run:
                return None, work(request.scene, result, progress)
            finished = run_scene(request, progress.part(0, 0.5))
            return finished, work(request.scene, finished.result, progress.part(0.5, 1))

        def on_done(outcome: tuple[FinishedRun | None, Value]) -> None:
            finished, value = outcome
            if finished:
                self._keep_run(finished)
            then(value)

        self._start_job(label, run_and_work, on_done)

    def stop_run(self) -> None:
        """Cancel the whole run, if there is one, and let the plots go back to what they showed."""
        if self._run:
            self._end_job(self._run[1])
            if self._finished:
                self._set_plot_data(self._finished.plot_data, is_complete=True)
            self.worker.replot()

    def cancel_jobs(self) -> None:
        """Cancel the run and every export."""
        self.stop_run()
        for job in list(self.jobs):
            self._end_job(job)

    def _scene_runner(self) -> Callable[[Request, Progress], FinishedRun]:
        """Return a function that a background thread can call to set a scene up and run it."""
        worker, options, solver = self.worker, self.options, self.solver
        return lambda request, progress: worker.run(
            request, *start_whole_run(request.scene, options, solver, progress)
        )

    def _join_run(self, then: Callable[[Result], None] | None) -> None:
        if then and then not in self._after_run:
            self._after_run.append(then)
        if self._requests and not self._run:
            self._start_run()

    def _start_run(self) -> None:
        request, actions = Request(self.scene), self._after_run

        def on_done(finished: FinishedRun) -> None:
            self._keep_run(finished)
            for action in actions:
                action(finished.result)

        self._run = (
            request,
            self._start_job("Running", partial(self._scene_runner(), request), on_done),
        )
        self.jobs_changed.emit()

    def _keep_run(self, finished: FinishedRun) -> None:
        if finished.result.scene is self.scene:
            self._finished = finished
            self._set_plot_data(finished.plot_data, is_complete=True)

    def _start_job(
        self, label: str, work: Callable[[Progress], Value], on_done: Callable[[Value], object]
    ) -> SessionJob:
        job = SessionJob(label, BackgroundTask())

        def finish(slot: Callable[[Any], object], value: object) -> None:
            self._end_job(job)
            slot(value)

        job.task.progressed.connect(self.progressed)
        job.task.start(work, partial(finish, on_done), partial(finish, self.failed.emit))
        self.jobs.append(job)
        self.jobs_changed.emit()
        return job

    def _end_job(self, job: SessionJob) -> None:
        job.task.cancel()
        self.jobs.remove(job)
        if self._run and job is self._run[1]:
            self._run, self._after_run = None, []
        self.jobs_changed.emit()
