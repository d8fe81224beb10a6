"""The least squares estimates, derived by SymPy from the sum of squared errors."""

from dataclasses import replace
from itertools import count
from typing import Any

import sympy

from symlm.deriving.calculus import Symbols, solved, vector_calculus
from symlm.steps import trees
from symlm.steps.desk import Desk
from symlm.steps.equations import Equations
from symlm.steps.inequalities import by_pythagoras
from symlm.steps.trees import ONE, ZERO, added, call, equation, multiplied, parsed, total
from symlm.syntax import tree
from symlm.syntax.script import Context
from symlm.syntax.tree import Binary, Name, Node

_MOST_WRITTEN_OUT = 3  # slopes; more are left as ratios of determinants


def with_trial_values(desk: Desk, in_matrices: bool) -> tuple[Context, list[Node]]:
    """The context with names for any choice of the coefficients."""
    taken = desk.context.names | desk.reader.names.data.keys()
    endings = [""] if in_matrices else [trees.shown(b)[1:] for b in desk.coefficients()]
    letter = next(
        letter
        for n in count(1)
        for letter in ("a" * n, "c" * n)
        if taken.isdisjoint(letter + e for e in endings)
    )
    added = tuple(tree.Declare(letter + ending, (Name("p"),) * in_matrices) for ending in endings)
    return replace(desk.context, declarations=desk.context.declarations + added), [
        Name(item.name) for item in added
    ]


def in_matrices(work: Equations, trial: Node) -> Node:
    desk, b = work.desk, Name("b")
    miss = Binary("-", desk.response, multiplied([Name("X"), trial]))
    objective = Binary("*", tree.Transpose(miss), miss)
    gradient, A, g = vector_calculus(desk, objective, trial)
    expanded = work.moves.multiplied_out(objective)
    work.say(f"Least squares chooses the vector `{trees.shown(trial)}` with the least sum of squared errors.")
    work.add(equation(objective, expanded), "multiply out")
    work.add(equation(call("diff", objective, trial), gradient), "differentiate term by term")
    work.say("At the estimate the gradient is zero. These are the normal equations.")
    work.add(equation(multiplied([A, b]), g), "set the gradient to zero, and halve")
    work.add(
        equation(b, solution := multiplied([call("inv", A), g])),
        "`X'X` has an inverse, as `X` has full column rank",
    )
    _why_the_minimum(work, objective)
    return solution


def in_sums(work: Equations, trials: list[Node], is_minimum: bool = True) -> dict[Node, Node]:
    """Adds the steps, and returns each coefficient's formula."""
    desk, symbols = work.desk, Symbols(work.desk)
    estimates, columns = desk.coefficients(), [ONE] * desk.intercept + [*map(desk.entry, desk.columns)]

    def miss(coefficients: list[Node]) -> Node:
        fitted = map(multiplied, zip(coefficients, columns, strict=True))
        return added([desk.entry(desk.response), *map(trees.negated, fitted)])

    def weighted(weight: Node, coefficients: list[Node]) -> Node:
        return total(miss(coefficients) if weight == ONE else Binary("*", weight, miss(coefficients)))

    objective, error = total(trees.raised(miss(trials), 2)), symbols(miss(trials))
    work.say(f"Least squares makes `{trees.shown(objective)}` as small as it can be. Its derivatives are:")
    weights = []
    for trial in trials:
        weight = sympy.cancel(sympy.diff(error**2, symbols(trial)) / (-2 * error))
        weights.append(weight)
        slope = multiplied([parsed("-2"), weighted(symbols.tree(weight, 0), trials)])
        work.add(equation(call("diff", objective, trial), slope), "the chain rule")
    work.say("At the estimates every derivative is zero. These are the normal equations.")
    residual, unknowns, equations = symbols(miss(estimates)), [*map(symbols, estimates)], []
    for trial, weight in zip(trials, weights, strict=True):
        work.add(
            equation(weighted(symbols.tree(weight, 0), estimates), ZERO),
            f"the derivative by `{trees.shown(trial)}` is zero",
        )
        equations.append(symbols.summed(sympy.expand(weight * residual), centred=desk.intercept))
    work.say("Sum term by term, and solve.")
    formulas = _solution(work, symbols, equations, unknowns)
    if is_minimum:
        _why_the_minimum(work, objective)
    return formulas


def _solution(
    work: Equations, symbols: Symbols, equations: list[Any], unknowns: list[Any]
) -> dict[Node, Node]:
    desk, formulas = work.desk, dict[Node, Node]()

    def add_linear(zero: Any, variables: list[Any], reason: str) -> list[Node]:
        """As `coefficients times unknowns = constant`; returns the coefficients and the constant."""
        *row, constant = [*(-zero.diff(v) for v in variables), zero.subs(dict.fromkeys(variables, 0))]
        common = sympy.gcd_list([*row, constant]) if not desk.is_lettered else 1
        row_trees = [symbols.tree(entry / common) for entry in [*row, constant]]
        left = added(
            multiplied([symbols.tree(v), c] if c != trees.N else [c, symbols.tree(v)])
            for v, c in zip(variables, row_trees, strict=False)
        )
        work.add(equation(left, row_trees[-1]), reason)
        return row_trees

    if desk.intercept:
        add_linear(equations[0], unknowns, "the first equation")
        (intercept,) = solved(equations[:1], unknowns[:1])
        formulas[Name("b0")] = symbols.tree(sympy.expand(intercept), 0)
        work.add(equation(Name("b0"), formulas[Name("b0")]), "solve for `b0`")
        equations = [sympy.expand(zero.subs(unknowns[0], intercept)) for zero in equations[1:]]
        unknowns = unknowns[1:]
    reason = (
        "put `b0` into the next equation, which centres the sums" if desk.intercept else "sum term by term"
    )
    rows = [add_linear(zero, unknowns, reason) for zero in equations]
    values: list[Node]
    if len(unknowns) > _MOST_WRITTEN_OUT:
        values = [
            Binary("/", _determinant(rows, place), _determinant(rows, -1)) for place in range(len(rows))
        ]
    else:
        values = [symbols.tree(value) for value in solved(equations, unknowns)] if unknowns else []
    for unknown, value in zip(unknowns, values, strict=True):
        formulas[symbols.tree(unknown)] = value
        work.add(equation(symbols.tree(unknown), value), "Cramer's rule" if len(unknowns) > 1 else "divide")
    return formulas


def _determinant(rows: list[list[Node]], replaced: int) -> Node:
    """Of the coefficients, with the constants in place of one column."""
    cells = [[row[-1] if place == replaced else cell for place, cell in enumerate(row[:-1])] for row in rows]
    return call("det", tree.Listed(tuple(tree.Listed(tuple(row)) for row in cells)))


def _why_the_minimum(work: Equations, objective: Node) -> None:
    work.say("This is the minimum, because any other choice adds a sum of squares.")
    for line, reason in by_pythagoras(objective, Name("SSE"), work.desk):
        work.add(line, reason)
