"""What the window says when something has gone wrong."""

import re

import wgpu

from ....solvers import RunError
from ...editing.items import Item
from ...render.style import sentence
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


def as_listed(text: str, editor: Editor) -> str:
    """With each part of the scene called what the window's list calls it."""
    layers = {layer.key: layer for layer in editor.kind.layers if layer.is_list}

    def title(found: re.Match[str]) -> str:
        item = Item(layers[found[1]], int(found[2])) if found[1] in layers else None
        return item.title(editor.scene) if item and item.is_in(editor.scene) else found[0]

    return re.sub(r"(\w+)\[(\d+)\]", title, text)


def refusal_text(editor: Editor) -> str:
    """The reason, after the item and the key that it is about."""
    refusal, item = editor.refusal, editor.faulty_item
    assert refusal
    keys = refusal.path.removeprefix(item.path if item else "").replace("_", ".").split(".")
    words = [item.title(editor.scene)] if item else []
    place = " ".join(words + [key for key in keys if key.isalpha() and key != "at"])
    reason = as_listed(refusal.reason, editor)
    return f"{sentence(place)}: {reason}" if place else sentence(reason)
