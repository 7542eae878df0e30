"""The schema of a plate scene."""
