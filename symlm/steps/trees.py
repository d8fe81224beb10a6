"""Building and searching syntax trees, with the tidiness of handwriting: no `1 x`, no `a + -b`."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, reduce

from symlm.syntax import printer, tree
from symlm.syntax.parser import parse_expression
from symlm.syntax.tree import Binary, Call, Name, Negative, Node, Number, Subscript, Transpose

ZERO, ONE = Number("0"), Number("1")
N, I, J, Y, IDENTITY = map(Name, "nijyI")  # noqa: E741

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}

parsed = cache(parse_expression)
shown = printer.show


def call(function: str, *arguments: Node) -> Call:
    return Call(function, arguments)


def is_call(node: Node, *functions: str) -> bool:
    return isinstance(node, Call) and node.function in functions


def equation(left: Node, right: Node, relation: str = "=") -> tree.Chain:
    return tree.Chain((left, right), (relation,))


def signed(node: Node) -> tuple[bool, Node]:
    """Whether a product starts with a minus, and the product without it."""
    if isinstance(node, Negative):
        negative, rest = signed(node.operand)
        return not negative, rest
    if isinstance(node, Binary) and node.operator in "*/":
        negative, left = signed(node.left)
        return negative, node if left is node.left else Binary(node.operator, left, node.right)
    return False, node


def negated(node: Node) -> Node:
    negative, rest = signed(node)
    if negative or rest == ZERO:
        return rest
    if isinstance(rest, Binary) and rest.operator in "*/":
        return Binary(rest.operator, negated(rest.left), rest.right)
    return Negative(rest)


def added(terms: Iterable[Node]) -> Node:
    def plus(total: Node, term: Node) -> Node:
        negative, rest = signed(term)
        return Binary("-" if negative else "+", total, rest)

    kept = [term for term in terms if term != ZERO]
    return reduce(plus, kept) if kept else ZERO


def summands(node: Node) -> list[Node]:
    if isinstance(node, Binary) and node.operator in "+-":
        return [*summands(node.left), node.right if node.operator == "+" else negated(node.right)]
    return [node]


def factors(node: Node) -> list[Node]:
    if isinstance(node, Binary) and node.operator == "*":
        return [*factors(node.left), *factors(node.right)]
    return [node]


def multiplied(parts: Iterable[Node]) -> Node:
    kept = [factor for part in parts for factor in factors(part) if factor != ONE]
    if ZERO in kept:
        return ZERO
    return reduce(lambda left, right: Binary("*", left, right), kept) if kept else ONE


def divided(top: Node, bottom: Node) -> Node:
    return top if bottom == ONE or top == ZERO else Binary("/", top, bottom)


def scaled(multiple: Node, node: Node) -> Node:
    if isinstance(multiple, Binary) and multiple.operator == "/" and multiple.left == ONE:
        return divided(node, multiple.right)
    return multiplied([multiple, node])


def raised(base: Node, exponent: int) -> Node:
    return base if exponent == 1 else Binary("^", base, Number(str(exponent)))


def quotient(number: Fraction, powers: Iterable[tuple[Node, int]]) -> Node:
    powers = list(powers)
    top = [Number(str(abs(number.numerator))), *(raised(base, k) for base, k in powers if k > 0)]
    bottom = [Number(str(number.denominator)), *(raised(base, -k) for base, k in powers if k < 0)]
    value = divided(multiplied(top), multiplied(bottom))
    return negated(value) if number < 0 else value


def transposed(node: Node) -> Node:
    return node.operand if isinstance(node, Transpose) else Transpose(node)


def at(vector: Node, *indices: Node) -> Node:
    return Subscript(vector, indices)


def total(summand: Node, index: Node = I) -> Node:
    return call("sum", summand) if index == I else call("sum", summand, index)


def whole_number(node: Node) -> int | None:
    if isinstance(node, Negative):
        inner = whole_number(node.operand)
        return inner and -inner
    return int(node.digits) if isinstance(node, Number) and node.digits.isdigit() else None


def parts(node: Node) -> tuple[Node, ...]:
    """The operands whose names mean what they mean outside: not those inside `loo` or `lm`."""
    if isinstance(node, Binary):
        return node.left, node.right
    if isinstance(node, Negative | Transpose):
        return (node.operand,)
    if isinstance(node, Call) and node.function != "loo":
        return node.arguments[:1] if node.function in ("sum", "diff", "argmin") else node.arguments
    if isinstance(node, Subscript) and not isinstance(node.base, Name):
        return (node.base,)
    return node.items if isinstance(node, tree.Listed) else ()


def within(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(parts(node)))


def mapped(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with `change` applied to its parts. What does not change is shared."""
    old = parts(node)
    new = tuple(map(change, old))
    if all(a is b for a, b in zip(old, new, strict=True)):
        return node
    match node:
        case Binary(sign):
            return Binary(sign, *new)
        case Call(function, arguments):
            return Call(function, new + arguments[len(new) :])
        case Subscript(_, indices):
            return Subscript(new[0], indices)
        case Negative() | Transpose():
            return type(node)(new[0])
    return tree.Listed(new)


def swapped(node: Node, replacements: Mapping[Node, Node]) -> Node:
    kinds = set(map(type, replacements))

    def change(part: Node) -> Node:
        return (type(part) in kinds and replacements.get(part)) or _evened(part, mapped(part, change))

    return change(node)


def _evened(old: Node, new: Node) -> Node:
    """Drops the brackets and zeros that a replacement leaves behind."""
    if new is old or not isinstance(new, Binary):
        return new
    if new.operator == "^" and new.right == Number("2") and (new.left == ZERO or is_call(new.left, "sqrt")):
        return (parts(new.left) or [ZERO])[0]
    if new.operator == "*":
        return ZERO if ZERO in (new.left, new.right) else new
    if new.operator in "+-" and ZERO in (new.left, new.right):
        return added(summands(new))
    return divided(new.left, new.right) if new.operator == "/" else new


def size(node: Node) -> int:
    """The number of symbols to read."""
    if isinstance(node, Binary):
        return size(node.left) + size(node.right) + (node.operator != "*")
    return 1 + sum(map(size, parts(node)))


def mentions_call(node: Node, *functions: str) -> bool:
    return any(is_call(part, *functions) for part in tree.walk(node))


def mentions(node: Node, *wanted: Node) -> bool:
    return any(part in wanted for part in tree.walk(node) if type(part) is Name)
