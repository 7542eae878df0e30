"""`plate-studio run`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import filming
from .options import Device, DeviceOption, JsonOption, SceneArgument, SetOption, read_scene
from .reporting import print_json, print_table, progress_bar, warn

if TYPE_CHECKING:
    from ...solvers import Result
    from ...solvers.simulation import Simulation

_MOST_ROWS = 20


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
        _describe(summary, result, folder)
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


def _describe_run(summary: dict[str, Any]) -> None:
    print(
        f"{summary['steps']:,} steps on {summary['nodes']:,} nodes in "
        f"{summary['loop_seconds']:.2f} s ({summary['engine']} engine, {summary['device']})."
    )
    if summary["peaks"]:
        rows = [
            [f"{p['frequency_hz']:.1f}", p["note"], f"{p['level_db']:.0f}"]
            for p in summary["peaks"]
        ]
        print_table([["Peak, Hz", "Note", "dB"], *rows], "><>")


def _describe_solve(summary: dict[str, Any], result: "Result") -> None:
    print(
        f"{summary['charges']:,} charges in {summary['solve_seconds']:.2f} s "
        f"({summary['precision']} precision, {summary['device']}). "
        f"The boundary error is {summary['boundary_error']:.2g}."
    )
    digits, tables = 7 if summary["precision"] == "single" else 13, result.tables()

    def text(value: Any) -> str:
        if value is None:
            return "infinite"
        return value if isinstance(value, str) else f"{value:.{digits}g}"

    for columns, rows in (tables[name] for name in ("probes", "sides") if tables[name].rows):
        align = "".join("<" if isinstance(value, str) else ">" for value in rows[0])
        print_table([list(columns), *([*map(text, row)] for row in rows[:_MOST_ROWS])], align)
        if len(rows) > _MOST_ROWS:
            print(f"The file has {len(rows) - _MOST_ROWS:,} more.")
    for key in ("shape_factor", "capacitance_f_per_m", "conductance_w_per_m_k"):
        if key in summary:
            print(key, text(summary[key]))


def _describe(summary: dict[str, Any], result: "Result", folder: Path) -> None:
    _describe_run(summary) if "steps" in summary else _describe_solve(summary, result)
    for note in summary["notes"]:
        print(note)
    print(f"Wrote {', '.join(summary['files'])} in {folder}")
    if video := summary.get("video"):
        size = "{} × {}".format(*video["size"])
        print(f"Wrote {video['file']}: {video['frames']} frames of {size}, {video['note']}.")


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
