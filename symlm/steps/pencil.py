"""Multiplying out brackets as on paper, keeping the names and the order in which they were written."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from symlm.core.outcomes import Stuck
from symlm.steps import trees
from symlm.steps.desk import Desk
from symlm.steps.trees import IDENTITY, added, multiplied, transposed
from symlm.steps.writing import in_order
from symlm.syntax import tree
from symlm.syntax.tree import Binary, Node

_MOST_TERMS = 16  # more would teach nothing

Powers = dict[Node, int]


class Product(NamedTuple):
    """A number, times powers of other numbers, times a product of matrices and vectors."""

    number: Fraction
    powers: Powers
    word: tuple[Node, ...] = ()

    def written(self, *more: Node) -> Node:
        """With `more` as further factors, in place of the word."""
        rest = more or self.word
        if rest == (trees.N,):
            return self._replace(
                powers={trees.N: 0} | self.powers | {trees.N: self.powers.get(trees.N, 0) + 1}
            ).written()
        multiple = trees.quotient(abs(self.number), self.powers.items())
        whole = trees.scaled(multiple, multiplied(rest)) if rest else multiple
        return trees.negated(whole) if self.number < 0 else whole

    def parted(self, varies: Callable[[Node], bool]) -> tuple["Product", Node]:
        """Its constant multiple, and the product of the factors that vary."""
        inside = {base: k for base, k in self.powers.items() if varies(base)}
        constant = Product(self.number, {base: k for base, k in self.powers.items() if base not in inside})
        return constant, Product(Fraction(1), inside, self.word).written()


class Pencil:
    """`opens` says which brackets around sums of numbers to remove; those around matrices always go."""

    def __init__(self, desk: Desk, opens: Callable[[Node], bool]) -> None:
        self.desk, self.opens = desk, opens

    def terms(self, node: Node) -> list[Product]:
        match node:
            case tree.Number(digits):
                return [Product(Fraction(digits), {})] if Fraction(digits) else []
            case tree.Negative(operand):
                return [term._replace(number=-term.number) for term in self.terms(operand)]
            case Binary("+" | "-" as sign, left, right) if self._opens_sum(node):
                return collected(
                    [*self.terms(left), *self.terms(right if sign == "+" else tree.Negative(right))]
                )
            case Binary("*", left, right) if not self._is_by_entry(left, right):
                return self._times(self.terms(left), self.terms(right))
            case Binary("/", left, right) if self.desk.is_number(right):
                below, *more = Pencil(self.desk, lambda _: False).terms(right) or [
                    Product(Fraction(1), {right: 1})
                ]
                below = Product(Fraction(1), {right: 1}) if more else below
                powers = {base: -k for base, k in below.powers.items()}
                return self._times(self.terms(left), [Product(1 / below.number, powers)])
            case Binary("^", base, exponent) if (k := trees.whole_number(exponent) or 0) in (1, 2, 3, 4):
                if not self._is_by_entry(base, base):
                    result = terms = self.terms(base)
                    for _ in range(k - 1):
                        result = self._times(result, terms)
                    return result
            case tree.Transpose(operand):
                return [t._replace(word=tuple(map(self._flipped, t.word[::-1]))) for t in self.terms(operand)]
        return [
            Product(Fraction(1), {node: 1})
            if self.desk.is_number(node)
            else Product(Fraction(1), {}, (node,))
        ]

    def _opens_sum(self, node: Node) -> bool:
        if self.desk.is_number(node):
            return self.opens(node)
        return not any(map(self.desk.is_number, trees.parts(node)))

    def _is_by_entry(self, left: Node, right: Node) -> bool:
        return all(self.desk.term(n).columns.size == 1 and not self.desk.is_number(n) for n in (left, right))

    def _flipped(self, letter: Node) -> Node:
        if letter == IDENTITY or (
            trees.is_call(letter, "inv", "diag") and self.desk.are_equal(letter, transposed(letter))
        ):
            return letter
        return transposed(letter)

    def _times(self, left: list[Product], right: list[Product]) -> list[Product]:
        if len(left) * len(right) > _MOST_TERMS:
            raise Stuck("it has too many terms")
        return collected(self._product(a, b) for a, b in product(left, right))

    def _product(self, a: Product, b: Product) -> Product:
        powers = dict(a.powers)
        others = list(b.powers.items())
        word = (*a.word, *b.word)
        if len(word) > 1:
            word = tuple(letter for letter in word if letter != IDENTITY) or (IDENTITY,)
        for start, letter in enumerate(word):
            if self.desk.term(letter).rows.size == 1:  # a row closes at the next column, into a number
                ends = (
                    at for at in range(start + 1, len(word)) if self.desk.term(word[at]).columns.size == 1
                )
                if (end := next(ends, None)) is not None:
                    others.append((multiplied(word[start : end + 1]), 1))
                    word = word[:start] + word[end + 1 :]
                    break
        for base, k in others:
            powers[base] = powers.get(base, 0) + k
        return Product(a.number * b.number, {base: k for base, k in powers.items() if k}, word)


def collected(terms: Iterable[Product]) -> list[Product]:
    like: dict[object, Product] = {}
    for term in terms:
        key = (frozenset(term.powers.items()), term.word)
        like[key] = like[key]._replace(number=like[key].number + term.number) if key in like else term
    return [term for term in like.values() if term.number]


def tidied(node: Node, desk: Desk) -> Node:
    """With like factors gathered in each term: `2 ybar n ybar` as `2 n ybar^2`."""
    terms = [term for part in trees.summands(node) for term in Pencil(desk, lambda _: False).terms(part)]
    return written(term._replace(powers=dict(in_order(list(term.powers.items())))) for term in terms)


def written(terms: Iterable[Product]) -> Node:
    return added(term.written() for term in terms)
