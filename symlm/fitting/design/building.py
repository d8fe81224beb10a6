"""From terms and a table to a design: which rows are cases, and what the columns are."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from symlm.errors import InputError, did_you_mean
from symlm.fitting.data.columns import MISSING, Factor, Numbers, Rows
from symlm.fitting.data.frames import as_column
from symlm.fitting.data.ratios import Array
from symlm.fitting.data.table import Table, counted, listing, rows_listing
from symlm.fitting.design import arithmetic
from symlm.fitting.design.contrasts import Coded, coded_columns, contrast_named
from symlm.fitting.design.formulas import Terms, names_in, parsed
from symlm.fitting.design.functions import Basis, as_factor, numbers
from symlm.fitting.design.matrix import INTERCEPT, DesignColumn, Matrix
from symlm.fitting.design.variables import Memory, Variable, Variables
from symlm.syntax.tree import Name

MAX_COLUMNS = 3_000

Contrasts = str | Mapping[str, str] | None


@dataclass(frozen=True)
class Design:
    terms: Terms
    table: Table
    matrix: Matrix
    values: Sequence[Variable]  # of `terms.variables`, with the levels and contrasts that were used
    offset: DesignColumn | None
    memory: Memory
    contrasts: Contrasts
    remarks: Sequence[str]

    @property
    def y(self) -> DesignColumn:
        return DesignColumn(self.terms.labels[0], (numbers(self.values[0]),))

    def with_terms(self, terms: Terms, rows: Rows | None = None) -> "Design":
        """Another model of the same cases, or of some of them."""
        rows = self.matrix.rows if rows is None else rows
        design = build(terms, self.table, self.matrix.weights, self.contrasts, rows, self.values[0])
        return replace(design, remarks=[*dict.fromkeys([*self.remarks, *design.remarks])])

    def at(self, table: Table, remarks: list[str]) -> tuple[Matrix, DesignColumn | None]:
        """The columns and the offset for the complete rows of new data."""
        terms, variables = self.terms, Variables(table, self.memory, remarks)
        needed = sorted({*terms.used, *terms.offset_places})
        values: list[Variable] = [Basis()] * len(self.values)
        for at in needed:
            values[at] = _like(self.values[at], variables.of(terms.variables[at]), terms.labels[at])
        rows = _complete_rows(terms, values, variables, slice(0, table.n), remarks, "without a prediction")
        return Matrix(_columns(terms, values), rows), _offset(terms, values)


def build(
    terms: Terms,
    table: Table,
    weights: Any = None,
    contrasts: Contrasts = None,
    rows: Rows | None = None,
    response: Variable | None = None,
    binary: bool = False,
) -> Design:
    """The design of a model. A `binary` response may be a factor with two levels."""
    remarks = [*table.remarks, *terms.remarks]
    variables = Variables(table, {}, remarks)
    values = [response or variables.of(terms.response), *map(variables.of, terms.variables[1:])]
    values[0] = _response(terms, values[0], binary, remarks)
    for at in terms.used:
        if isinstance(factor := values[at], Factor) and factor.objection:
            hint = f"Correct the data, or write factor({terms.labels[at]}) to take its values as groups."
            raise InputError(factor.objection, terms.variables[at].span, hint)
    rows = _complete_rows(terms, values, variables, slice(0, table.n) if rows is None else rows, remarks)
    if weights is not None:
        weights = _weights(weights, variables)
        rows = _weighted_rows(weights, rows, remarks)
    if not (rows.stop if isinstance(rows, slice) else len(rows)):
        raise InputError(
            "No row is left to fit." if table.n else "The data have no rows.", hint=" ".join(remarks)
        )
    chosen = _chosen_contrasts(contrasts, terms, values) if response is None else _contrasts(contrasts, terms)
    for at in terms.used:
        if isinstance(factor := values[at], Factor):
            values[at] = _as_used(factor, rows, terms, at, chosen.get(at))
    y, offset = numbers(values[0]), _offset(terms, values)
    if offset and not binary:
        y = reduce(arithmetic.subtract, [numbers(values[at]) for at in terms.offset_places], y)
    matrix = Matrix(_columns(terms, values), rows, DesignColumn(terms.labels[0], (y,)), weights)
    return Design(
        terms, table, matrix, values, offset, variables.memory, contrasts, [*dict.fromkeys(remarks)]
    )


def _response(terms: Terms, value: Variable, binary: bool, remarks: list[str]) -> Numbers:
    name, span = terms.labels[0], terms.response.span
    if isinstance(value, Basis):
        raise InputError("The response is one column.", span)
    if isinstance(value, Factor) and not value.logical:
        present = value.levels_in(np.flatnonzero(value.codes != MISSING))
        if binary and len(present) == 2 and not value.objection:
            remarks.append(f"The model is of the probability that {name} is {present[1]}.")
            return numbers(replace(value.with_levels(present), levels=("FALSE", "TRUE"), logical=True))
        wanted = "have two values" if binary else "be numbers"
        raise InputError(
            value.objection or f"The response must {wanted}, but {name} holds {listing(present)}.", span
        )
    return numbers(value)


def _complete_rows(
    terms: Terms,
    values: list[Variable],
    variables: Variables,
    rows: Rows,
    remarks: list[str],
    fate: str = "dropped",
) -> Rows:
    gaps: dict[int, Array] = {}
    unbounded = []
    for at, value in enumerate(values):
        if isinstance(value, Factor):
            if value.codes.min(initial=0) == MISSING:
                gaps[at] = value.codes == MISSING
            continue
        for column in value if isinstance(value, Basis) else (value,):
            if not _is_finite(column.values):
                gaps[at] = np.isnan(column.values)
                unbounded += [(at, column)] * bool(np.isinf(column.values).any())
    if not gaps:
        return rows
    wanted = np.zeros(variables.table.n, bool)
    wanted[rows] = True
    incomplete = reduce(np.logical_or, gaps.values())
    for at, column in unbounded:
        if len(found := np.flatnonzero(np.isinf(column.values) & wanted & ~incomplete)):
            raise InputError(
                f"{terms.labels[at]} is infinite in {rows_listing(found)}.", terms.variables[at].span
            )
    for at, gap in gaps.items():
        remarks += _undefined_values(terms, at, gap & wanted, variables)
    if not len(dropped := np.flatnonzero(incomplete & wanted)):
        return rows
    culprits = listing(terms.labels[at] for at, gap in gaps.items() if gap[dropped].any())
    remarks.append(
        f"{counted(len(dropped), 'row')} {fate} for missing values of {culprits}: {rows_listing(dropped)}."
    )
    return np.flatnonzero(wanted & ~incomplete)


def _is_finite(values: Array) -> bool:
    # One pass with nothing allocated: a sum is NaN or infinite if any of its terms is.
    return math.isfinite(np.einsum("i->", values))


def _undefined_values(terms: Terms, at: int, gap: Array, variables: Variables) -> list[str]:
    """Tells values that a function could not give, such as log(-1), from those that the data lack."""
    node, table = terms.variables[at], variables.table
    if isinstance(node, Name):
        return []
    for name in names_in(node):
        if table.position(name) is not None:
            column = table.column(name)
            gap = gap & (column.codes != MISSING if isinstance(column, Factor) else ~np.isnan(column.values))
    return [f"{terms.labels[at]} is not defined in {rows_listing(np.flatnonzero(gap))}."] if gap.any() else []


def _weights(given: Any, variables: Variables) -> DesignColumn:
    if isinstance(given, DesignColumn):
        return given
    table, name = variables.table, given if isinstance(given, str) else "weights"
    column: Variable
    if not isinstance(given, str):
        if not hasattr(given, "__len__") or len(given) != table.n:
            raise InputError(
                f"The weights are a column's name, or one number for each of the {table.n} rows."
            )
        column = as_column(name, given, variables.remarks)
    elif table.position(given) is not None:
        column = table.column(given, None, variables.remarks)
    else:  # an expression, such as 1/x^2
        column = variables.of(parsed(f"{given} ~ 1").tree.response)
    if isinstance(column, Basis) or (isinstance(column, Factor) and not column.logical):
        raise InputError(getattr(column, "objection", "") or f"The weights {name} must be numbers.")
    return DesignColumn(name, (numbers(column),))


def _weighted_rows(weights: DesignColumn, rows: Rows, remarks: list[str]) -> Rows:
    w = np.asarray(weights.floats(rows))
    if w.min(initial=1) > 0 and w.max(initial=1) < np.inf:
        return rows
    numbered = np.arange(rows.stop) if isinstance(rows, slice) else rows
    whose = "The weights have" if weights.label == "weights" else f"The weights column {weights.label} has"
    for fault, found in (("a negative", w < 0), ("an infinite", w == np.inf)):
        if found.any():
            raise InputError(f"{whose} {fault} weight in {rows_listing(numbered[found])}.")
    for cause, found in (("a missing weight", np.isnan(w)), ("a weight of zero", w == 0)):
        if found.any():
            remarks.append(
                f"{counted(int(found.sum()), 'row')} dropped for {cause}: {rows_listing(numbered[found])}."
            )
    return np.asarray(numbered[w > 0])


def _contrasts(contrasts: Contrasts, terms: Terms) -> dict[int, str]:
    if contrasts is None:
        return {}
    if not isinstance(contrasts, Mapping):
        return dict.fromkeys(terms.used, contrast_named(contrasts))
    return {
        at: contrast_named(contrasts[name])
        for at in terms.used
        for name in (*names_in(terms.variables[at])[:1], terms.labels[at])
        if name in contrasts
    }


def _chosen_contrasts(contrasts: Contrasts, terms: Terms, values: list[Variable]) -> dict[int, str]:
    if isinstance(contrasts, Mapping):
        factors = [at for at in terms.used if isinstance(values[at], Factor)]
        known = {name for at in factors for name in (terms.labels[at], *names_in(terms.variables[at])[:1])}
        for name in contrasts.keys() - known:
            raise InputError(f"{name} is no factor of the model.", hint=did_you_mean(str(name), known))
    return _contrasts(contrasts, terms)


def _as_used(factor: Factor, rows: Rows, terms: Terms, at: int, contrast: str | None) -> Factor:
    """Without the levels that no case has."""
    levels = factor.levels if factor.logical else factor.levels_in(rows)
    if len(levels) < 2:
        cause = f"{terms.labels[at]} has only the level {levels[0]}, and a factor needs two."
        raise InputError(cause, terms.variables[at].span)
    return replace(factor.with_levels(levels), contrast=contrast or factor.contrast)


def _like(fitted: Variable, new: Variable, name: str) -> Variable:
    """A variable of new data, under the levels of the fitted data."""
    if not isinstance(fitted, Factor):
        if isinstance(new, Factor) and not new.logical:
            raise InputError(
                new.objection or f"{name} was fitted as numbers, but now holds {listing(new.levels)}."
            )
        return new if isinstance(new, Basis) else numbers(new)
    given = as_factor(new)
    if unseen := [
        level for level in given.levels_in(np.flatnonzero(given.codes >= 0)) if level not in fitted.levels
    ]:
        hint = f"Its levels are {listing(fitted.levels)}."
        raise InputError(f"{name} has no level {unseen[0]} in the fitted data.", hint=hint)
    return replace(given.with_levels(fitted.levels), contrast=fitted.contrast)


def _offset(terms: Terms, values: Sequence[Variable]) -> DesignColumn | None:
    parts = [numbers(values[at]) for at in terms.offset_places]
    return DesignColumn("the offset", (reduce(arithmetic.add, parts),)) if parts else None


def _columns(terms: Terms, values: Sequence[Variable]) -> list[DesignColumn]:
    columns = [DesignColumn(INTERCEPT)] if terms.intercept else []
    has_constant = terms.intercept  # if not, the first factor stands in for it
    for number, term in enumerate(terms.places):
        if len(term) == 1 and isinstance(only := values[term[0]], Numbers):
            columns.append(DesignColumn(terms.labels[term[0]], (only,), number))
            continue
        if len(columns) + math.prod(_width(values[at]) for at in term) > MAX_COLUMNS:
            cause = f"With {terms.term_labels[number]}, the model has more than {MAX_COLUMNS:,} coefficients."
            raise InputError(
                cause, hint="A column of names or labels becomes a factor with a level for each."
            )
        choices: list[Sequence[tuple[str, Numbers | Coded]]] = []
        for at in term:
            value = values[at]
            parts: Sequence[tuple[str, Numbers | Coded]]
            if isinstance(value, Factor):
                parts = coded_columns(
                    value, value.contrast if has_constant and terms.has_margin(number, at) else None
                )
                has_constant = has_constant or terms.has_margin(number, at)
            elif isinstance(value, Basis):
                parts = [(str(j + 1) * (len(value) > 1), part) for j, part in enumerate(value)]
            else:
                parts = [("", value)]
            choices.append([(terms.labels[at] + ending, part) for ending, part in parts])
        for backwards in product(*reversed(choices)):  # the first variable changes fastest
            labels, chosen = zip(*reversed(backwards), strict=True)
            columns.append(DesignColumn(":".join(labels), chosen, number))
    return columns


def _width(value: Variable) -> int:
    return len(value.levels) if isinstance(value, Factor) else len(value) if isinstance(value, Basis) else 1
