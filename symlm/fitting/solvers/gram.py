"""The Gram matrix of [X y] without any rounding."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

from symlm.fitting.data.ratios import Array, Ratios
from symlm.fitting.design.matrix import Matrix
from symlm.fitting.solvers.threads import one_thread

_BLOCK = 2**15  # rows
# Signed slices of 22 bits have products of 42, and 2^11 of those add up within a float's 53.
_SLICE_BITS, _RUN = 22, 2**11
_FEW = 600  # numbers for which slicing is not worth setting up


class ExactGram(NamedTuple):
    """Column j is a column of whole numbers times `sqrt(radicands[j])/denominators[j]`."""

    products: fmpz_mat  # of the whole numbers, weighted by the whole numbers of the weights
    denominators: list[int]
    radicands: list[Fraction]
    rounded: list[bool]
    weight_denominator: int


def exact_gram(matrix: Matrix, literal: bool) -> ExactGram:
    total = None
    for _, rows in matrix.blocks(_BLOCK):
        columns = [column.ratios(rows, literal) for column in matrix.augmented]
        weights = matrix.weights and matrix.weights.ratios(rows, literal)
        part = ExactGram(
            _products(columns, weights),
            [column.denominator for column in columns],
            [column.radicand for column in columns],
            [column.rounded for column in columns],
            weights.denominator if weights else 1,
        )
        total = _added(total, part) if total else part
    assert total
    return total


def _added(a: ExactGram, b: ExactGram) -> ExactGram:
    common = list(map(math.lcm, a.denominators, b.denominators))
    weight = math.lcm(a.weight_denominator, b.weight_denominator)

    def rescaled(gram: ExactGram) -> fmpz_mat:
        scale = diagonal([new // old for new, old in zip(common, gram.denominators, strict=True)])
        return scale * gram.products * scale * (weight // gram.weight_denominator)

    rounded = [one or other for one, other in zip(a.rounded, b.rounded, strict=True)]
    return ExactGram(rescaled(a) + rescaled(b), common, a.radicands, rounded, weight)


def diagonal(entries: Sequence[int]) -> fmpz_mat:
    result = fmpz_mat(len(entries), len(entries))
    for j, entry in enumerate(entries):
        result[j, j] = entry
    return result


def _products(columns: list[Ratios], weights: Ratios | None) -> fmpz_mat:
    weighted = [column.times(weights) for column in columns] if weights else columns
    is_few = len(columns) * len(columns[0].numerators) <= _FEW
    if is_few or any(column.numerators.dtype == object for column in (*columns, *weighted)):
        plain = fmpz_mat([column.integers() for column in columns])
        return (
            fmpz_mat([column.integers() for column in weighted]) if weights else plain
        ) * plain.transpose()
    right, right_values = _sliced(columns)
    left, left_values = _sliced(weighted) if weights else (right, right_values)
    sums = np.zeros((len(left), len(right)), np.int64)
    with one_thread(len(right)):
        for start in range(0, right.shape[1], _RUN):
            sums += (left[:, start : start + _RUN] @ right[:, start : start + _RUN].T).astype(np.int64)
    return left_values * fmpz_mat(sums.tolist()) * right_values.transpose()


def _sliced(columns: list[Ratios]) -> tuple[Array, fmpz_mat]:
    """Whole numbers as digits so short that BLAS multiplies them exactly, and the digits' place values."""
    largest = [max(column.numerators.max(), -column.numerators.min()) for column in columns]
    counts = [math.frexp(size)[1] // _SLICE_BITS + 1 for size in largest]
    slices = np.empty((sum(counts), len(columns[0].numerators) + 8))[:, :-8]
    place_values = fmpz_mat(len(columns), len(slices))
    start, scratch = 0, np.empty(slices.shape[1])
    for j, (column, count) in enumerate(zip(columns, counts, strict=True)):
        rest = slices[start]
        rest[:] = column.numerators
        for place in reversed(range(count)):
            place_values[j, start + place] = value = 2 ** (_SLICE_BITS * place)
            if place:
                digits = np.rint(np.multiply(rest, 1 / value, scratch), slices[start + place])
                rest -= np.multiply(digits, float(value), scratch)
        start += count
    return slices, place_values
