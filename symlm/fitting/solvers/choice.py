"""Which solver a design gets: the quickest that can vouch for its answer."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal, cast

import numpy as np

from symlm.errors import InputError
from symlm.fitting.data.ratios import Array, look_typed
from symlm.fitting.design.matrix import Matrix
from symlm.fitting.solvers.fields import FLOATS, Field
from symlm.fitting.solvers.floating import FloatSolution
from symlm.fitting.solvers.solution import Cases, Solution

if TYPE_CHECKING:
    from symlm.fitting.solvers.exact import ExactSolution

Method = Literal["auto", "float", "exact"]  # "exact" rounds its results to floats, unless the field is exact

# Exact arithmetic takes about a millisecond on small data, so floats must be right to the last digits
# there, entry by entry. On large data the error is measured against the standard errors.
SMALL_CELLS, SMALL_COLUMNS = 2_500, 16
SMALL_ERROR = 5e-14
ONE_PASS_ERROR = 2e-12
REFINED_ERROR = 1e-10
UNCLEAR_ERROR = 1e-2  # past this, one pass cannot tell a collinear column from an aliased one
EXACT_COLUMNS = 48  # from here on, exact arithmetic takes seconds
EXACT_CASES = 200_000  # cases x columns^2, for results that come case by case
DELICATE = 1e-4  # a difference that keeps less than this share of its terms is worked out again, exactly
_RANGE = 1e280  # of sums of squares, which leaves their ratios room in a float


def solve(matrix: Matrix, field: Field = FLOATS, method: Method = "auto") -> Solution:
    if field.is_exact:
        return _exactly(matrix, field)
    with np.errstate(all="ignore"):
        solution = FloatSolution(matrix)
        _check_range(solution)
        if method == "float" or len(matrix.columns) >= EXACT_COLUMNS:
            if solution.error > ONE_PASS_ERROR:
                solution.refine()
            return solution
        return Guarded(solution if method == "auto" and _suffices(solution) else _exactly(matrix, field))


def _suffices(solution: FloatSolution) -> bool:
    """Whether floats are accurate enough, after a second pass if that promises to make them so."""
    matrix = solution.matrix
    size = len(matrix.columns) + 1
    if size <= SMALL_COLUMNS and matrix.n * size <= SMALL_CELLS and _was_typed(matrix):
        return solution.error < SMALL_ERROR and solution.entry_error < SMALL_ERROR
    if solution.error <= ONE_PASS_ERROR:
        return True
    # Where one pass could not tell, the usual cause is an aliased column, which a second one settles.
    if solution.error < UNCLEAR_ERROR and solution.refined_error > REFINED_ERROR:
        return False
    solution.refine()
    return solution.error <= REFINED_ERROR and solution.SSE > 0


def _was_typed(matrix: Matrix) -> bool:
    """A response of long floats has no last digits to get right."""
    y = matrix.augmented[-1].floats(matrix.rows)
    return look_typed(np.asarray(y)[:3].tolist())


def _exactly(matrix: Matrix, field: Field) -> "ExactSolution":
    from symlm.fitting.solvers.exact import ExactSolution

    try:
        return ExactSolution(matrix, field)
    except OverflowError as error:
        raise InputError("The results are too large for floating point.", hint="Change the units.") from error


def _check_range(solution: FloatSolution) -> None:
    for at, square in enumerate(solution.squares.tolist()):
        if not 1 / _RANGE < square < _RANGE:
            column = solution.matrix.augmented[at]
            size = np.abs(column.floats(solution.matrix.rows)).max()
            if square or 0 < size < 1e-130:
                cause = (
                    f"{column.label} is too {'small' if square < 1 else 'large'} to square in floating point."
                )
                raise InputError(cause, hint="Change its units.")


class Guarded(Solution):
    """A solution in floats that turns to the other solver where that is better, case by case."""

    def __init__(self, solution: Solution) -> None:
        self.solution, self.matrix, self.kept, self.SSE = (
            solution,
            solution.matrix,
            solution.kept,
            solution.SSE,
        )
        self.b, self.inverse_diagonal, self.gains = solution.b, solution.inverse_diagonal, solution.gains
        self.error, self.is_exact = solution.error, solution.is_exact

    @property
    def lengths(self) -> Array:  # type: ignore[override]
        return self.solution.lengths

    @cached_property
    def _exact(self) -> "ExactSolution":
        return cast("ExactSolution", self.solution) if self.is_exact else _exactly(self.matrix, FLOATS)

    @cached_property
    def _floating(self) -> Solution:
        if not self.is_exact:
            return self.solution
        with np.errstate(all="ignore"):
            (solution := FloatSolution(self.matrix)).refine()
        agrees = solution.kept == self.kept and bool(solution.SSE) == bool(self.SSE) and solution.error < 1e-5
        return solution if agrees else self.solution

    def _for(self, n: int) -> Solution:
        return self.solution if n * len(self.kept) ** 2 <= EXACT_CASES else self._floating

    def inverse(self) -> Array:
        return self.solution.inverse()

    def combination(self, aliased: int) -> Array:
        return self.solution.combination(aliased)

    def residuals(self) -> Array:
        return self._for(self.matrix.n).residuals() if self.SSE else np.zeros(self.matrix.n)

    def cases(self) -> Cases:
        solution = self._for(self.matrix.n)
        cases = solution.cases()
        if not solution.is_exact:
            kept_share = cases.slack * cases.deleted_SSE / self.SSE if self.SSE else cases.slack
            delicate = np.flatnonzero(kept_share < DELICATE)
            if len(delicate) and self._exact.kept == self.kept:
                rows = self.matrix.row_numbers[delicate]
                for rough, exact in zip(cases, self._exact.cases(rows), strict=True):
                    rough[delicate] = exact
        return cases

    def pulls(self) -> Array:
        return self._for(self.matrix.n).pulls()

    def hat(self) -> Array:
        return self._for(self.matrix.n**2 // 10).hat()

    def project(self, new: Matrix) -> tuple[Array, Array]:
        return self._for(new.n).project(new)
