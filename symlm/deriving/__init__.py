"""Derivations: those written out in the catalogue, and those found on demand."""
