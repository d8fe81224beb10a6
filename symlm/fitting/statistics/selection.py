"""Stepwise selection, as R's `step` does it."""

import math
from collections.abc import Sequence

import numpy as np

from symlm.errors import InputError
from symlm.fitting.design.building import Design
from symlm.fitting.design.formulas import parsed
from symlm.fitting.design.labels import label
from symlm.fitting.results import Results
from symlm.fitting.statistics.anova import compared
from symlm.fitting.statistics.estimates import Estimates
from symlm.syntax.formula import ModelTerm

DIRECTIONS = ("backward", "forward", "both")
AFTER_SELECTION = (
    "The terms were chosen on these data, so the p-values are too small and the intervals too narrow."
)
_TIE = 1e-7  # a smaller gain in the criterion is rounding


def droppable(terms: Sequence[ModelTerm]) -> list[ModelTerm]:
    """Those that no interaction contains."""
    return [term for term in terms if not any(set(term) < set(other) for other in terms)]


def _addable(terms: Sequence[ModelTerm], scope: Sequence[ModelTerm]) -> list[ModelTerm]:
    absent = [term for term in scope if set(term) not in map(set, terms)]
    return [term for term in absent if not any(set(other) < set(term) for other in absent)]


def _with(fit: Estimates, terms: Sequence[ModelTerm]) -> Estimates:
    return Estimates(fit.design.with_terms(fit.design.terms.keeping(terms)), fit.field, fit.method)


def _without(fit: Estimates, term: ModelTerm) -> Estimates:
    return _with(fit, [other for other in fit.design.terms.terms if other != term])


def _name(term: ModelTerm) -> str:
    return ":".join(map(label, term))


def each_dropped(fit: Estimates) -> Results:
    """Each term against all of the others."""
    terms = droppable(fit.design.terms.terms)
    tests = [compared(_without(fit, term), fit) for term in terms]
    names = {"df": "df", "SSE": "SSE_C", "F": "F_partial", "p": "p", "PRE": "PRE", "Cp": "Cp"}
    table = {column: [test[name] for test in tests] for column, name in names.items()}
    return Results("Without each term", list(map(_name, terms)), table, fit.reasons("t"))


def stepwise(
    fit: Estimates, scope: str | None, direction: str | None, k: float | str, keep: str | None
) -> tuple[Design, Results]:
    direction = direction or ("both" if scope else "backward")
    if direction not in DIRECTIONS:
        raise InputError(f"The direction is one of {', '.join(DIRECTIONS)}, and not {direction}.")
    if isinstance(k, str) and k.upper() not in ("AIC", "BIC"):
        raise InputError(f'The penalty k is a number, "AIC" or "BIC", and not {k}.')
    upper = [*fit.design.terms.terms, *_terms_of(scope, fit)]
    upper = list({frozenset(term): term for term in reversed(upper)}.values())[::-1]
    kept = list(map(set, _terms_of(keep, fit)))
    # Every model is judged on the rows that the largest has.
    widest = fit.design.with_terms(fit.design.terms.keeping(upper))
    fit = Estimates(widest.with_terms(fit.design.terms), fit.field, fit.method)
    if not fit.SSE:
        raise InputError("The fit is perfect, so AIC is undefined and cannot guide a selection.")
    penalty = (2 if k.upper() == "AIC" else math.log(fit.n)) if isinstance(k, str) else k

    def criterion(model: Estimates) -> float:
        return model.n * math.log(model.SSE / model.n) + penalty * model.p if model.SSE else math.inf

    path = [("start", fit)]
    while True:
        terms, moves = fit.design.terms.terms, []
        if direction != "forward":
            moves = [
                (f"- {_name(term)}", _without(fit, term))
                for term in droppable(terms)
                if set(term) not in kept
            ]
        idle = [move for move in moves if move[1].p == fit.p]  # wholly aliased terms go first
        if direction != "backward" and not idle:
            added = ((f"+ {_name(term)}", _with(fit, [*terms, term])) for term in _addable(terms, upper))
            moves += [move for move in added if move[1].p > fit.p]
        best = idle[-1] if idle else min(moves, key=lambda move: criterion(move[1]), default=None)
        if best is None or (not idle and criterion(best[1]) > criterion(fit) - _TIE):
            break
        path.append(best)
        fit = best[1]
    steps, models = zip(*path, strict=True)
    table = {
        "df_error": [model.df_error for model in models],
        "SSE": np.array([model.SSE for model in models]),
        "criterion": list(map(criterion, models)),
    }
    remark = (
        f"The criterion is n log(SSE/n) + {penalty:.4g} p, as in R's "
        "step; it differs from AIC() by a constant."
    )
    return fit.design, Results("Stepwise selection", list(steps), table, [remark])


def _terms_of(scope: str | None, fit: Estimates) -> list[ModelTerm]:
    if not scope:
        return []
    formula = parsed(f"{fit.design.terms.labels[0]} ~ {str(scope).rpartition('~')[2]}")
    return formula.terms(fit.design.table.names).terms
