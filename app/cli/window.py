"""`plate-studio [SCENE]`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from .display import NO_DISPLAY, has_display
from .options import Device, DeviceOption, JsonOption, SetOption, parse_settings
from .reporting import print_json, warn


def open_window(
    scene: Annotated[
        str | None, typer.Argument(metavar="SCENE", help="A scene file, or the name of an example.")
    ] = None,
    headless: Annotated[
        bool, typer.Option("--headless", help="Build the window off screen, run, and exit.")
    ] = False,
    screenshot: Annotated[
        Path | None,
        typer.Option(
            metavar="F.png", help="Run the scene, save a picture of the window, and exit."
        ),
    ] = None,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
) -> None:
    """Open the window on a scene."""
    # Idle BLAS threads spin, and would take the cores that draw. This must precede NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(max(1, (os.cpu_count() or 2) // 2)))
    from ...solvers import RunError, SceneError
    from ...solvers.formats.scene_files import locate
    from ..editing.document import Document

    is_chosen, scene = bool(scene or settings), scene or "steel-plate"
    document = Document.read(locate(scene), parse_settings(settings))
    if screenshot and screenshot.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise SceneError(
            f'"{screenshot}" is not a picture. End it in .png or .jpg.', "--screenshot"
        )
    if headless:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if not has_display():
        raise RunError(NO_DISPLAY.format(scene=shlex.quote(scene)))
    try:
        from ..window.launch import launch
    except ImportError as error:
        raise RunError(f"Qt did not load: {error}. `plate-studio doctor` has the remedy.") from None

    result = launch(document, device.value, headless or bool(screenshot), screenshot, is_chosen)
    warn(result.warnings if result else ())
    if as_json:
        print_json(result.summary() if result else {})
