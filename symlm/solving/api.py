"""`solve`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from symlm.errors import InputError
from symlm.solving import givens, outline
from symlm.solving.engine import values
from symlm.solving.problem import COMPARISON, DEFAULT_LEVEL, Problem
from symlm.solving.quantities import CASE_VECTORS, symbol
from symlm.solving.request import Item, read_asked, read_givens
from symlm.solving.solution import Solution
from symlm.syntax.formula import DOT, expand
from symlm.syntax.parser import parse_formula
from symlm.syntax.printer import show
from symlm.syntax.tree import Formula, Node

Find = str | Iterable[str] | Mapping[str, str] | None
Values = str | Mapping[str, Any] | None

_OF_X_OR_Z = re.compile(r"[xz](bar)?|s[xz]|S[xz][xyz]")
_ALTERNATIVES = ("two.sided", "less", "greater")


def solve(
    model: str | None = None,
    data: Any = None,
    *,
    given: Values = None,
    find: Find = None,
    at: Values = None,
    compact: str | None = None,
    case: int | None = None,
    level: float | None = None,
    alternative: str = "two.sided",
) -> Solution:
    """A worked solution, from data or from givens such as "n = 20; R2 = 0.64".

    `model` is an R formula, and `data` anything that `lm` takes. `find` names the quantities that are
    wanted, or maps headings to them; without it, the usual ones are found. `at` is a new point to predict
    at, `compact` the formula of Model C, and `case` a row whose leverage and influence are wanted. `level`
    is the confidence level, and `alternative` makes t tests one-sided: "less" or "greater".

    >>> solve("y ~ x", given="n = 20; R2 = 0.64", find="F")["F"]
    32.0
    """
    side = str(alternative).replace("-", ".").replace("_", ".")
    if side not in _ALTERNATIVES:
        raise InputError(f"The alternative is one of {', '.join(_ALTERNATIVES)}, and not {alternative}.")
    for formula in (model, compact):
        if formula is not None and not isinstance(formula, str):
            raise InputError(f'A model is a formula such as "y ~ x", and not a {type(formula).__name__}.')
    if data is None:
        if case is not None:
            raise InputError(
                "A case is a row of the data, and there are no data.", hint="Give h[i] and e[i]."
            )
        return _from_givens(model, given, find, at, compact, level, side)
    if model is None:
        raise InputError('Data need a formula, such as "y ~ x".')
    return _from_data(model, data, given, find, at, compact, case, level, side)


def _letters(formula: Formula) -> dict[Node, Node]:
    terms = expand(formula)
    names = givens.term_names(terms)
    letters = givens.letters_for(show(terms.response, in_formula=True), names)
    return letters if DOT in terms.variables else letters | givens.coefficients_for(names)


def _settle(problem: Problem, level: Any, alternative: str) -> None:
    """The level is a setting, wherever it was given."""
    stated = [given.value for given in problem.givens if given.key == "level"]
    problem.givens = [given for given in problem.givens if given.key != "level"]
    if isinstance(level, int | float) and 0 < level < 1:
        stated.append(values.exact(str(level)))
    elif level is not None:
        stated.append(values.exact(0))
    if any(
        values.is_matrix(value) or not 0 < values.as_float(value) < 1 or value != stated[0]
        for value in stated
    ):
        raise InputError("There is one confidence level, and it lies between 0 and 1, as 0.95 does.")
    problem.implied["level"], problem.alternative = [*stated, values.exact(DEFAULT_LEVEL)][0], alternative


def _from_givens(
    model: str | None, given: Values, find: Find, at: Values, compact: str | None, level: Any, side: str
) -> Solution:
    names = _letters(parse_formula(model)) if model else {}
    known = read_givens("" if given is None else given, names)
    if not known:
        raise InputError(
            "There is nothing to work from.", hint='Give data, or givens such as "n = 20; R2 = 0.64".'
        )
    if at is not None:
        known += givens.new_point(read_givens(at, {}), parse_formula(model or "y ~ x"))
    asked = read_asked(find or "", names)
    items = [*asked, *(one.item for one in known)]
    formula = parse_formula(model or givens.default_model(items))
    problem = givens.posed(formula, parse_formula(compact) if compact else None, known, asked)
    _settle(problem, level, side)
    if not asked:
        stated = {one.key for one in known} | problem.implied.keys()
        usual = [
            item
            for item in read_asked(outline.usual_quantities(problem), {})
            if item.symbol.key not in stated
        ]
        trial = posed_solution(problem, usual)
        asked = [item for item in usual if trial.value(item) is not None] or usual[:3]
    return posed_solution(problem, _with_predictions(asked, problem))


def posed_solution(problem: Problem, asked: list[Item]) -> Solution:
    relations = givens.relations_for(problem, [*asked, *(given.item for given in problem.givens)])
    return Solution(problem, relations, asked)


def _with_predictions(asked: list[Item], problem: Problem) -> list[Item]:
    """The best guess of a new response is the fitted value there."""
    (fitted,) = read_asked("yhat0", {})
    is_given = any(given.key == "ynew" for given in problem.givens)
    return [
        item._replace(symbol=fitted.symbol, formula=fitted.formula)
        if item.symbol.key == "ynew" and not is_given
        else item
        for item in asked
    ]


def _from_data(
    model: str,
    table: Any,
    given: Values,
    find: Find,
    at: Values,
    compact: str | None,
    case: int | None,
    level: Any,
    side: str,
) -> Solution:
    from symlm.solving.data import Data

    data = Data(model, table, compact)
    labels = data.fit.labels[data.fit.intercept :]
    names = givens.letters_for(data.fit.design.terms.labels[0], labels) | givens.coefficients_for(labels)
    extras, asked = read_givens("" if given is None else given, names), read_asked(find or "", names)
    if len(labels) == 2 and any(_OF_X_OR_Z.fullmatch(word) for item in asked for word in item.words):
        data.name_columns()
    problem = data.problem(any(COMPARISON.search(item.symbol.key) for item in asked))
    problem.givens = extras
    _settle(problem, level, side)
    for extra in problem.givens:
        if extra.key not in ("x0", "ynew", "sigma") or extra.relation != "=" or values.is_matrix(extra.value):
            hint = "With data, the givens may be level, x0, ynew and sigma."
            raise InputError(f"The data already fix {extra.item.text}.", extra.item.formula.span, hint)
        if extra.key == "x0":
            at = {"x0": repr(values.as_float(extra.value)).removesuffix(".0")}
        problem.implied[extra.key] = extra.value
    asked = [_each_case(item) for item in _with_predictions(asked, problem)]
    problem.givens = []
    if at is not None:
        data.at(at, problem)
    elif wanting := next((item for item in asked if {"yhat0", "ynew", "x0"} & item.words), None):
        raise InputError(f"{wanting.text} needs a new point.", hint='Give one, as in --at "x = 3".')
    sections = [] if asked else outline.whole_solution(problem)
    if case is not None:
        if isinstance(case, bool) or not isinstance(case, int) or case < 1:
            raise InputError(f"A case is the number of a row, from 1, and not {case!r}.")
        sections.append(outline.influence_of(case))
    is_whole = not asked
    asked += [item for heading, text in sections for item in read_asked({heading: text}, {})]
    return Solution(problem, data.relations(problem, asked), asked, data, is_whole)


def _each_case(item: Item) -> Item:
    """`cook` asks for the whole column of `cook[i]`."""
    if item.symbol.key not in CASE_VECTORS:
        return item
    column = symbol(f"{item.symbol.key}[i]")
    return item._replace(symbol=column, formula=column)
