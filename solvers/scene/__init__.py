"""The schema of scenes: frozen, validated descriptions of experiments, with values in SI."""
