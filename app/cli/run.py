"""`plate-studio run`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import filming
from .describing import describe
from .options import Device, DeviceOption, JsonOption, SceneArgument, SetOption, read_scene
from .reporting import print_json, progress_bar, warn

if TYPE_CHECKING:
    from ...solvers import Result
    from ...solvers.simulation import Simulation


def run(
    scene: SceneArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="For the files; by default out/NAME."),
    ] = None,
    play: Annotated[bool, typer.Option("--play", help="Play the sound at the end.")] = False,
    settings: SetOption = None,
    device: DeviceOption = Device.AUTO,
    as_json: JsonOption = False,
    video: filming.VideoOption = None,
    video_size: filming.SizeOption = "1280x720",
    fps: filming.FpsOption = 30,
    slow: filming.SlowOption = None,
    video_length: filming.LengthOption = None,
    view: filming.ViewOption = filming.View.FLAT,
    quantity: filming.QuantityOption = "",
) -> None:
    """Solve a scene without a window, and write the result files."""
    from ...solvers import RunError, start

    loaded = read_scene(scene, settings)
    folder = output or Path("out") / Path(scene).stem
    with_scene = _may_write_scene(scene, folder, changed=bool(settings))
    film = None
    if video:
        recording = filming.recording(video, video_size, fps, slow, video_length, view, quantity)
        film = filming.Film(recording, loaded, device.value)
        _check_writable(video.parent, "--video")
    simulation = start(loaded, device.value)
    _check_writable(folder, "-o")
    warn(said := simulation.warnings)

    from ..media.results import write_results

    try:
        result = _with_progress(simulation)
    except RunError as error:
        if error.result:
            write_results(error.result, folder, {"error": str(error)}, with_scene)
        raise
    warn(each for each in result.warnings if each not in said)
    try:
        extra = {"video": film.shoot(result)} if film else {}
    except BaseException:  # the run itself is still worth keeping
        write_results(result, folder, {}, with_scene)
        raise
    summary = write_results(result, folder, extra, with_scene)
    if as_json:
        print_json(summary)
    else:
        describe(summary, result, folder)
    if play:
        _play(result)


def _may_write_scene(source: str, folder: Path, changed: bool) -> bool:
    """Only an earlier run's scene.toml is replaced. The file being run is left as it is."""
    from ...solvers import SceneError
    from ..media.results import earlier_files

    target = folder / "scene.toml"
    if not target.exists():
        return True
    same = Path(source).exists() and target.samefile(source)
    if changed if same else target.name not in earlier_files(folder):
        raise SceneError(f"the results would overwrite {target}. Choose another folder.", "-o")
    return not same


def _check_writable(folder: Path, option: str) -> None:
    """Find out before the run, not after it."""
    from ...solvers import SceneError

    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        reason = f"cannot write in {folder} ({error.strerror}). Choose another folder."
        raise SceneError(reason, option) from None


def _with_progress(simulation: "Simulation") -> "Result":
    from ...solvers.simulation import run_to_end

    with progress_bar(simulation.resolution) as report:
        return run_to_end(simulation, report)


def _play(result: "Result") -> None:
    from ..media import playback
    from ..media.sound import Sound

    try:
        if sound := Sound.of(result.traces):
            playback.play(sound, wait=True)
        else:
            warn(["There is nothing to play: no sound reached a microphone."])
    except playback.NoSound as error:
        warn([str(error)])
