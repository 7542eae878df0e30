"""The background task: the latest request wins, and its slots run on the GUI thread."""

import threading

import pytest
from plate_studio.app.window.common.tasks import BackgroundTask


@pytest.fixture
def task(qtbot):
    task = BackgroundTask()
    yield task
    task.close()


def until_cancelled(begun):
    """Work that ends only by being cancelled."""

    def work(progress):
        begun.set()
        progress.sleep(60)

    return work


def test_work_is_done_on_another_thread_and_heard_of_on_this_one(qtbot, task):
    heard, fractions = [], []

    def work(progress):
        progress.update(0.5)
        return threading.current_thread()

    task.progressed.connect(fractions.append)
    task.start(
        work, lambda worker: heard.append((worker, threading.current_thread(), task.is_busy))
    )
    assert task.is_busy
    qtbot.waitUntil(lambda: bool(heard))
    ((worker, listener, was_busy),) = heard
    assert worker is not listener is threading.main_thread()
    assert (fractions, was_busy) == ([0.5], False)


def test_a_new_request_cancels_the_old_and_those_between_are_never_begun(qtbot, task):
    begun, release, done, heard = threading.Event(), threading.Event(), [], []

    def slow_to_stop(progress):
        begun.set()
        release.wait(60)
        return "old"

    task.start(slow_to_stop, heard.append)
    assert begun.wait(60)
    for n in range(5):
        task.start(lambda _, n=n: done.append(n) or n, heard.append)
    release.set()
    qtbot.waitUntil(lambda: not task.is_busy)
    assert done == heard == [4]


def test_with_grace_the_old_work_may_end_and_be_heard_of(qtbot, task):
    begun, release, heard = threading.Event(), threading.Event(), []

    def old(progress):
        begun.set()
        release.wait(60)
        progress.check()
        return "old"

    task.start(old, heard.append)
    assert begun.wait(60)
    task.start(lambda _: "new", heard.append, grace=60)
    release.set()
    qtbot.waitUntil(lambda: not task.is_busy)
    assert heard == ["old", "new"]


def test_work_that_outlasts_its_grace_is_cancelled(qtbot, task):
    begun, heard = threading.Event(), []
    task.start(until_cancelled(begun), heard.append)
    assert begun.wait(60)
    task.start(lambda _: "new", heard.append, grace=0.05)
    qtbot.waitUntil(lambda: not task.is_busy, timeout=30_000)
    assert heard == ["new"]


def test_a_stream_delivers_each_value_in_order(qtbot, task):
    heard = []
    task.stream(lambda _: iter("abc"), heard.append)
    qtbot.waitUntil(lambda: not task.is_busy)
    assert heard == ["a", "b", "c"]


def test_a_failure_is_reported_and_the_task_can_be_used_again(qtbot, task):
    heard = []
    task.failed.connect(heard.append)
    task.start(lambda _: 1 / 0, heard.append)
    qtbot.waitUntil(lambda: not task.is_busy)
    task.start(lambda _: "again", heard.append)
    qtbot.waitUntil(lambda: not task.is_busy)
    assert [type(heard[0]), heard[1]] == [ZeroDivisionError, "again"]


def test_nothing_is_heard_of_work_that_ended_just_before_it_was_cancelled(qtbot, task):
    heard, ended = [], threading.Event()
    task.start(lambda _: ended.set(), heard.append)
    assert ended.wait(60)
    task.close()
    qtbot.wait(50)
    assert (heard, task.is_busy) == ([], False)
