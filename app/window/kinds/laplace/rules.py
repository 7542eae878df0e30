"""The layers of a Laplace problem, and the rules by which an edit changes it."""

import numpy as np

from .....solvers import Scene
from .....solvers.geometry.region import Edge, Region
from .....solvers.scene.laplace.boundary_conditions import INSULATED, VALUE, BoundaryCondition
from .....solvers.scene.laplace.schema import LaplaceScene
from ....editing.contour import round_point
from ....editing.items import Changes, Item, Layer, scene_items
from ....editing.outlines import HOLES, OUTLINE, add_drawn_shape, edit_keeping_markers_inside
from ....editing.rules import EditingRules, SceneGeometry
from .rows import LAPLACE_ROW_BUILDERS

PROBES = Layer("probes", "Probe", "crosshairs", "point", is_list=True)


def _laplace(scene: Scene) -> LaplaceScene:
    assert isinstance(scene, LaplaceScene)
    return scene


class LaplaceRules(EditingRules):
    """The rules of editing a Laplace problem."""

    other_tables = "sides", "boundary", "charges"
    noun = "Laplace problem"
    layers = (
        OUTLINE, HOLES, PROBES,
        Layer("medium", "Medium", "texture-box"),
        Layer("run", "Solver", "function-variant"),
        Layer("", "Title", "text"),
    )  # fmt: skip
    conditions = "high", "low", "insulated"
    row_makers = LAPLACE_ROW_BUILDERS
    is_steady = True
    click_hint = "Type each side's value or flux in the inspector."

    def __init__(self) -> None:
        self.blank = {
            "format": 1,
            "kind": "laplace",
            "outline": {
                "shape": "rectangle", "width": 0.3, "height": 0.2,
                "edges": {"left": {"value": 1}, "right": {"value": 0}},
            },
            "holes": [{"shape": "circle", "radius": 0.04, "center": [-0.02, 0.015]}],
        }  # fmt: skip

    def region(self, scene: Scene) -> Region:
        return _laplace(scene).region

    def geometry(self, scene: Scene) -> SceneGeometry:
        edges = _laplace(scene).edges
        return SceneGeometry([Edge(edge.points, edge.condition.kind) for edge in edges])

    def condition(self, scene: Scene, name: str) -> BoundaryCondition:
        """High and low are the greatest and the least constant value that the scene has."""
        if name == "insulated":
            return INSULATED
        data = {each for shape in _laplace(scene).shapes.values() for each in shape.conditions()}
        constants = {each.constant: each for each in data if each.sort == VALUE}
        levels = sorted(level for level in constants if level is not None) or [0.0]
        level = levels[0] if name == "low" else levels[-1]
        if len(levels) == 1 and (name == "low") == (level > 0):
            level = 0.0 if level > 0 else level + 1
        return constants.get(level) or BoundaryCondition.model_validate({VALUE: level})

    def apply(self, scene: Scene, changes: Changes) -> tuple[Scene, str]:
        return edit_keeping_markers_inside(scene, changes, (PROBES,), "in the region")

    def add_shape(self, scene: Scene, layer: Layer, shape: Changes) -> tuple[Changes, Item]:
        """If the old outline's sides differed, the new one is given a gradient along x."""
        old = _laplace(scene)
        if layer is OUTLINE and len(set(old.outline.conditions())) > 1:
            is_alike = shape["shape"] == old.outline.shape == "rectangle"
            shape = shape | {"edges": old.outline.edges if is_alike else {VALUE: "x"}}
        return add_drawn_shape(old, layer, shape)

    def new_point(self, scene: Scene, layer: Layer, at: np.ndarray) -> Changes:
        return {"at": round_point(at)}

    def confine(self, scene: Scene, layer: Layer, at: np.ndarray) -> np.ndarray:
        x, y = at.tolist()
        return np.array(_laplace(scene).region.nearest((x, y)))

    def attached_items(self, scene: Scene, item: Item) -> list[Item]:
        return list(scene_items(scene, (HOLES, PROBES) if item.layer is OUTLINE else ()))
