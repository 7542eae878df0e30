"""The shell engine: a disc or a shallow dome, with von Kármán's nonlinearity.

Other packages use only `engine` and `requirements`. Start reading at `model`, which has the
equations and defines the terms, and then `scheme`, which has the time step.
"""
