"""The WGSL shaders, and the one function that reads them."""

import re
from importlib.resources import files


def source(name: str) -> str:
    """Return the text of a shader, given its path in this package without `.wgsl`.

    An example is `plate/grid/step`. A line such as `#include arrays/curves` is replaced by the
    text of that shader.
    """
    text = (files(__name__) / f"{name}.wgsl").read_text("utf-8")
    return re.sub(r"(?m)^#include (\S+)$", lambda include: source(include[1]), text)
