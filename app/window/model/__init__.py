"""The state of editing and solving. It has no widgets, so it is tested without a window."""
