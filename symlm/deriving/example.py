"""A derivation's formulas on a data set, in exact arithmetic."""

import math
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from flint import fmpq

from symlm.errors import InputError, did_you_mean
from symlm.fitting.data.columns import Numbers
from symlm.fitting.data.frames import as_table
from symlm.meaning import shapes
from symlm.meaning.posing import pose
from symlm.meaning.reader import Reader
from symlm.meaning.scope import Scope
from symlm.meaning.terms import Index, Term, subterms
from symlm.steps import trees
from symlm.syntax import tree
from symlm.syntax.formula import DOT, expand
from symlm.syntax.parser import parse_formula
from symlm.syntax.script import Context
from symlm.syntax.tree import Name, Node
from symlm.witness import numbers
from symlm.witness.evaluator import Evaluator, Sample
from symlm.witness.trial import Trial

_USUAL = {"mtcars": "mpg ~ wt + hp + qsec"}  # for bundled data whose last column is no natural response


class Unknown(Exception):
    """The value needs something that was not given, such as sigma."""


def _exact(value: Any, name: str) -> fmpq:
    try:
        return fmpq(*Fraction(str(value)).as_integer_ratio())
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{name} must be a number or a list of numbers, not {value!r}.") from None


def _matrix(values: Any, name: str) -> Any:
    given = np.array(values, dtype=object)
    exact = np.array([_exact(value, name) for value in given.flat], dtype=object)
    return exact.reshape(len(given) if given.ndim else 1, -1)


class Example:
    """`formula` names the columns that play the model's variables, in order, where their names differ.

    `values` gives declared names, `beta`, `sigma`, `p_C` and indices, which count cases from 1.
    """

    def __init__(
        self,
        context: Context,
        data: Any,
        formula: str | None,
        values: Mapping[str, Any],
        most: int | None = None,
    ) -> None:
        assert context.model
        self.context, self.reader, self.table = context, Reader(context), as_table(data)
        self.scope = Scope({}, len(context.declarations))
        self.problem = pose(trees.equation(trees.N, trees.N), context)
        self.reader.covariance = self.problem.covariance
        self.is_general, self.intercept = DOT in tree.walk(context.model), expand(context.model).intercept
        if not self.is_general and isinstance(self.problem.design.columns.size, str):
            hint = "For two groups, use a column of zeros and ones."
            raise InputError("Numbers cannot be put into a model with any number of groups.", hint=hint)
        *predictors, response = self.reader.names.data
        usual = _USUAL.get(data) if isinstance(data, str) and not Path(data).exists() else None
        self.response, self.predictors = self._columns(formula, usual, response, predictors)
        self.is_guess = not formula and any(
            self.table.position(name) is None for name in (response, *predictors)
        )
        columns = [self._numbers(name) for name in (self.response, *self.predictors)]
        complete = np.flatnonzero(~np.isnan([column.values for column in columns]).any(axis=0))
        self.rows, self.cases = complete[:most], len(complete)
        y, *xs = (self._column(column) for column in columns)
        self.values: dict[str, Any] = {response: y}
        if self.is_general:
            self.values["X"] = np.hstack([*[np.full_like(y, fmpq(1))] * self.intercept, *xs])
        else:
            self.values |= zip(predictors, xs, strict=True)
        self.roles = dict(zip([response, *predictors], [self.response, *self.predictors], strict=False))
        p = len(xs) + self.intercept if self.is_general else int(self.problem.design.columns.size)
        if len(self.rows) <= p:
            raise InputError(
                f"The data have {len(self.rows)} complete rows, and the model needs more than {p}."
            )
        self.sizes, self.places = {"n": len(self.rows), "p": p}, dict[str, int]()
        self.given(values)
        if self.value(trees.parsed("det(X'X)") if "X" not in context.names else trees.ONE) == 0:
            raise InputError("The columns of X are collinear in these data.", hint="Choose other columns.")

    def _columns(
        self, formula: str | None, usual: str | None, response: str, predictors: list[str]
    ) -> tuple[str, list[str]]:
        table = self.table
        if not formula and all(table.position(name) is not None for name in (response, *predictors)):
            others = (
                [name for name in self._numeric() if table.position(name) != table.position(response)]
                if self.is_general
                else predictors
            )
            return response, others
        if formula or usual:
            numeric = [*map(Name, self._numeric())] if "." in (formula or "").split() else []
            model = expand(parse_formula(formula or usual or ""), numeric)
            nodes = [model.response, *(term[0] if len(term) == 1 else model.response for term in model.terms)]
            names = [node.name for node in nodes if isinstance(node, Name)]
            if len(set(names)) < len(nodes):
                raise InputError("Name plain columns here, such as: dist ~ speed")
        else:
            names = self._numeric()[-1:] + self._numeric()[:-1]
        if len(names) <= len(predictors) or (
            formula and not self.is_general and len(names) > len(predictors) + 1
        ):
            roles = f"{response} ~ {' + '.join(predictors) or 1}"
            found = ", ".join(names) or "none"
            raise InputError(f"This needs a column of numbers for each variable of {roles}, but has {found}.")
        return names[0], names[1:] if self.is_general else names[1 : len(predictors) + 1]

    def _numeric(self) -> list[str]:
        return [name for name in self.table.names if isinstance(self.table.column(name), Numbers)]

    def _numbers(self, name: str) -> Numbers:
        column = self.table.column(name)
        if not isinstance(column, Numbers) or np.isinf(column.values).any():
            raise InputError(f"The column {name} must hold finite numbers.")
        return column

    def _column(self, column: Numbers) -> Any:
        ratios = column.exact(self.rows, True)
        return _matrix(ratios.fractions() if ratios else column.values[self.rows].tolist(), "A column")

    def given(self, values: Mapping[str, Any]) -> None:
        declared = [item.name for item in self.context.declarations if isinstance(item, tree.Declare)]
        known = [*declared, "beta", "sigma", "eps0", "p_C", "i", "j"]
        for name, value in values.items():
            if name not in known:
                hint = did_you_mean(name, known) or f"Values can be given for {', '.join(known)}."
                raise InputError(f"{name} is not a free quantity here.", hint=hint)
            if name in ("i", "j", "p_C") and name not in declared:
                if (whole := _exact(value, name)).q != 1:
                    raise InputError(f"{name} is a whole number.")
                (self.sizes if name == "p_C" else self.places)[name] = int(whole.p)
            else:
                is_column = isinstance(value, str) and self.table.position(value) is not None
                self.values[name] = self._column(self._numbers(value)) if is_column else _matrix(value, name)
        if not 0 < self.sizes.get("p_C", 1) < max(self.sizes["p"], 2):
            raise InputError(f"p_C must be at least 1 and less than p = {self.sizes['p']}.")
        self.evaluator = Evaluator(Sample(self.sizes, self.values), self.problem.covariance)

    def term(self, node: Node) -> Term:
        return shapes.settled(self.reader.read(node, self.scope))

    def missing(self, term: Term) -> list[Term]:
        """The variables and sizes in it that have no value."""
        parts = subterms([term, *filter(None, [self.problem.covariance])])
        sizes = {axis.size for part in parts for axis in part.shape} | {
            part.args[0] for part in parts if part.op == "size"
        }
        if unknown := [size for size in sizes if isinstance(size, str) and size not in self.sizes]:
            raise Unknown(unknown[0])
        averages = self.problem.covariance and any(part.op == "expect" for part in subterms([term]))
        needed = term.free | (self.problem.covariance.free if averages and self.problem.covariance else set())
        variables = [
            *{
                part.args[0]: part for part in parts if part.op == "variable" and part.args[0] in needed
            }.values()
        ]
        for part in (part for part in variables if part.args[0] in self.values):
            shape = tuple(map(self.evaluator.sample.length, part.shape))
            if self.values[part.args[0]].shape != shape:
                raise InputError(f"{part.args[0]} must have {shape[0]} row(s) and {shape[1]} column(s).")
        return [part for part in variables if part.args[0] not in self.values]

    def value(self, node: Node) -> Any:
        """An exact number, or an array of them: over each index that has no value, too."""
        term = self.term(node)
        if missing := self.missing(term):
            raise Unknown(missing[0].args[0])
        indices = sorted((part for part in term.free if isinstance(part, Index)), key=str)
        ranges = [self._range(index) for index in indices]
        try:
            values = [
                self.evaluator.value(term, dict(zip(indices, at, strict=True))) for at in product(*ranges)
            ]
        except numbers.Undefined as undefined:
            raise InputError(f"On these data, {trees.shown(node)} {undefined.args[0]}.") from None
        if len(values) > 1 and not term.is_number:
            raise Unknown(indices[0].name)
        return (
            values[0]
            if len(values) == 1
            else np.array(values, dtype=object).reshape(next(len(r) for r in ranges if len(r) > 1), -1)
        )

    def _range(self, index: Index) -> range:
        assert index.axis
        every = range(self.evaluator.sample.length(index.axis))
        if index.name not in self.places:
            return every
        if (place := self.places[index.name] - index.axis.first) not in every:
            raise InputError(f"{index} runs from {index.axis.first} to {len(every) - 1 + index.axis.first}.")
        return range(place, place + 1)

    def meets_hypotheses(self) -> bool:
        """As far as the values at hand can tell."""
        trial = Trial(self.problem, self.evaluator.sample)
        for hypothesis in self.problem.hypotheses:
            with suppress(Unknown):
                if not self.missing(hypothesis.gap) and not trial.meets(hypothesis):
                    return False
        return True

    def number(self, node: Node) -> Node:
        """The value, rounded for showing."""
        value = self.value(node)
        if not isinstance(value, np.ndarray):
            return rounded(value)
        if max(value.shape) > 4:
            raise Unknown("too long")
        rows = [tuple(map(rounded, cells)) for cells in value]
        return tree.Listed(tuple(cells[0] if len(cells) == 1 else tree.Listed(cells) for cells in rows))


def rounded(value: Any) -> Node:
    size = float(numbers.ball(value))
    digits = max(6, math.ceil(math.log10(abs(size) + 1))) if abs(size) < 1e12 else 6
    text = tree.Number(f"{abs(size):.{digits}g}")
    return tree.Negative(text) if size < 0 else text
