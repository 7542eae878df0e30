"""Fields to pixels, with no Qt."""
