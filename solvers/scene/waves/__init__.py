"""The schema of a wave tank scene."""
