"""What the dialogs of all jobs share."""

import threading

import pytest
from job_dialogs import press
from plate_studio.app.window.jobs.dialog import JobDialog
from PySide6.QtTest import QTest
from studio import LEFT


class _WritingDialog(JobDialog):
    """A job whose writing cannot be interrupted, and lasts until the test lets it end."""

    def __init__(self, studio):
        super().__init__(studio.window, studio.workspace.job_context())
        self.may_end = threading.Event()

    def start_job(self):
        def write(path, progress):
            path.write_text("new")
            self.may_end.wait(30)

        self.export_file("Export", ".txt", "Text", write)


@pytest.mark.parametrize("closes", [False, True], ids=["stop", "close"])
def test_a_stopped_export_frees_the_dialog_and_leaves_the_old_file(
    open_studio, answers, tmp_path, closes
):
    studio = open_studio()
    dialog = _WritingDialog(studio)
    dialog.show()
    file = tmp_path / "a.txt"
    file.write_text("old")
    answers += [tmp_path / "a.csv", file]
    assert "End its name in .txt" in press(studio, dialog, dialog.start_button)
    QTest.mouseClick(dialog.start_button, LEFT)
    studio.until(lambda: list(tmp_path.glob("*/a.txt")))
    if closes:
        dialog.close()
    else:
        QTest.mouseClick(dialog.start_button, LEFT)
    assert not dialog.task.is_busy

    later = []
    dialog.task.start(lambda _: "next", later.append)
    studio.until(lambda: later)
    assert list(tmp_path.glob("*/a.txt"))  # so the next work did not wait for the writing
    dialog.may_end.set()
    studio.until(lambda: list(tmp_path.iterdir()) == [file])
    assert file.read_text() == "old"
