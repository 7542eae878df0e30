"""One calm look, in light and dark."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    window: str
    canvas: str
    line: str
    text: str
    muted: str
    accent: str
    warning: str
    curves: tuple[str, ...]

    def apply(self) -> None:
        QApplication.setStyle("Fusion")
        palette, role = QPalette(QColor(self.window)), QPalette.ColorRole
        for colour, roles in (
            (self.window, (role.Window, role.Button, role.ToolTipBase)),
            (self.canvas, (role.Base, role.HighlightedText)),
            (self.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
            (self.accent, (role.Highlight,)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(self.muted))
        QApplication.setPalette(palette)

    @property
    def style_sheet(self) -> str:
        return f"""
            QToolBar {{ border: none; padding: 4px; spacing: 4px; }}
            QToolBar::separator {{ background: {self.line}; width: 1px; margin: 5px 6px; }}
            QToolButton {{ padding: 4px 8px; }}
            QSplitter::handle {{ background: {self.line}; }}
            QStatusBar::item {{ border: none; }}
            QListWidget {{ border: none; background: {self.window}; outline: none; }}
            QListWidget::item {{ padding: 5px 8px; border-radius: 4px; }}
            QListWidget::item:selected {{ background: {self.line}; color: {self.text}; }}
            QLabel[role="heading"] {{ color: {self.muted}; font-weight: bold; }}
            QLabel[role="muted"] {{ color: {self.muted}; }}
            QLabel[role="warning"] {{ color: {self.warning}; padding: 6px 10px; }}
        """


DARK = Theme(
    "#22262d", "#181b20", "#363c46", "#dde1e7", "#8b93a1", "#5aa9f0", "#f0b755",
    ("#5aa9f0", "#f09a5a", "#6fcf97", "#c792ea"),
)  # fmt: skip
LIGHT = Theme(
    "#eff1f4", "#ffffff", "#d3d8df", "#23272e", "#6b7380", "#1c6fc4", "#96590a",
    ("#1c6fc4", "#c85f14", "#1f8a55", "#8a4fb8"),
)  # fmt: skip


def system_theme() -> Theme:
    return LIGHT if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else DARK
