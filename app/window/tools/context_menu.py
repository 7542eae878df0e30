"""The menu that a right click on the canvas opens."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from ...editing import conditions, transforms
from ...editing.contour import CURVE_TYPES, Contour
from ...editing.handles import Handle
from ...editing.items import Item
from ...editing.picking import EdgeHit
from ..common.theme import icon
from ..viewport.overlay import HIT_RADIUS
from ..viewport.scene_view import Pointer, SceneView
from .select import SelectTool

_FORMS = dict(zip(CURVE_TYPES, ("Make straight", "Make an arc", "Make a curve"), strict=True))


def populate_context_menu(
    menu: QMenu, canvas: SceneView, pointer: Pointer, shared: list[QAction]
) -> None:
    """With what can be done at the pointer. `shared` are the actions on the selection."""
    editor, select = canvas.editor, SelectTool(canvas)
    over = select.find(pointer)
    is_vertex = isinstance(over, Handle) and over.role == "vertex"
    select.press(pointer)
    if over and editor.selection:
        for label, changes, item in editor.rules.menu_edits(editor.scene, editor.selection):
            menu.addAction(label, partial(editor.edit, label, changes, item))
        menu.addSeparator()
    edge = editor.picker.edge_at(pointer.at, HIT_RADIUS / canvas.camera.scale)
    if edge and not is_vertex and not isinstance(over, Item):
        _add_edge_actions(menu, select, edge)
    if over:
        menu.addActions([action for action in shared if action.isEnabled()])
        menu.addSeparator()
    menu.addAction("Fit in view", canvas.fit)


def _add_edge_actions(menu: QMenu, select: SelectTool, edge: EdgeHit) -> None:
    editor, item = select.editor, edge.item
    shape = item.table_in(editor.scene)
    for name in () if item.layer.is_overlay else editor.rules.conditions:
        condition = editor.rules.condition(editor.scene, name)
        changes = item.to_scene_changes(
            conditions.set_condition_at(shape, edge.fraction, condition)
        )
        edit = partial(editor.edit, f"Make {name}", changes)
        action = menu.addAction(icon(name, select.canvas.theme), name.capitalize(), edit)
        action.setEnabled(condition != conditions.condition_at(shape, edge.fraction))
    menu.addSeparator()
    menu.addAction("Add vertex", lambda: select.add_vertex(edge))
    contour = Contour.from_shape(shape)
    side, _ = contour.nearest(transforms.to_local(shape, edge.at))
    for form, label in _FORMS.items():
        if form != contour.sides[side].curve_type:
            changes = item.to_scene_changes(
                transforms.set_contour(shape, contour.convert_side(side, form))
            )
            menu.addAction(label, partial(editor.edit, label, changes))
    menu.addSeparator()
