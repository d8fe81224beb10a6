"""Solving a network of equations by the shortest route. It knows no formula of its own."""
