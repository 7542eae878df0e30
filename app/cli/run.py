"""`plate-studio run`: solving a scene without a window, and writing its result files."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from . import video as video_options
from .console import play_sound, print_json, print_warnings
from .options import (
    DeviceName,
    DeviceOption,
    JsonOption,
    SceneArgument,
    SetOption,
    check_writable,
    is_same_file,
    option,
    refuse,
)
from .progress_bar import TerminalProgress
from .run_report import print_run_report
from .scene_input import read_scene
from .video import RunVideo, VideoView, read_video_options

if TYPE_CHECKING:
    from ...solvers import Result, Scene

_OutputOption = Annotated[
    Path | None, option("For the files; by default out/NAME.", "--output", "-o", metavar="DIR")
]


def run(
    scene: SceneArgument,
    output: _OutputOption = None,
    play: Annotated[bool, option("Play the sound at the end.", "--play")] = False,
    settings: SetOption = None,
    device: DeviceOption = DeviceName.AUTO,
    as_json: JsonOption = False,
    video: video_options.FileOption = None,
    video_size: video_options.SizeOption = "1280x720",
    fps: video_options.FpsOption = 30,
    slow: video_options.SlowOption = None,
    video_length: video_options.LengthOption = None,
    view: video_options.ViewOption = VideoView.FLAT,
    quantity: video_options.QuantityOption = "",
) -> None:
    """Solve a scene without a window, and write the result files."""
    from ..audio.sound import Sound
    from ..export.results import write_results

    loaded = read_scene(scene, settings)
    folder = output or Path("out") / Path(scene).stem
    with_scene = _may_write_scene(scene, folder, is_changed=bool(settings))
    run_video = None
    if video:
        chosen = read_video_options(video, video_size, fps, slow, video_length, view, quantity)
        run_video = RunVideo(chosen, loaded, device.value)
        check_writable(video.parent, "--video")
    result = _simulate(loaded, device.value, folder, with_scene)
    # The run's files come first, since they are worth keeping if the video fails or is stopped.
    with TerminalProgress("Writing the files") as bar:
        summary = write_results(result, folder, {}, with_scene, bar.progress)
    if run_video:
        summary["video"] = run_video.record(result)
        _rewrite_summary(summary, folder)
    if as_json:
        print_json(summary)
    else:
        print_run_report(summary, result, folder)
    if play:
        play_sound(Sound.from_traces(result.traces))


def _may_write_scene(source: str, folder: Path, is_changed: bool) -> bool:
    """Return whether the run writes scene.toml, and refuse a folder where one would be lost.

    Only an earlier run's is replaced. The file that is being run is left as it is, so it must not
    have been changed by `--set`.
    """
    from ..export.results import listed_files

    target = folder / "scene.toml"
    if not target.exists():
        return True
    is_source = is_same_file(target, source)
    would_be_lost = is_changed if is_source else target.name not in listed_files(folder)
    if would_be_lost:
        refuse("-o", f"the results would overwrite {target}. Choose another folder.")
    return not is_source


def _simulate(scene: "Scene", device: str, folder: Path, with_scene: bool) -> "Result":
    """Run a scene and print its warnings. If it fails, what it has computed is written."""
    from ...solvers import Cancelled, RunError
    from ...solvers.api import default_solver
    from ...solvers.dispatch import start_whole_run
    from ...solvers.results.simulation import RunOptions, run_to_end
    from ..export.results import write_results

    with TerminalProgress("Setting up") as bar:
        simulation, rest = start_whole_run(
            scene, RunOptions(device), default_solver(), bar.progress
        )
        check_writable(folder, "-o")
        early_warnings = simulation.warnings
        print_warnings(early_warnings)
        bar.set_label(simulation.resolution)
        try:
            result = run_to_end(simulation, rest)
        except RunError as error:
            if error.result and not isinstance(error, Cancelled):
                write_results(error.result, folder, {"error": str(error)}, with_scene)
            raise
    print_warnings(warning for warning in result.warnings if warning not in early_warnings)
    return result


def _rewrite_summary(summary: dict[str, Any], folder: Path) -> None:
    from ...solvers.core.files import replace_text

    replace_text(folder / "summary.json", json.dumps(summary, indent=2) + "\n")
