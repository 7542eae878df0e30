"""WGSL sources, and the one place that reads them."""

import re
from importlib.resources import files


def source(name: str) -> str:
    """The text of a shader, named by its path here without the ending: `plate/grid/step`.

    A line `#include arrays/curves` stands for the text of that shader.
    """
    text = (files(__name__) / f"{name}.wgsl").read_text("utf-8")
    return re.sub(r"(?m)^#include (\S+)$", lambda found: source(found[1]), text)
