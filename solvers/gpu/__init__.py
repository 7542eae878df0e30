"""The wgpu device that the solvers and the renderer share."""
