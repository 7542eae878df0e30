"""Whether a window can be opened here, found without loading Qt."""

import os
import sys

# The message for a machine with no display. `scene` is to be filled in.
NO_DISPLAY = (
    "There is no display, so no window can open. To work without one: "
    "plate-studio run {scene} -o out, or plate-studio {scene} --headless --screenshot window.png"
)


def has_display() -> bool:
    """Return whether the environment names a display, or a Qt platform that needs none."""
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(os.environ.get(name) for name in names)
