"""Fits as documents and as plots."""
