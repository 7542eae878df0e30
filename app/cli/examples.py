"""`plate-studio examples`: the shipped scenes."""

from typing import Annotated

import typer

from .console import print_json, print_table
from .options import JsonOption


def list_examples(
    name: Annotated[str | None, typer.Argument(help="Print this example's file.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the examples, or print one to start from: examples cantilever > mine.toml"""
    from ...solvers import example_names, load_scene
    from ...solvers.formats.scene_files import example_file

    if name:
        text = example_file(name).read_text("utf-8")
        if as_json:
            print_json({"name": name, "text": text})
        else:
            print(text, end="")
        return
    rows = [[example, load_scene(example_file(example)).title] for example in example_names()]
    if as_json:
        print_json({"examples": [{"name": example, "title": title} for example, title in rows]})
    else:
        print_table(rows, "<<")
