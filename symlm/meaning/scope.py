"""What is visible at one place in a claim or a definition."""

from collections.abc import Mapping
from typing import NamedTuple

from symlm.errors import Span
from symlm.meaning.regression import Regression
from symlm.meaning.terms import CASES, Axis, Index, Term
from symlm.syntax.tree import Node


class Scope(NamedTuple):
    free: dict[str, Index]  # indices that nothing binds; it grows as they are met
    declared: int | None  # how many of the user's declarations are visible; None inside a definition
    bound: Mapping[str, Index] = {}
    cases: Axis = CASES
    fit: Regression | None = None  # whose quantities the names stand for, if not the model's
    vectors: Mapping[str, tuple[Term, Node]] = {}  # the u and v of a statistic, and how they were typed
    span: Span | None = None  # inside a definition, where the user named it

    def binding(self, name: str, index: Index) -> "Scope":
        return self._replace(bound={**self.bound, name: index})
