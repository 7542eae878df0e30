"""The menu that a right click on the canvas opens."""

import pytest
from studio import RIGHT


def test_the_context_menu_clamps_and_bends_an_edge(open_studio):
    studio = open_studio()
    studio.click((30, 100), RIGHT)
    studio.menu(studio.canvas.menu, "Clamped")
    studio.click((30, 100), RIGHT)
    studio.menu(studio.canvas.menu, "Make an arc")
    assert studio.scene.outline.edges == ("free", "free", "clamped", "free")
    assert studio.scene.region.size == pytest.approx([0.3, 0.23])
