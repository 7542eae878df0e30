"""`plate-studio desktop`: the entry in a Linux desktop's menu of applications."""

import re
import sys
from importlib.resources import files
from typing import Annotated

from .options import option

# Where each of the shipped resources goes, within the user's data folder.
_INSTALLED_PATHS = {
    "plate-studio.desktop": "applications/plate-studio.desktop",
    "icon.svg": "icons/hicolor/scalable/apps/plate-studio.svg",
}


def install_desktop_entry(
    remove: Annotated[bool, option("Take it out of the menu again.", "--remove")] = False,
) -> None:
    """Put plate-studio in your desktop's menu of applications, on Linux."""
    from platformdirs import user_data_path

    from ... import resources
    from ...solvers import RunError
    from ...solvers.core.files import replace_text

    if sys.platform != "linux":
        raise RunError("A desktop entry is for Linux. Here, make a shortcut to plate-studio.")
    # With -P, Python does not import from the folder that the desktop starts it in.
    exec_line = f"Exec={_quote_argument(sys.executable)} -P -m {__package__}"
    for name, installed_path in _INSTALLED_PATHS.items():
        file = user_data_path() / installed_path
        if remove:
            file.unlink(missing_ok=True)
        else:
            text = (files(resources) / name).read_text("utf-8")
            replace_text(file, text.replace("Exec=plate-studio", exec_line))
        print("Removed" if remove else "Wrote", file)


def _quote_argument(argument: str) -> str:
    """Quote an argument as the Desktop Entry Specification says: once for quotes, again as text."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'
