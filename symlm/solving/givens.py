"""A problem from a model's formula and some of its numbers."""

import re
from collections.abc import Sequence

from symlm.errors import InputError
from symlm.meaning.vocabulary import SUMMARIES
from symlm.solving.engine import values
from symlm.solving.engine.expressions import symbols_in
from symlm.solving.engine.relations import Relation
from symlm.solving.formulas import Model
from symlm.solving.matrices import product_relations
from symlm.solving.problem import COMPARISON, Problem, Variable
from symlm.solving.quantities import INFERENCE
from symlm.solving.request import Given, Item, read_givens
from symlm.syntax.formula import DOT, ModelTerms, expand
from symlm.syntax.printer import show
from symlm.syntax.tree import Call, Formula, Name, Node, walk

MAX_COEFFICIENTS = 20
_SIMPLE = re.compile(r"\b(x|xbar|x0|Sxx|Sxy|sx|r|b0|b1|yhat0|ynew)\b")
_GENERAL = re.compile(r"\b(b[2-9]|X|k|p|df_model)\b")
_SQUARE, _COLUMN = ("X'X", "inv(X'X)"), ("X'y", "b")
_SEVERAL_COLUMNS = re.compile(r"(as\.)?(factor|ordered|character)|relevel|C|cut|interaction|poly|bs|ns|cbind")


def default_model(items: Sequence[Item]) -> str:
    keys = " ".join(item.symbol.key for item in items)
    return "y ~ x" if _SIMPLE.search(keys) and not _GENERAL.search(keys) else "y ~ ."


def letters_for(response: str, predictors: Sequence[str]) -> dict[Node, Node]:
    """The formulas speak of x, z and y. The model's own names may stand in their place."""
    own = dict(zip(predictors, "xz", strict=False)) if len(predictors) <= 2 else {}
    own = {name: letter for name, letter in (own | {response: "y"}).items() if name.isidentifier()}
    found: dict[Node, Node] = {}
    for u, v in ((u, v) for u in own for v in own):
        for pattern in (summary.name for summary in SUMMARIES):
            found[Name(pattern.format(u=u, v=v))] = Name(pattern.format(u=own[u], v=own[v]))
    # A column called n or s leaves the vocabulary's n and s alone.
    return found | {
        Name(name): Name(letter) for name, letter in own.items() if name not in tuple("npksrFbeh")
    }


def coefficients_for(predictors: Sequence[str]) -> dict[Node, Node]:
    """As in printed output, se(wt) is about the coefficient of wt, unless it has a meaning already."""
    return {
        Call(function, (Name(name),)): Call(function, (Name(f"b{j}"),))
        for j, name in enumerate(predictors, 1)
        if not re.fullmatch(r"F|F_partial|r|b_?\d*|y_?new|yhat0", name)
        for function in ("se", "t", *INFERENCE)
    }


def term_names(terms: ModelTerms) -> list[str]:
    return [":".join(show(node, in_formula=True) for node in term) for term in terms.terms if DOT not in term]


def new_point(stated: list[Given], formula: Formula) -> list[Given]:
    """Values of the predictors as x0: one number, or with several predictors the new row of X."""
    terms, typed = expand(formula), {given.item.text: show(given.typed) for given in stated}
    names = term_names(terms) or [f"x{j}" for j in range(1, len(typed) + 1)]
    if len(names) == 1 and list(typed) in (names, ["x"], ["x0"]):
        return read_givens({"x0": next(iter(typed.values()))}, {})
    if sorted(typed) != sorted(names):
        raise InputError(f"A prediction needs a value for each of {', '.join(names)}, and for nothing else.")
    return read_givens(f"x0 = [{', '.join(['1'] * terms.intercept + [typed[name] for name in names])}]", {})


def posed(formula: Formula, compact: Formula | None, givens: list[Given], asked: Sequence[Item]) -> Problem:
    for stated in filter(None, (formula, compact)):
        _check_one_column_each(stated)
    terms = expand(formula)
    names, is_general = term_names(terms), DOT in terms.variables
    known = {given.key: given.value for given in givens if given.relation == "="}
    p = _columns(givens, None if is_general else len(names) + terms.intercept, terms.intercept)
    if p == 0 or (p or 0) > MAX_COEFFICIENTS:
        raise InputError(f"A worked solution is for 1 to {MAX_COEFFICIENTS} coefficients.", formula.span)
    implied = {"p": values.exact(p), "k": values.exact(p - terms.intercept)} if p else {}
    if "X" in known:
        implied["n"] = values.exact(len(values.rows_of(known["X"])))
    is_one = is_general and (
        p == 1 + terms.intercept or known.get("k") == 1 or known.get("p") == 1 + terms.intercept
    )
    letters = "x" if is_one else None if is_general or len(names) > 2 else "xz"[: len(names)]
    model = Model(terms.intercept, letters if terms.intercept or letters == "x" else None)
    keys = " ".join(
        found.key for item in [*asked, *(g.item for g in givens)] for found in symbols_in(item.formula)
    )
    if compact or COMPARISON.search(keys):
        if compact:
            implied["p_C"] = values.exact(_compact_size(compact, terms))
        elif not is_general and not {"p_C", "k_C", "df_error_C", "p - p_C"} & known.keys():
            implied["p_C"] = values.exact(int(terms.intercept and bool(names)))
        size = (known | implied).get("p_C", known["k_C"] + 1 if "k_C" in known else None)
        is_bare = size == 0 or not terms.intercept or (compact and not expand(compact).intercept)
        model = model._replace(compact="bare" if is_bare else "mean" if size == 1 else "nested")
    plain = all(len(term) == 1 and isinstance(term[0], Name) for term in terms.terms) or len(names) == 1
    predictors = [Variable(name, is_plain=plain) for name in names or ["x"] * is_one]
    response = Variable(show(terms.response, in_formula=True))
    return Problem(model, formula, response, predictors, p, givens, implied, compact=compact)


def _check_one_column_each(formula: Formula) -> None:
    """Coefficients are counted by terms, which is wrong for a factor or a polynomial."""
    for node in (node for term in expand(formula).terms for node in term):
        if any(isinstance(part, Call) and _SEVERAL_COLUMNS.fullmatch(part.function) for part in walk(node)):
            raise InputError(
                f"{show(node, in_formula=True)} may have several coefficients, and only data can count them.",
                node.span,
                'Write a term for each, or use "y ~ ." and give the count, as in p = 4 or p_C = 3.',
            )


def _compact_size(compact: Formula, terms: ModelTerms) -> int:
    own = expand(compact)
    is_nested = DOT in terms.variables or set(map(frozenset, own.terms)) <= set(map(frozenset, terms.terms))
    if (
        own.response != terms.response
        or DOT in own.variables
        or own.intercept > terms.intercept
        or not is_nested
    ):
        raise InputError("Model C must have the model's response, and some of its terms.", compact.span)
    return len(own.terms) + own.intercept


def _columns(givens: Sequence[Given], p: int | None, intercept: bool) -> int | None:
    """The number of coefficients, which every given matrix has to agree on."""
    cases = set()
    for given in givens:
        rows, span = values.rows_of(given.value), given.item.formula.span
        height, width = len(rows), len(rows[0])
        if given.key in ("X", "y"):
            cases.add(height)
        if given.key in (*_SQUARE, *_COLUMN, "X") or (given.key == "x0" and height > 1):
            size = width if given.key == "X" else height
            if size != (p or size) or width != (1 if given.key in (*_COLUMN, "x0") else size):
                shape = f"{given.key} is {height} by {width}"
                raise InputError(f"{shape}, which does not fit a model with {p or size} coefficients.", span)
            p = size
        elif width > 1 or (height > 1 and given.key != "y"):
            hint = "Matrices may be given for X, y, X'X, inv(X'X), X'y, b and x0. Put data in a file."
            raise InputError(f"{given.item.text} is a number, and not a matrix.", span, hint)
        if given.key in _SQUARE and not _is_positive_definite(rows):
            raise InputError(
                f"No design has this {given.key}: it must be symmetric and positive definite.", span
            )
        if given.key == "X" and intercept and any(row[0] != 1 for row in rows):
            raise InputError(
                "With an intercept, the first column of X is all ones.", span, 'Use the model "y ~ 0 + .".'
            )
    if len(cases) > 1:
        raise InputError("X and y have different numbers of rows.")
    return p


def _is_positive_definite(rows: list[list[values.Value]]) -> bool:
    if rows != [list(column) for column in zip(*rows, strict=True)] or len(rows) > MAX_COEFFICIENTS:
        return False
    corners = (values.matrix([row[:size] for row in rows[:size]]) for size in range(1, len(rows) + 1))
    return all(values.as_float(c.det() if values.is_matrix(c) else c) > 0 for c in corners)


def relations_for(problem: Problem, items: Sequence[Item]) -> list[Relation]:
    keys = " ".join(item.symbol.key for item in items)
    by_matrices = bool(re.search(r"\b(X|b|vcov)\b(?!\[)|y'y", keys)) or any(
        re.match(r"(se|t|lower|upper|pvalue)\(.*b\d.*b\d", item.symbol.key) for item in items
    )
    by_matrices |= any(values.is_matrix(given.value) for given in problem.givens)
    is_raw = any(given.key in ("X", "y") for given in problem.givens)
    return problem.relations(items, by_matrices) + product_relations() * is_raw
