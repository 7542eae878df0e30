"""Working a job's dialog as a user would."""

from PySide6.QtTest import QTest
from studio import LEFT


def open_job(studio, name):
    """Choose a job from the Jobs menu, and return its dialog."""
    jobs = studio.commands.jobs
    (job,) = (each for each in jobs.actions if each.name == name)
    jobs.actions[job].trigger()
    return jobs.dialogs[job]


def press(studio, dialog, button):
    """Click a button, wait for the work that it starts, and return the dialog's report."""
    assert button.isEnabled(), dialog.report.toPlainText()
    QTest.mouseClick(button, LEFT)
    studio.until(lambda: not dialog.task.is_busy)
    return dialog.report.toPlainText()
