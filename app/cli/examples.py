"""`plate-studio examples`."""

from typing import Annotated

import typer

from .options import JsonOption
from .reporting import print_json, print_table


def examples(
    name: Annotated[str | None, typer.Argument(help="Print this example's file.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the examples, or print one to start from: examples cantilever > mine.toml"""
    from ...solvers import example_names, load_scene
    from ...solvers.formats.scene_files import example_file

    if name:
        text = example_file(name).read_text("utf-8")
        return print_json({"name": name, "text": text}) if as_json else print(text, end="")
    titles = {name: load_scene(example_file(name)).title for name in example_names()}
    if as_json:
        return print_json({"examples": [{"name": n, "title": t} for n, t in titles.items()]})
    print_table([list(row) for row in titles.items()], "<<")
