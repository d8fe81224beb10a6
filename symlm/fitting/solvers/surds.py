"""Square roots of fractions, however long."""

from contextlib import suppress
from typing import Any

import sympy

MAX_SIMPLIFIED = 700  # bits; SymPy's search for square factors takes 4 ms there, and grows quickly


class LongRoot(sympy.Function):  # type: ignore[misc]
    """The square root of a positive fraction, left as it stands."""

    is_positive = True

    def _eval_evalf(self, bits: int) -> Any:
        return sympy.sqrt(self.args[0]._eval_evalf(bits + 8))

    def _eval_power(self, exponent: Any) -> Any:
        return (
            self.args[0] ** (exponent // 2) * self ** (exponent % 2)
            if exponent.is_Integer and exponent != 1
            else None
        )

    def _sympystr(self, printer: Any) -> str:
        return f"sqrt({printer._print(self.args[0])})"

    def _latex(self, printer: Any) -> str:
        return rf"\sqrt{{{printer._print(self.args[0])}}}"


def root(square: Any) -> Any:
    square = sympy.S(square)
    if not square.is_Rational or square <= 0:
        return sympy.sqrt(square)
    if (square.p * square.q).bit_length() <= MAX_SIMPLIFIED:
        with suppress(OverflowError):  # SymPy 1.14 raises it for some long numbers, when FLINT is installed
            return sympy.sqrt(square)
    whole, is_exact = sympy.integer_nthroot(square.p * square.q, 2)
    return sympy.Rational(whole, square.q) if is_exact else LongRoot(square)
