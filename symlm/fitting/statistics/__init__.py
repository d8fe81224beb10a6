"""What is computed from a fit: tests, intervals, diagnostics and comparisons."""
