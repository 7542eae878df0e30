"""The schema of a Laplace scene."""
