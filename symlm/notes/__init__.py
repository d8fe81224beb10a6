"""Checking whole documents: their maths, their notation, and the report."""
