"""The two kinds of column: numbers and factors."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from symlm.fitting.data.ratios import Array, Ratios, of_binary, of_floats, of_fractions

Rows = slice | Array
Recipe = Callable[[Rows, bool], Ratios | None]

MISSING = -1  # a factor's code for no value


class Numbers:
    """Floats, with NaN for missing values, that can also give their exact values.

    A recipe gives those for some rows, or None where they are irrational or not worth the work. Without
    one, they are the decimals that the floats were typed as. A constant has no dimension.
    """

    __slots__ = ("owner", "recipe", "values")

    def __init__(self, values: Array, recipe: Recipe | None = None, owner: object = None) -> None:
        self.values, self.recipe = values, recipe
        self.owner = owner  # while we hold its series, pandas copies before it writes

    @classmethod
    def of_fractions(cls, fractions: Sequence[Fraction | None]) -> "Numbers":
        exact = np.array(fractions, dtype=object)
        values = np.array([np.nan if value is None else float(value) for value in fractions])
        return cls(values, lambda rows, _: of_fractions(exact[rows].tolist()))

    @classmethod
    def constant(cls, value: Fraction) -> "Numbers":
        return cls(np.array(float(value)), lambda *_: of_fractions([value]))

    def floats(self, rows: Rows) -> Array:
        return self.values[rows] if self.values.ndim else self.values.reshape(1)

    def exact(self, rows: Rows, literal: bool) -> Ratios | None:
        return self.recipe(rows, literal) if self.recipe else of_floats(self.floats(rows), literal)

    def ratios(self, rows: Rows, literal: bool) -> Ratios | None:
        """The exact values; unless `literal`, the floats will do where there are none."""
        return self.exact(rows, literal) or (None if literal else of_binary(self.floats(rows)))


@dataclass(frozen=True)
class Factor:
    codes: Array  # each row's place among the levels
    levels: tuple[str, ...]
    contrast: str = "treatment"
    logical: bool = False  # FALSE and TRUE also count as 0 and 1
    objection: str = ""  # why it is no factor unless the formula says so

    @classmethod
    def of_words(cls, words: Sequence[str | None]) -> "Factor":
        levels = sorted((word for word in set(words) if word is not None), key=alphabetical)
        code = {None: MISSING} | {level: place for place, level in enumerate(levels)}
        return cls(np.fromiter(map(code.__getitem__, words), np.intp, len(words)), tuple(levels))

    @classmethod
    def of_truths(cls, truths: Array, missing: Array | None = None) -> "Factor":
        codes = truths.astype(np.intp)
        if missing is not None:
            codes[missing] = MISSING
        return cls(codes, ("FALSE", "TRUE"), logical=True)

    @classmethod
    def of_numbers(cls, values: Array) -> "Factor":
        distinct = np.unique(values)
        distinct = distinct[~np.isnan(distinct)]
        codes = np.where(np.isnan(values), MISSING, np.searchsorted(distinct, values))
        labels = tuple(map(number_label, distinct.tolist()))
        return cls(codes, labels).with_levels(dict.fromkeys(labels))

    def with_levels(self, levels: Iterable[str]) -> "Factor":
        """The same values under other levels. A value that is not among them becomes missing."""
        levels = tuple(levels)
        if levels == self.levels:
            return self
        place = {level: code for code, level in enumerate(levels)}
        recoding = np.array([*(place.get(level, MISSING) for level in self.levels), MISSING])
        return replace(self, codes=recoding[self.codes], levels=levels)

    def levels_in(self, rows: Rows) -> list[str]:
        """The levels that occur in these rows, none of which may be missing."""
        counts = np.bincount(self.codes[rows], minlength=len(self.levels))
        return [level for level, count in zip(self.levels, counts.tolist(), strict=True) if count]


Column = Numbers | Factor


def alphabetical(word: str) -> tuple[Any, ...]:
    """R's order in an English locale: signs, digits, letters; accents and case only break ties."""
    if word.isascii() and word.isalnum():
        return word.lower(), word.lower(), word.swapcase()
    bare = (c for c in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(c))
    return "".join(c if c.isalnum() else "\0" + c for c in bare), word.casefold(), word.swapcase()


def number_label(value: float) -> str:
    """A number as R writes it in a label: up to 15 digits, in the shorter of its two notations."""
    if abs(value) < 2**31 and value.is_integer():
        return str(int(value))
    value = float(f"{value:.15g}") if abs(value) > 2**53 or not value.is_integer() else value
    fixed = np.format_float_positional(value, trim="-")
    scientific = np.format_float_scientific(value, trim="-", exp_digits=2)
    return fixed if len(fixed) <= len(scientific) else scientific
