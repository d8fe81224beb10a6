"""The functions that a formula may call, with R's names and arguments.

Each takes first `learn`, which computes something from the data being fitted and recalls it for new data.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, Protocol, TypeVar

import numpy as np

from symlm.errors import InputError, did_you_mean
from symlm.fitting.data.columns import MISSING, Factor, Numbers, alphabetical, number_label
from symlm.fitting.data.ratios import Array
from symlm.fitting.data.table import listing
from symlm.fitting.design import arithmetic
from symlm.fitting.design.arithmetic import divide, irrational, subtract
from symlm.fitting.design.contrasts import contrast_named

T = TypeVar("T")

MAX_DEGREE = 25


class Basis(list[Numbers]):
    """Several columns that make one variable, as from `poly`."""


Value = Numbers | Factor | Basis | str | tuple[Any, ...]


class Learn(Protocol):
    def __call__(self, compute: Callable[[], T], /) -> T: ...


def numbers(value: Value) -> Numbers:
    if isinstance(value, Numbers):
        return value
    if isinstance(value, Factor) and value.logical:
        truths = np.array([*(level == "TRUE" for level in value.levels), np.nan])
        return Numbers(np.asarray(truths[value.codes]))
    if isinstance(value, Factor):
        hint = f"Its values are {listing(value.levels)}."
        raise InputError(value.objection or "This needs numbers, and is given a factor.", hint=hint)
    raise InputError("This needs one column of numbers.")


def truths(holds: Array, *sources: Array) -> Factor:
    missing = np.zeros(np.shape(holds), bool)
    for source in sources:
        missing |= np.isnan(source)
    return Factor.of_truths(np.asarray(holds), missing)


def words(value: Value) -> list[str]:
    """Levels as they were typed: `"a"`, `6` or `c("a", "b")`."""
    if isinstance(value, tuple):
        return [word for item in value for word in words(item)]
    if isinstance(value, Factor) and not value.codes.ndim:
        return [value.levels[value.codes]]
    return [value if isinstance(value, str) else number_label(_constant(value))]


def as_factor(value: Value) -> Factor:
    if isinstance(value, Factor):
        return replace(value, objection="", logical=False)
    return Factor.of_numbers(numbers(value).values)


def _constant(value: Value) -> float:
    if (values := numbers(value).values).ndim or not np.isfinite(values):
        raise InputError("This needs a single number.")
    return float(values)


def _flag(value: Value | bool) -> bool:
    return value if isinstance(value, bool) else bool(_constant(value))


def _entrywise(function: Callable[[Array], Array], is_exact: bool = False) -> Callable[..., Value]:
    return lambda learn, x: (Numbers if is_exact else irrational)(np.asarray(function(numbers(x).values)))


def _summary(function: Callable[[Numbers], Numbers]) -> Callable[..., Value]:
    """Missing values are always left out, whatever `na.rm` says."""
    return lambda learn, x, na_rm=True: learn(lambda: function(numbers(x)))


def _order_statistic(function: Callable[[Array], Any]) -> Callable[..., Value]:
    def of(x: Numbers) -> Numbers:
        present = x.values[~np.isnan(x.values)]
        return Numbers(np.asarray(float(f"{function(present):.15g}") if present.size else np.nan))

    return _summary(of)


def _log(learn: Learn, x: Value, base: Value | None = None) -> Value:
    return irrational(np.log(numbers(x).values) / (1 if base is None else np.log(_constant(base))))


def _round(learn: Learn, x: Value, digits: Value | None = None) -> Value:
    places = 0 if digits is None else int(np.clip(_constant(digits), -30, 30))
    values, scale = numbers(x).values, 10.0**places
    # As in R: the nearer of the two candidates once both are floats, or else the even one.
    steps = np.floor(values * scale)
    down, up = steps / scale, np.ceil(values * scale) / scale
    lead = (up - values) - (values - down)
    return Numbers(np.where((lead > 0) | ((lead == 0) & (steps % 2 == 0)), down, up))


def _choice(condition: Array, yes: Numbers, no: Numbers) -> Numbers:
    """Each value from one side or the other, whose own exact values then carry over."""
    chosen = Numbers(condition)
    values = np.where(np.isnan(condition), np.nan, np.where(condition == 1, yes.values, no.values))
    if not (np.isfinite(yes.values) & np.isfinite(no.values) | np.isnan(values)).all():
        return irrational(values)
    return Numbers(values, arithmetic.add(no, arithmetic.multiply(chosen, subtract(yes, no))).recipe)


def _ifelse(learn: Learn, test: Value, yes: Value, no: Value) -> Value:
    condition = np.asarray(np.abs(np.sign(numbers(test).values)))
    if isinstance(yes, str | Factor) and isinstance(no, str | Factor):
        sides = [Factor(np.array(0), (side,)) if isinstance(side, str) else side for side in (yes, no)]
        levels = sorted({*sides[0].levels, *sides[1].levels}, key=alphabetical)
        codes = np.where(condition == 1, *(side.with_levels(levels).codes for side in sides))
        return Factor(np.where(np.isnan(condition), MISSING, codes), tuple(levels))
    return _choice(condition, numbers(yes), numbers(no))


def _extreme(beats: Callable[[Array, Array], Array]) -> Callable[..., Value]:
    def choose(learn: Learn, x: Value, y: Value) -> Value:
        a, b = numbers(x), numbers(y)
        return _choice(numbers(truths(beats(a.values, b.values), a.values, b.values)).values, a, b)

    return choose


def _scale(learn: Learn, x: Value, center: Value | bool = True, scale: Value | bool = True) -> Value:
    column = numbers(x)
    if isinstance(center, Numbers):
        column = subtract(column, center)
    elif _flag(center):
        shifted = subtract(column, learn(lambda: arithmetic.first(column)))
        column = subtract(shifted, learn(lambda: arithmetic.mean(shifted)))
    if isinstance(scale, Numbers):
        return divide(column, scale)

    def spread() -> Numbers:
        squares = arithmetic.total(arithmetic.multiply(column, column))
        if not squares.values:
            raise InputError("A column that never varies cannot be scaled.")
        return arithmetic.root(divide(squares, arithmetic.whole(arithmetic.count(column) - 1)))

    return divide(column, learn(spread)) if _flag(scale) else column


def _poly(learn: Learn, x: Value, degree: Value | None = None, raw: Value | bool = False) -> Value:
    column, highest = numbers(x), 1.0 if degree is None else _constant(degree)
    if not highest.is_integer() or not 1 <= highest <= MAX_DEGREE:
        raise InputError(f"The degree is a whole number from 1 to {MAX_DEGREE}.")
    if _flag(raw):
        return Basis(arithmetic.power(column, arithmetic.whole(d + 1)) for d in range(int(highest)))

    def basis() -> Callable[[Numbers], list[Numbers]]:
        values = column.values[~np.isnan(column.values)]
        if len(np.unique(values[:200])) <= highest and (distinct := len(np.unique(values))) <= highest:
            raise InputError(f"The degree must be less than the number of different values, {distinct}.")
        return arithmetic.orthogonal_basis(column, int(highest))

    return Basis(learn(basis)(column))


def _factor(
    learn: Learn,
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    ordered: Value | bool = False,
) -> Factor:
    factor = as_factor(x)
    if levels is not None:
        learn(lambda: _require_levels(factor, words(levels), some=True))
        factor = factor.with_levels(dict.fromkeys(words(levels)))
    if labels is not None:
        factor, names = factor.with_levels(learn(lambda: factor.levels)), words(labels)
        if len(names) != len(factor.levels):
            raise InputError(f"There are {len(names)} labels for {len(factor.levels)} levels.")
        factor = replace(factor, levels=tuple(names)).with_levels(dict.fromkeys(names))
    return replace(factor, contrast="poly") if _flag(ordered) else factor


def _require_levels(factor: Factor, wanted: list[str], some: bool = False) -> None:
    absent = [level for level in wanted if level not in factor.levels]
    if absent and not (some and len(absent) < len(wanted)):
        hint = did_you_mean(absent[0], factor.levels) or f"The levels are {listing(factor.levels)}."
        raise InputError(f"There is no level {absent[0]}.", hint=hint)


def _relevel(learn: Learn, x: Value, ref: Value) -> Value:
    factor, reference = as_factor(x), words(ref)[0]

    def chosen() -> str:
        # In R a number counts the levels. Where it cannot, it must be a level's name.
        if isinstance(ref, Numbers) and reference.isdigit() and 1 <= int(reference) <= len(factor.levels):
            return factor.levels[int(reference) - 1]
        _require_levels(factor, [reference])
        return reference

    return factor.with_levels(dict.fromkeys([learn(chosen), *factor.levels]))


def _as_numeric(learn: Learn, x: Value) -> Value:
    if not isinstance(x, Factor) or x.logical or x.objection:
        return numbers(x)
    codes = x.with_levels(learn(lambda: x.levels)).codes
    return Numbers(np.where(codes == MISSING, np.nan, codes + 1.0))


def _cut(
    learn: Learn, x: Value, breaks: Value, labels: Value | None = None, right: Value | bool = True
) -> Value:
    if not isinstance(breaks, tuple) or len(breaks) < 2:
        raise InputError("List the ends of the intervals, as in cut(x, c(0, 10, 20)).")
    ends = np.unique([numbers(end).values.reshape(-1)[0] for end in breaks])
    codes = np.searchsorted(ends, numbers(x).values, side="left" if _flag(right) else "right") - 1
    for digits in range(3, 18):
        shown = [f"{end:.{digits}g}".replace("inf", "Inf") for end in ends]
        if len(set(shown)) == len(shown):
            break
    levels = tuple(f"({a},{b}]" if _flag(right) else f"[{a},{b})" for a, b in pairwise(shown))
    return _factor(learn, Factor(np.where(codes < len(levels), codes, MISSING), levels), labels=labels)


def constant_named(name: str) -> Value | None:
    if name in ("TRUE", "T", "FALSE", "F"):
        return Factor.of_truths(np.array(name[0] == "T"))
    value = {"pi": np.pi, "Inf": np.inf, "NA": np.nan}.get(name)
    return None if value is None else irrational(np.array(value))


def number(digits: str) -> Numbers:
    if len(digits) > 100 or not (1e-300 < float(digits) < 1e300 or not digits.strip("0.")):
        raise InputError("This number is too long, too large or too small.")
    return Numbers.constant(Fraction(digits))


_IRRATIONAL = ["log2", "log10", "log1p", "exp", "expm1", "sin", "cos", "tan", "asin", "acos", "atan", "tanh"]
FUNCTIONS: dict[str, Callable[..., Value]] = {
    "I": lambda learn, x: x,
    "offset": lambda learn, x: numbers(x),
    "c": lambda learn, *items: items,
    "log": _log,
    "sqrt": lambda learn, x: arithmetic.root(numbers(x)),
    "abs": lambda learn, x: arithmetic.absolute(numbers(x)),
    **{name: _entrywise(getattr(np, name)) for name in _IRRATIONAL},
    **{name: _entrywise(getattr(np, name), is_exact=True) for name in ("floor", "trunc", "sign")},
    "ceiling": _entrywise(np.ceil, is_exact=True),
    "round": _round,
    "pmin": _extreme(np.less),
    "pmax": _extreme(np.greater),
    "ifelse": _ifelse,
    "sum": _summary(arithmetic.total),
    "mean": _summary(arithmetic.mean),
    "var": _summary(arithmetic.variance),
    "sd": _summary(lambda x: arithmetic.root(arithmetic.variance(x))),
    **{name: _order_statistic(getattr(np, name)) for name in ("min", "max", "median")},
    "scale": _scale,
    "poly": _poly,
    "factor": _factor,
    "as.factor": lambda learn, x: as_factor(x),
    "ordered": lambda learn, x, levels=None, labels=None: _factor(learn, x, levels, labels, True),
    "relevel": _relevel,
    "C": lambda learn, x, contr="treatment": replace(as_factor(x), contrast=contrast_named(contr)),
    "cut": _cut,
    "as.numeric": _as_numeric,
}
