"""WGSL sources, and the one place that reads them."""

from importlib.resources import files


def source(name: str) -> str:
    """The text of a shader, named by its path here without the ending: `plate/grid/step`."""
    return (files(__name__) / f"{name}.wgsl").read_text("utf-8")
