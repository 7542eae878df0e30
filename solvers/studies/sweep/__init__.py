"""The cases of a parameter sweep, and the one engine that solves them. `app.sweep` runs them."""
