"""Least squares: in floating point where a guard shows that to be accurate, and otherwise exactly."""
