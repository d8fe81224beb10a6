"""Whether two expressions agree by algebra alone, with every name taken as an unrelated quantity.

It decides only how long a chain of steps must be, never what is true, so random values will do.
"""

import math
from random import Random
from typing import Any, NamedTuple

from flint import arb_mat

from symlm.steps.desk import Desk
from symlm.steps.trees import ARITHMETIC
from symlm.steps.writing import typical
from symlm.syntax import tree
from symlm.syntax.printer import show
from symlm.syntax.tree import Binary, Call, Name, Node

_SIZES = {"n": 4, "p": 3, "p_C": 2}
_FUNCTIONS = {"sqrt": lambda v: math.sqrt(abs(v)), "log": lambda v: math.log(abs(v)), "abs": abs}
_OF_VALUES = ("sum", "tr", "det", "rank", "diag", "E", "Var", "Cov", "diff", "argmin", "exp", *_FUNCTIONS)


class _Identity(NamedTuple):
    """A multiple of an identity whose size is not settled yet."""

    scale: float


def _entries(value: Any) -> list[float]:
    return [float(entry) for entry in value.entries()] if isinstance(value, arb_mat) else [value]


def _signature(value: Any) -> tuple[str, ...]:
    return (
        (repr(value),)
        if isinstance(value, _Identity)
        else tuple(f"{round(v, 9):.7g}" for v in _entries(value))
    )


def _plain(value: Any) -> Any:
    return float(value[0, 0]) if isinstance(value, arb_mat) and value.nrows() == 1 == value.ncols() else value


def _like(value: Any, other: Any) -> Any:
    """An identity or a number, stretched to the other's shape."""
    if not isinstance(other, arb_mat) or isinstance(value, arb_mat):
        return value
    rows, columns = other.nrows(), other.ncols()
    if isinstance(value, _Identity):
        return arb_mat([[value.scale * (r == c) for c in range(columns)] for r in range(rows)])
    return arb_mat(rows, columns, [value] * (rows * columns))


class Sketch:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.random = desk, Random(1)
        self._unknowns: dict[object, Any] = {}
        self._values: dict[int, tuple[Node, Any]] = {}  # by identity, because hashing a tree is slow

    def agree(self, left: Node, right: Node) -> bool:
        try:
            a, b = self.value(left), self.value(right)
            us, vs = (
                _entries(v.scale if isinstance(v, _Identity) else v) for v in (_like(a, b), _like(b, a))
            )
        except (ArithmeticError, ValueError, TypeError):
            return False
        return len(us) == len(vs) and all(
            math.isclose(u, v, abs_tol=1e-9) for u, v in zip(us, vs, strict=True)
        )

    def value(self, node: Node) -> Any:
        if (known := self._values.get(id(node))) is None:
            known = self._values[id(node)] = node, _plain(self._value(node))
        return known[1]

    def _value(self, node: Node) -> Any:
        match node:
            case Binary(operator, left, right):
                return self._operated(operator, self.value(left), self.value(right))
            case tree.Number(digits):
                return float(digits)
            case Name("I") if self.desk.is_built_in(node):
                return _Identity(1.0)
            case tree.Negative(operand):
                return self._operated("*", -1.0, self.value(operand))
            case tree.Transpose(operand):
                return value.transpose() if isinstance(value := self.value(operand), arb_mat) else value
            case tree.Listed(items):
                return arb_mat([_entries(self.value(item)) for item in items])
            case Call("inv", (operand,)):
                return self._operated("^", self.value(operand), -1.0)
            case Call(function, (operand,)) if function in _FUNCTIONS and isinstance(
                self.value(operand), float
            ):
                return _FUNCTIONS[function](self.value(operand))  # type: ignore[no-untyped-call]
            case Call(function, arguments) if function in _OF_VALUES:
                inner = [
                    _signature(self.value(argument)) for argument in arguments[: 1 + (function == "Cov")]
                ]
                return self._unknown((function, *inner, *arguments[len(inner) :]), node)
            case tree.Subscript(base, indices) if not isinstance(base, Name):
                return self._unknown((_signature(self.value(base)), indices), node)
        return self._unknown(node, node)

    def _unknown(self, key: object, node: Node) -> Any:
        if key not in self._unknowns:
            sizes = [axis.size for axis in self.desk.term(node).shape]
            rows, columns = (size if isinstance(size, int) else _SIZES.get(size, 2) for size in sizes)
            if rows == 1 == columns:
                self._unknowns[key] = typical(show(node)) * self.random.uniform(0.8, 1.25)
            else:
                self._unknowns[key] = arb_mat(
                    rows, columns, [self.random.uniform(-2, 2) for _ in range(rows * columns)]
                )
        return self._unknowns[key]

    def _operated(self, operator: str, a: Any, b: Any) -> Any:
        if operator in "+-":
            a, b = _like(a, b), _like(b, a)
        if isinstance(a, _Identity) or isinstance(b, _Identity):
            result = self._operated(operator, *(v.scale if isinstance(v, _Identity) else v for v in (a, b)))
            return _Identity(result) if isinstance(result, float) else result
        if isinstance(a, float) and isinstance(b, float):
            return (a if b % 1 == 0 else abs(a)) ** b if operator == "^" else ARITHMETIC[operator](a, b)
        if operator in "+-":
            return a + b if operator == "+" else a - b
        if operator == "/" and isinstance(b, float):
            return a / b
        if operator == "*" and (isinstance(a, float) or isinstance(b, float) or a.ncols() == b.nrows()):
            return a * b
        if operator == "^" and isinstance(b, float) and a.nrows() == a.ncols():
            return (a.inv() if b < 0 else a) ** int(abs(b))
        pairs = zip(_entries(_like(a, b)), _entries(_like(b, a)), strict=True)  # vectors, entry by entry
        return arb_mat([[self._operated(operator, u, v)] for u, v in pairs])
