"""The Qt window. Nothing outside this package imports Qt."""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide would read the source of every later import, for a feature that we do not use.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
