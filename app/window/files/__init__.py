"""Opening, saving, importing and exporting from the window."""
