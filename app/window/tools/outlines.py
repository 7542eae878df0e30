"""The tools that draw an outline and its holes."""

from functools import partial

from ...editing.outlines import HOLES, OUTLINE
from .button import ToolButton
from .draw import DrawBox, DrawCircle
from .pen import Pen

_OTHER_HOLES = (
    ToolButton(
        "Rectangular hole", "checkbox-intermediate", "Shift+R", partial(DrawBox, HOLES, "rectangle")
    ),
    ToolButton("Elliptical hole", "circle-double", "Shift+E", partial(DrawBox, HOLES, "ellipse")),
    ToolButton("Pen hole", "vector-polygon", "Shift+P", partial(Pen, HOLES)),
)
OUTLINE_TOOLS = (
    ToolButton("Rectangle", "rectangle-outline", "R", partial(DrawBox, OUTLINE, "rectangle")),
    ToolButton("Ellipse", "ellipse-outline", "E", partial(DrawBox, OUTLINE, "ellipse")),
    ToolButton("Pen", "fountain-pen-tip", "P", partial(Pen, OUTLINE)),
    ToolButton("Round hole", "circle-box", "H", partial(DrawCircle, HOLES), _OTHER_HOLES),
)
