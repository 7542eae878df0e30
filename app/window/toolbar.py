"""The toolbar: the kind's tools, then the view, then Run, Play and Record."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from .commands import Commands
from .common.actions import ActionFactory
from .common.preferences import Preferences
from .common.widgets import slider
from .kinds.kind import Kind
from .tools.select import SelectTool
from .tools.spec import ToolSpec
from .viewport.canvas import Canvas

_SELECT = ToolSpec("Select", "cursor-default-outline", "V", SelectTool)


class Toolbar(QToolBar):
    hinted = Signal(str)

    def __init__(
        self,
        commands: Commands,
        actions: ActionFactory,
        canvas: Canvas,
        quantity: QWidget,
        preferences: Preferences,
    ) -> None:
        super().__init__("Main", movable=False, iconSize=QSize(20, 20))
        self._commands, self._canvas, self._group = commands, canvas, QActionGroup(self)
        self._actions = actions
        #: By name.
        self.tools: dict[str, QAction] = {}
        self._placed: list[QAction] = []
        self.toggleViewAction().setVisible(False)
        self.addActions([commands.undo, commands.redo])
        self._after_tools = self.addSeparator()
        self.addAction(commands.snap)
        self.addSeparator()
        self.addWidget(quantity)
        self.addActions([commands.surface, commands.contours, commands.nodal])
        self.addActions([*commands.switches.values(), commands.fit])
        # A bar of its own, so that in a narrow window it is the tools that go into a menu.
        self.running = bar = QToolBar("Running", movable=False, iconSize=self.iconSize())
        bar.toggleViewAction().setVisible(False)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        bar.addActions([commands.run, commands.play, commands.stop])
        self.volume = slider(0, 100, round(100 * preferences.values.volume), "Volume")
        self.volume.setFixedWidth(64)
        self.volume.valueChanged.connect(lambda notch: preferences.set(volume=notch / 100))
        self._timed = [bar.addWidget(self.volume), bar.addSeparator()]
        bar.addAction(commands.record)
        for action in (commands.run, commands.play):
            self.button(action).setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.setMinimumWidth(bar.sizeHint().width() + 30)
        canvas.tool_finished.connect(self.select)

    def button(self, action: QAction) -> QToolButton:
        button = self.widgetForAction(action) or self.running.widgetForAction(action)
        assert isinstance(button, QToolButton)
        return button

    def offer(self, kind: Kind) -> None:
        """The tools of a kind, in place of any others."""
        for action in {*self._placed, *self.tools.values()}:
            self.removeAction(action)
            self._actions.delete(action)
        for action in self._timed:
            action.setVisible(not kind.rules.is_steady)
        self._commands.tools_menu.clear()
        self.tools, self._placed = {}, []
        for group in ((_SELECT, *kind.tools[0]), *kind.tools[1:]):
            self._placed.append(self.insertSeparator(self._after_tools))
            for tool in group:
                variants = [self._action(each) for each in (tool, *tool.variants)]
                self._placed.append(
                    self.insertWidget(self._after_tools, self._tool_button(variants))
                )
            self._commands.tools_menu.addSeparator()

    def _tool_button(self, variants: list[QAction]) -> QToolButton:
        button = QToolButton()
        button.setIconSize(self.iconSize())
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setDefaultAction(variants[0])
        if len(variants) > 1:
            menu = QMenu(button)
            menu.addActions(variants)
            button.setMenu(menu)
            button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
            for action in variants:
                action.triggered.connect(lambda _, chosen=action: button.setDefaultAction(chosen))
        return button

    def _action(self, tool: ToolSpec) -> QAction:
        action = self._actions.add(
            self._commands.tools_menu,
            tool.name,
            tool.icon,
            tool.keys,
            partial(self._take_up, tool),
            is_switch=True,
        )
        action.setIconVisibleInMenu(True)
        self.tools[tool.name] = self._group.addAction(action)
        return action

    def _take_up(self, tool: ToolSpec, is_on: bool) -> None:
        self._canvas.set_tool(tool.create(self._canvas))
        self._canvas.setFocus()
        self.hinted.emit(self._canvas.tool.hint)

    @property
    def is_selecting(self) -> bool:
        """Whether the tool in hand is the one that selects."""
        return self.tools[_SELECT.name].isChecked()

    def select(self) -> None:
        self.tools[_SELECT.name].trigger()
