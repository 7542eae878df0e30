"""The modal engine: immersed quintic B-splines, and sums of damped modes."""
