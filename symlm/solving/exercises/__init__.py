"""Fresh exercises. Each is drawn from a seed, and solved by `solve` from the numbers that it shows."""
