"""Closed forms in textbook names, and readable steps for proved claims.

Everything here only proposes: the core proves each formula and each line before it is shown.
"""
