"""What the window says when something has gone wrong."""

import wgpu

from ...solvers import RunError
from ..render.style import sentence
from .editor import Editor


def is_device_fault(error: Exception) -> bool:
    return isinstance(error.__cause__, wgpu.GPUError)


def fault_text(error: Exception) -> str:
    if is_device_fault(error):
        cause = str(error.__cause__).strip().splitlines()[-1].strip(" .")
        return f"The graphics device failed: {cause}. Your scene is intact, and can be saved."
    match error:
        case MemoryError():
            return "The memory ran out. Make the run coarser or shorter."
        case OSError():
            return f"Nothing was written: {error.strerror or error}."
        case RunError():
            return str(error)
    return f"An internal fault: {type(error).__name__}: {error}. Your scene is intact."


def refusal_text(editor: Editor) -> str:
    """The reason, after the item and the key that it is about."""
    refusal, item = editor.refusal, editor.faulty_item
    assert refusal
    keys = refusal.path.removeprefix(item.path if item else "").replace("_", ".").split(".")
    words = [item.title(editor.scene)] if item else []
    place = " ".join(words + [key for key in keys if key.isalpha() and key != "at"])
    return f"{sentence(place)}: {refusal.reason}" if place else sentence(refusal.reason)
