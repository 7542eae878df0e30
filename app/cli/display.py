"""Whether a window can be opened here, found without loading Qt."""

import os
import sys

NO_DISPLAY = (
    "There is no display, so no window can open. To work without one: "
    "plate-studio run {scene} -o out, or plate-studio {scene} --headless --screenshot window.png"
)


def has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(os.environ.get(name) for name in names)
