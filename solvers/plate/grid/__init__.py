"""The grid engine: explicit finite differences on any outline."""
