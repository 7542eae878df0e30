"""What later releases must keep: the scenes of format 1, the API and the command line."""

import importlib
import inspect
import json
import pkgutil
import tomllib

import pytest
import typer
from plate_studio import solvers
from plate_studio.app.cli import app
from plate_studio.solvers import gpu, load_scene, scene
from plate_studio.solvers.scene.imported_shapes import Choices
from plate_studio.solvers.scene.schema import Table
from scenes import ROOT

FIXTURES = sorted((ROOT / "tests/data").glob("every-*.toml"))


def tables(node):
    if isinstance(node, Table):
        yield node
        node = tuple(node.given().values())
    for each in node if isinstance(node, tuple) else ():
        yield from tables(each)


def declared(cls):
    """Each key, with the class that first has it."""
    for name, field in cls.model_fields.items():
        owner = [c for c in cls.__mro__ if name in getattr(c, "model_fields", ())][-1]
        yield f"{owner.__module__}.{owner.__name__}", field.alias or name


def test_the_fixtures_use_every_key():
    found = pkgutil.iter_modules(scene.__path__, f"{scene.__name__}.")
    names = [value for each in found for value in vars(importlib.import_module(each.name)).values()]
    classes = {each for each in names if isinstance(each, type) and issubclass(each, Table)}
    used = {
        (owner, key)
        for file in FIXTURES
        for table in tables(load_scene(file))
        for owner, key in declared(type(table))
        if key in table.given()
    }
    assert {pair for cls in classes - {Choices} for pair in declared(cls)} - used == set()
    drawn = tomllib.loads((ROOT / "tests/data/every-drawing-key.toml").read_text("utf-8"))
    assert set(Choices.keys()) <= {*drawn["outline"], *drawn["patches"][0]}


def promised():
    """As lines, so that whatever is added later breaks none of them."""
    for module in (solvers, gpu):
        for name in module.__all__:
            yield (path := f"{module.__name__}.{name}")
            if inspect.isfunction(value := getattr(module, name)):
                for n, each in enumerate(inspect.signature(value).parameters.values()):
                    place = "" if each.kind == each.KEYWORD_ONLY else f" at {n}"
                    yield f"{path}({each.name}{place})"
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"{name} {flag}" for each in command.params for flag in each.opts)


def test_no_name_argument_or_flag_has_gone():
    assert set((ROOT / "tests/data/promised.txt").read_text().splitlines()) <= set(promised())


@pytest.mark.parametrize("file", FIXTURES, ids=lambda file: file.stem)
def test_a_fixture_means_what_it_did(file):
    """With the defaults that it leaves out. A later release may add keys."""

    def check(now, then):
        if isinstance(then, dict):
            return [check(now[key], value) for key, value in then.items()]
        if isinstance(then, list):
            return [check(*pair) for pair in zip(now, then, strict=True)]
        assert now == (pytest.approx(then, 1e-9) if isinstance(then, float) else then)

    meanings = json.loads((ROOT / "tests/data/format-1.json").read_text("utf-8"))
    check(load_scene(file).to_data(), meanings[file.stem])
