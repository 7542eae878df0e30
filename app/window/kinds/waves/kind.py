"""The window's tools and panels for wave tanks."""

from functools import partial

from ...panels.profile import ProfilePlot
from ...panels.spectrogram import SpectrogramPlot
from ...panels.spectrum import SpectrumPlot
from ...panels.traces import TracePlot
from ...tools.button import ToolButton
from ...tools.draw import DrawBox
from ...tools.line import DrawBar, DrawLine
from ...tools.pen import Pen
from ...tools.place import Place
from ..kind import Kind
from .rules import ARRAYS, LINE_SOURCES, MEDIA, PROBES, PROFILES, REGIONS, SOURCES, TankRules

_TOOLS = (
    (
        ToolButton("Straight wall", "vector-line", "W", partial(DrawBar, REGIONS)),
        ToolButton("Rectangular wall", "rectangle", "R", partial(DrawBox, REGIONS, "rectangle")),
        ToolButton("Elliptical wall", "ellipse", "E", partial(DrawBox, REGIONS, "ellipse")),
        ToolButton("Pen", "fountain-pen-tip", "P", partial(Pen, REGIONS)),
        ToolButton(
            "Elliptical medium",
            "blur-radial",
            "M",
            partial(DrawBox, MEDIA, "ellipse"),
            (
                ToolButton(
                    "Rectangular medium",
                    "blur-linear",
                    "Shift+R",
                    partial(DrawBox, MEDIA, "rectangle"),
                ),
                ToolButton("Pen medium", "vector-polygon", "Shift+P", partial(Pen, MEDIA)),
            ),
        ),
    ),
    (
        ToolButton("Source", SOURCES.icon, "K", partial(Place, SOURCES)),
        ToolButton("Line source", "view-week-outline", "I", partial(DrawLine, LINE_SOURCES)),
        ToolButton("Array", "dots-vertical", "A", partial(DrawLine, ARRAYS)),
    ),
    (
        ToolButton("Probe", PROBES.icon, "B", partial(Place, PROBES)),
        ToolButton("Profile", PROFILES.icon, "X", partial(DrawLine, PROFILES)),
    ),
)
WAVE_KIND = Kind(
    TankRules(),
    _TOOLS,
    lambda: (TracePlot, SpectrumPlot, SpectrogramPlot, ProfilePlot),
    marks_peak=False,
)
