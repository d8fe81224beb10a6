"""Arithmetic on columns. Each result has its floats at once, and its exact values when they are asked for."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce

import numpy as np

from symlm.fitting.data.columns import Numbers, Recipe, Rows
from symlm.fitting.data.ratios import Array, Ratios, of_fractions

MAX_EXACT_POWER = 64
_CANCELLATION = 1e-3  # a sum this much smaller than its parts has lost too many digits
_MINUS_ONE = Ratios((np.array([-1.0]),))


def whole(value: int) -> Numbers:
    return Numbers.constant(Fraction(value))


def irrational(values: Array) -> Numbers:
    return Numbers(np.asarray(values), lambda *_: None)


def _recipe(operation: Callable[..., Ratios | None], *operands: Numbers, costly: bool = False) -> Recipe:
    """`costly` work is done only for `literal`. So are sums of rounded numbers, which gain little by it."""
    last: list[tuple[Rows, Ratios | None]] = []  # a recurrence asks for the same rows again and again

    def recipe(rows: Rows, literal: bool) -> Ratios | None:
        if literal and last and last[0][0] is rows:
            return last[0][1]
        parts = []
        for operand in operands:
            part = operand.exact(rows, literal) if literal or not costly else None
            if part is None or (part.rounded and operation is Ratios.plus and not literal):
                return None
            parts.append(part)
        result = operation(*parts)
        last[:] = [(rows, result)] * literal
        return result

    return recipe


def add(a: Numbers, b: Numbers) -> Numbers:
    result = Numbers(np.asarray(a.values + b.values), _recipe(Ratios.plus, a, b))
    if result.values.ndim and _largest(result.values) < _CANCELLATION * _largest(a.values):
        rows = np.flatnonzero(np.isfinite(result.values))
        if len(rows) and (exact := result.exact(rows, False)):
            result.values[rows] = exact.floats()
    return result


def _largest(values: Array) -> float:
    return float(np.fmax.reduce(np.abs(values.reshape(-1)[:1000]), initial=0))


def negative(a: Numbers) -> Numbers:
    return Numbers(np.asarray(-a.values), _recipe(_MINUS_ONE.times, a))


def subtract(a: Numbers, b: Numbers) -> Numbers:
    return add(a, negative(b))


def multiply(a: Numbers, b: Numbers) -> Numbers:
    return Numbers(np.asarray(a.values * b.values), _recipe(Ratios.times, a, b))


def divide(a: Numbers, b: Numbers) -> Numbers:
    def quotient(top: Ratios, bottom: Ratios) -> Ratios | None:
        return top.times(bottom.reciprocal()) if bottom.numerators.all() else None

    return Numbers(np.asarray(a.values / b.values), _recipe(quotient, a, b, costly=b.values.size > 1))


def power(a: Numbers, b: Numbers) -> Numbers:
    if b.values.ndim or not float(b.values).is_integer() or abs(b.values) > MAX_EXACT_POWER:
        return root(a) if not b.values.ndim and b.values == 0.5 else irrational(a.values**b.values)
    exponent = int(b.values)
    if exponent < 0:
        return divide(whole(1), power(a, whole(-exponent)))
    if exponent == 0:
        return Numbers(np.asarray(a.values * 0 + 1))

    def raised(base: Ratios) -> Ratios:
        return reduce(Ratios.times, [base] * exponent)

    # Products are many times quicker than pow(), and no less accurate than a fit can use.
    values = a.values.copy()
    for _ in range(exponent - 1):
        values *= a.values
    return Numbers(values, _recipe(raised, a))


def root(a: Numbers) -> Numbers:
    def of_constant(square: Ratios) -> Ratios | None:
        is_rational = square.radicand == 1 and not a.values.ndim
        return of_fractions([Fraction(1)]).times_root(square.fractions()[0]) if is_rational else None

    return Numbers(np.asarray(np.sqrt(a.values)), _recipe(of_constant, a, costly=True))


def absolute(a: Numbers) -> Numbers:
    def unsigned(ratios: Ratios) -> Ratios:
        return ratios._replace(factors=tuple(map(np.abs, ratios.factors)))

    return Numbers(np.asarray(np.abs(a.values)), _recipe(unsigned, a))


def total(a: Numbers) -> Numbers:
    """The sum of the values that are not missing."""

    @cache
    def exact() -> Ratios | None:
        rows = np.flatnonzero(np.isfinite(a.values))
        if not len(rows) or not (parts := a.exact(rows, True)):
            return None
        summed = of_fractions([Fraction(sum(parts.integers()), parts.denominator)], parts.rounded)
        return summed._replace(radicand=parts.radicand)

    return Numbers(np.asarray(np.nansum(a.values)), lambda _, literal: exact() if literal else None)


def count(a: Numbers) -> int:
    return int(np.count_nonzero(~np.isnan(a.values)))


def mean(a: Numbers) -> Numbers:
    return divide(total(a), whole(count(a)))


def first(a: Numbers) -> Numbers:
    """One of the values. Taking it away removes a large common part before anything is rounded."""
    row = np.flatnonzero(np.isfinite(a.values))[:1]
    if not len(row) or not a.values.ndim:
        return whole(0)
    return Numbers(a.values[row].reshape(()), lambda _, literal: a.exact(row, literal))


def variance(a: Numbers) -> Numbers:
    shifted = subtract(a, first(a))
    centred = subtract(shifted, mean(shifted))
    return divide(total(multiply(centred, centred)), whole(count(a) - 1))


def orthogonal_basis(x: Numbers, degree: int) -> Callable[[Numbers], list[Numbers]]:
    """The polynomials of degree 1 and up that are orthonormal on x, by their three-term recurrence."""
    origin = first(x)
    centres: list[Numbers] = []
    squares = [whole(count(x))]

    def evaluate(at: Numbers) -> list[Numbers]:
        u = subtract(at, origin)
        polynomials = [whole(1)]
        for d in range(degree):
            current = polynomials[d]
            if len(centres) == d:
                centres.append(divide(total(multiply(u, multiply(current, current))), squares[d]))
            following = multiply(subtract(u, centres[d]), current)
            if d:
                following = subtract(
                    following, multiply(divide(squares[d], squares[d - 1]), polynomials[d - 1])
                )
            if len(squares) == d + 1:
                squares.append(total(multiply(following, following)))
            polynomials.append(following)
        return [divide(polynomials[d], root(squares[d])) for d in range(1, degree + 1)]

    on_x = evaluate(x)
    return lambda at: on_x if at is x else evaluate(at)
