"""The panels that only a Laplace problem has."""
