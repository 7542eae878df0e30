"""`plate-studio desktop`."""

import re
import sys
from importlib.resources import files
from typing import Annotated

from .options import option


def _quoted(word: str) -> str:
    """As the Desktop Entry Specification has it: escaped once for the quotes, and again as text."""
    return '"{}"'.format(
        re.sub(r'["`$\\]', r"\\\g<0>", word).replace("\\", "\\\\").replace("%", "%%")
    )


def desktop(
    remove: Annotated[bool, option("Take it out of the menu again.", "--remove")] = False,
) -> None:
    """Put plate-studio in your desktop's menu of applications, on Linux."""
    from platformdirs import user_data_path

    from ... import resources
    from ...solvers import RunError
    from ...solvers.core.files import replace_text

    if sys.platform != "linux":
        raise RunError("A desktop entry is for Linux. Here, make a shortcut to plate-studio.")
    program = f"Exec={_quoted(sys.executable)} -m {__package__}"
    places = {
        "plate-studio.desktop": "applications/plate-studio.desktop",
        "icon.svg": "icons/hicolor/scalable/apps/plate-studio.svg",
    }
    for name, place in places.items():
        text, file = (files(resources) / name).read_text("utf-8"), user_data_path() / place
        if remove:
            file.unlink(missing_ok=True)
        else:
            replace_text(file, text.replace("Exec=plate-studio", program))
        print("Removed" if remove else "Wrote", file)
