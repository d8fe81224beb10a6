"""What surrounds an equation, and what the equation itself gives away."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from symlm.latex.conventions import Allowed
from symlm.latex.written import Bracket, Grid, Product, Symbol, parts, symbols
from symlm.syntax.script import Context
from symlm.syntax.tree import Call, Node, Transpose

NEW_POINT = {"0": "0", "*": "star", "h": "h", "new": "new", "p": "p", "o": "0", "n+1": "new", "f": "f"}


class Definition(NamedTuple):
    symbol: Symbol
    parameters: tuple[Node, ...]
    body: Node
    line: int
    is_near: bool = True  # if not, the letter may have been given another use since


@dataclass(frozen=True)
class Setting:
    context: Context
    allowed: Allowed = field(default_factory=dict)
    names: Mapping[Symbol, str] = field(default_factory=dict)  # fixed by a notation or a declaration
    definitions: Callable[[Symbol], Sequence[Definition]] = lambda _: ()
    confirmed: Set[Symbol] = frozenset()  # little-used symbols that the document uses as symlm does
    in_document: bool = False  # there, a symbol with no meaning may stand for anything


def point_of(symbol: Symbol) -> str | None:
    """For `x_0` or `y^*`, which new case it belongs to."""
    return NEW_POINT.get(symbol.below or symbol.mark) if not (symbol.below and symbol.mark) else None


def is_estimate(symbol: Symbol) -> bool:
    return symbol.letter == "b" or (symbol.letter in ("beta", "alpha") and symbol.accents == "hat")


def is_parameter(symbol: Symbol) -> bool:
    return symbol.letter in ("beta", "alpha") and not symbol.accents


def is_bare(symbol: Symbol) -> bool:
    return not symbol.below and not symbol.mark and "bar" not in symbol.accents


class Clues:
    def __init__(self, sides: Sequence[Node]) -> None:
        self.parts = [part for side in sides for part in parts(side)]
        self.symbols = [part for part in self.parts if isinstance(part, Symbol)]
        self.symbols += symbols(*(node for s in self.symbols if s.letter in "sigma" for node in s.about))
        self.letters = {symbol.letter for symbol in self.symbols}
        self.bold = {symbol for symbol in self.symbols if symbol.bold}
        self.has_estimates = any(map(is_estimate, self.symbols))
        self.has_parameters = any(map(is_parameter, self.symbols))
        self.coefficients = {s.below for s in self.symbols if s.letter in ("beta", "b") and s.below.isdigit()}

    @cached_property
    def transposed(self) -> set[Symbol]:
        return {s for part in self.parts if isinstance(part, Transpose) for s in symbols(part)}

    @cached_property
    def is_matrix(self) -> bool:
        """Whether it is written in vectors and matrices, so that a bare y is not one case."""
        bare = {symbol.letter for symbol in self.symbols if is_bare(symbol)}
        return (
            bool(self.transposed or bare & {"H", "I", "M"} or ("P" in bare and "X" in self.letters))
            or (
                "X" in bare and bool(bare & {"beta", "b"}) and not self.letters & {"alpha", "a", "Cov", "cov"}
            )
            or (
                bare >= {"X", "y"}
                and not self.coefficients
                and not self.letters & {"alpha", "b", "Cov", "cov", "E"}
            )
            or ("X" in bare and any(isinstance(part, Grid) for part in self.parts))
            or any(isinstance(part, Call) and part.function in ("norm", "inner") for part in self.parts)
        )

    @cached_property
    def has_rows(self) -> bool:
        """Whether `x_i` or `x_0` is likely to be a whole row of the design."""
        return any(
            s.letter in "xX" and (s.bold or s in self.transposed) and not is_bare(s) for s in self.symbols
        )

    @cached_property
    def has_point(self) -> bool:
        """Whether a bare x is a value at which to predict, as in `\\hat{y}(x)`."""
        pairs = (
            pair
            for part in self.parts
            if isinstance(part, Product)
            for pair in zip(part.factors, part.factors[1:], strict=False)
        )
        return any(
            isinstance(b, Bracket) and (b.given.endswith("=x") or (isinstance(a, Symbol) and b.items == _X))
            for a, b in pairs
        )

    @cached_property
    def is_simple(self) -> bool:
        """Whether it uses the names of simple regression."""

        def is_simple(s: Symbol) -> bool:
            if s.letter in "xX":
                is_number = len(s.script.indices) == 1 or point_of(s) is not None
                return "bar" in s.accents or (is_number and not self.has_rows)
            return s.letter in ("r", "alpha") or "x" in (s.letter + s.below).lower()[1:]

        has_grid = any(isinstance(part, Grid) for part in self.parts)
        return has_grid or bool(self.coefficients and not self.is_matrix) or any(map(is_simple, self.symbols))


_X = (Symbol("x"),)
