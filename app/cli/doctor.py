"""`plate-studio doctor`."""

import subprocess
import sys
from dataclasses import asdict, dataclass

from .display import NO_DISPLAY, has_display
from .options import JsonOption
from .reporting import print_json

_DRIVER = (
    "Install your GPU's Vulkan driver. On Debian or Ubuntu, "
    "`sudo apt install mesa-vulkan-drivers` covers Intel, AMD and a software adapter."
)
_QT_LIBRARIES = (
    "Check that the display is running and that Qt's libraries are installed. On Debian or Ubuntu: "
    "sudo apt install libegl1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 "
    "libxkbcommon-x11-0"
)
# Qt aborts when it cannot reach a display, so it is tried in a process of its own.
_TRY_QT = "from plate_studio.app.window.launch import application as a; print(a().platformName())"


@dataclass(frozen=True)
class Finding:
    ok: bool
    found: str
    remedy: str = ""


def doctor(as_json: JsonOption = False) -> None:
    """Show the graphics adapter, the display and the sound device, and how to mend them."""
    findings = {"adapter": _adapter(), "display": _display(), "sound": _sound()}
    if as_json:
        return print_json({name: asdict(finding) for name, finding in findings.items()})
    for name, finding in findings.items():
        print(f"{name.capitalize():8} {'ok' if finding.ok else 'MISSING':8} {finding.found}")
        if finding.remedy:
            print(f"{'':17} {finding.remedy}")


def _adapter() -> Finding:
    from ...solvers.gpu.device import Unsuitable, shared_gpu

    try:
        gpu = shared_gpu()
    except Unsuitable:
        return Finding(False, "None: `run` works on the CPU, but the window cannot open.", _DRIVER)
    slow = "This is a software adapter, so runs step on the CPU. A GPU needs its Vulkan driver."
    return Finding(True, gpu.name, slow if gpu.is_software else "")


def _display() -> Finding:
    if not has_display():
        return Finding(False, "None.", NO_DISPLAY.format(scene="SCENE"))
    tried = subprocess.run([sys.executable, "-c", _TRY_QT], capture_output=True, text=True)
    if tried.returncode:
        cause = (tried.stderr.strip().splitlines() or ["Qt did not start."])[-1]
        return Finding(False, cause.removeprefix("Error: ").partition(" `")[0], _QT_LIBRARIES)
    return Finding(True, f"Qt platform {tried.stdout.strip()}")


def _sound() -> Finding:
    from ..audio.playback import NoSound, output_name

    try:
        return Finding(True, output_name())
    except NoSound as error:
        return Finding(False, "None: everything but playback works.", str(error))
