"""Parameter sweeps: solving one scene for many values, in other processes. It has no Qt.

A `ParameterSweep` hands its cases to a pool, whose workers each call a `CaseEvaluator`. Outcomes go
into a journal as they arrive, and `SweepResults` makes the table and the plot of them.
"""
