"""Where the panels sit, and remembering how the user has arranged them."""

from functools import partial
from typing import Any

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSplitter, QTabWidget, QVBoxLayout, QWidget

from .common.preferences import Preferences
from .common.widgets import plain_label
from .panels.gallery import Gallery
from .panels.scene_tree import SceneTree

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


def _stacked(orientation: Qt.Orientation, *widgets: QWidget, margin: int = 0) -> QWidget:
    """The widget that is most ready to grow takes the spare room."""
    box = QWidget()
    layout = (QHBoxLayout if orientation == _ACROSS else QVBoxLayout)(box)
    layout.setContentsMargins(margin, margin, margin // 2, 0)
    layout.setSpacing(margin // 2)
    for widget in widgets:
        layout.addWidget(widget)
    return box


def _split(orientation: Qt.Orientation, grows: int, *widgets: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for n, widget in enumerate(widgets):
        splitter.addWidget(widget)
        splitter.setStretchFactor(n, int(grows in (n, -1)))
    return splitter


class Panes:
    """`root` holds them all. Those in `optional` can be put away, by name."""

    def __init__(
        self,
        tree: SceneTree,
        gallery: Gallery,
        canvas: QWidget,
        colour_bar: QWidget,
        timeline: QWidget,
        pages: dict[str, QWidget],
    ) -> None:
        self.tabs = {
            name: QTabWidget(documentMode=True) for name in ("side", "first plots", "other plots")
        }
        for tabs in self.tabs.values():
            tabs.tabBar().setDrawBase(False)
        for title, page in pages.items():
            self.tabs["side"].addTab(page, title)
        self.tabs["side"].setMinimumWidth(250)
        heading = _stacked(_ACROSS, plain_label("Scene", "heading"), tree.variant_box)
        examples = _stacked(_ACROSS, plain_label("Examples", "heading"), gallery.kind_filter)
        lists = [
            _stacked(_DOWN, title, widget, margin=8)
            for title, widget in ((heading, tree), (examples, gallery))
        ]
        stage = _stacked(_DOWN, picture := _stacked(_ACROSS, canvas, colour_bar), timeline)
        picture.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        left = _split(_DOWN, -1, *lists)
        plots = _split(_ACROSS, -1, self.tabs["first plots"], self.tabs["other plots"])
        top = _split(_ACROSS, 1, left, stage)
        rows = _split(_DOWN, -1, top, plots)
        self.introduction = plain_label(role="note", wraps=True)
        side = _stacked(_DOWN, self.tabs["side"], self.introduction)
        self.root = _split(_ACROSS, 0, rows, side)
        self._splitters = {
            "left": left,
            "top": top,
            "plots": plots,
            "rows": rows,
            "root": self.root,
        }
        self.optional: dict[str, QWidget] = {
            "Scene and examples": left,
            "Inspector": side,
            "Plots": plots,
        }
        self.reset()

    def reset(self) -> None:
        usual = {
            "left": (2150, 2000),
            "top": (208, 790),
            "plots": (4100, 5900),
            "rows": (6800, 3200),
            "root": (1000, 276),
        }
        for name, sizes in usual.items():
            splitter = self._splitters[name]
            if name in ("top", "root") and splitter.isVisible():  # the side keeps its pixels
                spare = splitter.width() - sum(sizes)
                sizes = (
                    (sizes[0], sizes[1] + spare) if name == "top" else (sizes[0] + spare, sizes[1])
                )
            splitter.setSizes(list(sizes))

    def introduce(self, text: str) -> None:
        self.introduction.setText(text)
        self.introduction.setVisible(bool(text))

    def show_panels(self, panels: list[Any]) -> None:
        """The first has a place of its own, and the rest share one."""
        for name, own in (("first plots", panels[:1]), ("other plots", panels[1:])):
            tabs = self.tabs[name]
            while old := tabs.widget(0):
                tabs.removeTab(0)
                old.deleteLater()
            for panel in own:
                tabs.addTab(panel, panel.title)
                panel.raise_requested.connect(partial(tabs.setCurrentWidget, panel))
                panel.lower_requested.connect(partial(tabs.setCurrentIndex, 0))
            if corner := tabs.cornerWidget():
                corner.hide()
            if own and own[0].corner_widget:
                tabs.setCornerWidget(own[0].corner_widget)
                own[0].corner_widget.show()
            tabs.setVisible(bool(own))

    def restore(self, window: QWidget, preferences: Preferences) -> None:
        now = preferences.values
        window.restoreGeometry(QByteArray.fromBase64(now.geometry.encode()))
        for name in now.sizes.keys() & self._splitters.keys():
            self._splitters[name].setSizes(now.sizes[name])
        for name in now.tabs.keys() & self.tabs.keys():
            self.tabs[name].setCurrentIndex(now.tabs[name])

    def remember(self, window: QWidget, preferences: Preferences) -> None:
        shown = {name: each.sizes() for name, each in self._splitters.items() if all(each.sizes())}
        preferences.set(
            geometry=bytes(window.saveGeometry().toBase64().data()).decode(),
            sizes=preferences.values.sizes | shown,
            tabs={name: tabs.currentIndex() for name, tabs in self.tabs.items()},
        )
        preferences.save()
