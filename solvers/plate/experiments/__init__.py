"""Experiments on a plate's modes or stiffness: a strike, a shaker and a static load."""
