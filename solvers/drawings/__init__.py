"""SVG and DXF drawings: from their loose strokes to a part with holes, and back."""
