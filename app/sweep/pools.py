"""Where cases are solved: in local processes, or on a Dask cluster.

A pool yields each case's number and outcome as it ends, and None now and then while it waits.
Closing it stops the work. NumPy is not imported here, so that a new process can limit its threads.
"""

import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any

Ended = Generator[tuple[int, Any] | None, None, None]
Pool = Callable[[Callable[[Any], Any], dict[int, Any]], Ended]

MOST_JOBS, _USUAL_JOBS = 256, 8
# In seconds: between signs of life, and how long a cluster may be without an answer or a worker.
_BEAT, _ANSWER, _DESERTED = 0.1, 10, 120
_IN_FLIGHT = 256
_DIED = "Its process died each time that it was tried. The memory may have run out."


def pool_for(jobs: int | None, scheduler: str | None) -> Pool:
    from ...solvers import SceneError

    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise SceneError(f"{jobs} processes are out of range. Use 1 to {MOST_JOBS}.")
    if scheduler:
        return partial(_on_cluster, scheduler)
    return partial(_locally, jobs or min(_USUAL_JOBS, os.cpu_count() or 1))


def _failure(reason: str) -> Any:
    from .measuring import Outcome

    return Outcome(error=reason)


def _serve(line: Connection, threads: int) -> None:
    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends this process
    os.environ["OPENBLAS_NUM_THREADS"] = str(threads)
    threading.Thread(target=end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        task = line.recv()
        while True:
            line.send(task(line.recv()))


def _locally(jobs: int, task: Callable[[Any], Any], cases: dict[int, Any]) -> Ended:
    """Each process has a line of its own, so the death of one costs only its case another try."""
    context, waiting, tries = multiprocessing.get_context("spawn"), deque(cases), Counter[int]()
    processes: dict[Any, Any] = {}
    busy: dict[Any, int] = {}

    def hired() -> Any:
        line, far = context.Pipe()
        threads = max(1, (os.cpu_count() or 1) // min(jobs, len(cases)))
        processes[line] = context.Process(target=_serve, args=(far, threads), daemon=True)
        processes[line].start()
        far.close()
        with suppress(OSError):
            line.send(task)
        return line

    def dismiss(line: Any) -> None:
        (process := processes.pop(line)).kill()
        process.join()
        line.close()

    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                line = next((each for each in processes if each not in busy), None) or hired()
                busy[line] = waiting.popleft()
                with suppress(OSError):  # reading will find that it has died
                    line.send(cases[busy[line]])
            yield None
            for line in list[Any](wait(list(busy), _BEAT)):
                n = busy.pop(line)
                try:
                    outcome = line.recv()
                except (EOFError, OSError):
                    dismiss(line)
                    tries[n] += 1
                    outcome = _failure(_DIED) if tries[n] > 1 else waiting.appendleft(n)
                if outcome:
                    yield n, outcome
    finally:
        for line in list(processes):
            dismiss(line)


def _on_cluster(address: str, task: Callable[[Any], Any], cases: dict[int, Any]) -> Ended:
    """Dask itself gives a dead worker's cases to another."""
    from ...solvers import RunError, SceneError

    try:
        import distributed
    except ImportError:
        reason = "a cluster needs Dask. Install plate-studio with its extra: plate-studio[cluster]."
        raise SceneError(reason) from None
    try:
        client: Any = distributed.Client(address, timeout=_ANSWER, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RunError(f"No Dask scheduler answers at {address}: {error}") from None
    waiting, flying, staffed = deque(cases), {}, monotonic()
    with client:
        while waiting or flying:
            while waiting and len(flying) < _IN_FLIGHT:
                n = waiting.popleft()
                flying[client.submit(_solve, task, cases[n], pure=False)] = n
            yield None
            # `wait` looks for the current client, and this one is not the process's default.
            with suppress(TimeoutError), client.as_current():
                distributed.wait(list(flying), 5 * _BEAT, "FIRST_COMPLETED")
            for future in [each for each in flying if each.status in ("finished", "error")]:
                error = future.exception()
                reason = _DIED if isinstance(error, distributed.KilledWorker) else repr(error)
                yield flying.pop(future), _failure(reason) if error else future.result()
            is_up = client.status == "running" and not any(each.cancelled() for each in flying)
            staffed = monotonic() if is_up and client.nthreads() else staffed
            if not is_up or monotonic() - staffed > _DESERTED:
                reason = f"The cluster at {address} has gone, or has no workers."
                raise RunError(f"{reason} Run this again to go on.")


def _solve(task: Callable[[Any], Any], case: Any) -> Any:
    return task(case)
