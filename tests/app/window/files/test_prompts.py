"""Waiting for background work behind a modal dialog."""

import threading

import pytest
from plate_studio.app.window.files.prompts import wait_for
from plate_studio.solvers import SceneError
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog, QPushButton, QWidget


@pytest.fixture
def parent(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    return widget


@pytest.mark.parametrize(("seconds", "dialogs"), [(0, 0), (0.8, 1)], ids=["quick", "slow"])
def test_work_is_done_off_the_gui_thread_and_only_slow_work_gets_a_dialog(parent, seconds, dialogs):
    def work(progress):
        progress.sleep(seconds)
        return threading.current_thread()

    assert wait_for(parent, "Reading", work) not in (None, threading.current_thread())
    assert len(parent.findChildren(QProgressDialog)) == dialogs


def test_a_failure_is_raised_to_the_caller(parent):
    def work(progress):
        raise SceneError("it is empty.")

    with pytest.raises(SceneError, match="empty"):
        wait_for(parent, "Reading", work)


def test_cancel_stops_the_work(parent):
    has_ended = threading.Event()

    def work(progress):
        try:
            progress.sleep(30)
            return "done"
        finally:
            has_ended.set()

    def cancel():
        dialog = QApplication.activeModalWidget()
        if dialog:
            dialog.findChild(QPushButton).click()

    QTimer(parent, interval=50, timeout=cancel).start()
    assert wait_for(parent, "Reading", work) is None
    assert has_ended.wait(1)
