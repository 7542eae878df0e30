"""The table `plate`: the thickness, material and tension of the sheet."""

from functools import cached_property
from typing import Annotated

from pydantic import Field

from ...core.units import LENGTH, TENSION
from ..materials import Decay, DecayParser, Material, MaterialParser, resolve_material
from ..schema import ChoiceParser, QuantityParser, Rotation, Table
from .attachments import Thickness


class Plate(Table):
    """The sheet that the outline is cut from."""

    thickness: Thickness = Field(1e-3, description="The thickness; with a taper, where that begins")
    material: Annotated[str | Material, MaterialParser()] = Field(
        "steel", description="What it is made of"
    )
    grain_angle: Rotation = Field(
        0.0, description="The direction of a wood's grain, anticlockwise from x"
    )
    end_thickness: Thickness | None = Field(
        None, description="The thickness where a taper ends; by default there is no taper"
    )
    taper: Annotated[str, ChoiceParser(("linear", "radial"))] = Field(
        "linear",
        description="A taper runs from side to side, or from the middle as the distance squared",
    )
    taper_angle: Rotation = Field(0.0, description="The direction of a linear taper, from x")
    dome_height: Annotated[float, QuantityParser(LENGTH, -1e3, 1e3, slider_range=(0, 0.03))] = (
        Field(
            0.0,
            description="The rise of a round plate's middle towards +z. It needs the shell engine",
        )
    )
    rim: Annotated[str, ChoiceParser(("fixed", "sliding"))] = Field(
        "fixed", description="Whether a clamp also holds a gong's edge in its plane"
    )
    tension: Annotated[float, QuantityParser(TENSION, 0, 1e8, slider_range=(0, 5e3))] = Field(
        0.0, description="The in-plane force per metre of edge, alike in every direction"
    )
    decay: Annotated[Decay, DecayParser()] | None = Field(
        None, description="T60 at two frequencies; by default the material's"
    )

    @cached_property
    def material_constants(self) -> Material:
        """The constants of the material, whether the scene names it or gives it as a table."""
        return resolve_material(self.material)
