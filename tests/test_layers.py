import ast
import subprocess
import sys

import pytest
from scenes import ROOT

QT = {"PySide6", "pyqtgraph", "qtawesome", "rendercanvas"}


def imports(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
                yield file, {part for name in names for part in name.split(".")}


def test_solvers_know_no_app():
    assert not [file for file, names in imports("solvers") if names & {"app", *QT}]


def test_only_the_window_imports_qt():
    users = [file.relative_to(ROOT / "app") for file, names in imports("app") if names & QT]
    assert {file.parts[0] for file in users} == {"window"}


@pytest.mark.parametrize(
    ("module", "words"),
    [
        ("plate.py", {"plate", "PlateScene", "materials", "CLAMPED"}),
        ("laplace.py", {"laplace", "LaplaceScene", "Datum", "formula"}),
        ("waves.py", {"waves", "WaveScene", "sources", "Medium"}),
    ],
)
def test_only_one_module_of_the_window_knows_of_each_kind(module, words):
    knowing = {
        file.name
        for folder in ("app/window", "app/editing", "app/render")
        for file, names in imports(folder)
        if names & words and not {"plates", "potentials"} & set(file.parts)
    }
    assert knowing - {"main_window.py"} == {module}  # that one lists the kinds


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("solvers", {"PySide6", "wgpu", "numba"}), ("app.cli", {"PySide6", "numpy", "pydantic"})],
)
def test_importing_is_light(module, unwanted):
    code = f"import sys, plate_studio.{module}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert f"plate_studio.{module}" in loaded
    assert not loaded & unwanted
