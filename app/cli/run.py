"""`plate-studio run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import filming
from .describing import describe
from .options import (
    Device,
    DeviceOption,
    JsonOption,
    SceneArgument,
    SetOption,
    check_writable,
    read_scene,
)
from .reporting import play_sound, print_json, progress_bar, warn

if TYPE_CHECKING:
    from ...solvers import Result
    from ...solvers.results.simulation import Simulation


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
        check_writable(video.parent, "--video")
    simulation = start(loaded, device.value)
    check_writable(folder, "-o")
    warn(said := simulation.warnings)

    from ..audio.sound import Sound
    from ..export.results import write_results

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
        play_sound(Sound.of(result.traces))


def _may_write_scene(source: str, folder: Path, changed: bool) -> bool:
    """Only an earlier run's scene.toml is replaced. The file being run is left as it is."""
    from ...solvers import SceneError
    from ..export.results import earlier_files

    target = folder / "scene.toml"
    if not target.exists():
        return True
    same = Path(source).exists() and target.samefile(source)
    if changed if same else target.name not in earlier_files(folder):
        raise SceneError(f"the results would overwrite {target}. Choose another folder.", "-o")
    return not same


def _with_progress(simulation: "Simulation") -> "Result":
    from ...solvers.core.progress import Progress
    from ...solvers.results.simulation import run_to_end

    with progress_bar(simulation.resolution) as report:
        return run_to_end(simulation, Progress(report))
