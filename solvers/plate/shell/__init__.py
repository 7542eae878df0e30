"""The shell engine: a round plate or shallow dome, with von Kármán's nonlinearity."""
