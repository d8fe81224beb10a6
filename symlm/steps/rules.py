"""The rules of sums, moments, traces and derivatives, each as one step on a syntax tree."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from symlm.steps import trees
from symlm.steps.definitions import combination
from symlm.steps.desk import Desk
from symlm.steps.pencil import Pencil, Product
from symlm.steps.ranks import RANKS, rank
from symlm.steps.trees import IDENTITY, ONE, ZERO, I, N, added, at, call, multiplied, parsed, transposed
from symlm.syntax import tree
from symlm.syntax.tree import Binary, Call, Name, Node, Subscript

_ERRORS = (Name("eps"), Name("eps0"))
DROPS_OUT = "deviations from a mean add up to zero, so the other mean drops out"
_SIGMA2 = parsed("sigma^2")


class Rewrite(NamedTuple):
    result: Node
    reason: str


def _linear(terms: list[Product], varies: Callable[[Node], bool], operator: Callable[[Node], Node]) -> Node:
    """A linear operator, applied to each term's varying part."""
    parts = (term.parted(varies) for term in terms)
    return added(
        ZERO if (value := operator(inside)) == ZERO else constant.written(value) for constant, inside in parts
    )


# Sums


def index_of(total: Call) -> Node:
    return total.arguments[1] if len(total.arguments) > 1 else I


def _is_deviation(node: Node) -> bool:
    return (
        isinstance(node, Binary)
        and node.operator == "-"
        and rank(node.right) == RANKS["bar"]
        and isinstance(node.left, Subscript)
        and isinstance(node.right, Name | Call)
    )


def split_sum(total: Call, desk: Desk, keep_deviations: bool) -> Rewrite | None:
    body, index = total.arguments[0], index_of(total)
    if not desk.is_number(body):
        is_vector = desk.term(body).columns.size == 1 and not trees.mentions(body, index)
        return Rewrite(trees.total(desk.entry(body, index), index), "add the entries") if is_vector else None

    def varies(node: Node) -> bool:
        return _is_free(index, node)

    terms = Pencil(desk, lambda node: varies(node) and not (keep_deviations and _is_deviation(node))).terms(
        body
    )
    result = _linear(terms, varies, lambda inside: N if inside == ONE else trees.total(inside, index))
    if len(terms) == 1 and terms[0].number == 1 and all(map(varies, terms[0].powers)) and terms[0].powers:
        return None
    return Rewrite(
        result, "multiply out, and sum term by term" if len(terms) > 1 else "take constants out of the sum"
    )


def _is_free(index: Node, node: Node) -> bool:
    if isinstance(node, Call) and node.function == "sum" and index_of(node) == index:
        return False
    return node == index or any(_is_free(index, child) for child in tree.children(node))


def named_sum(total: Call, desk: Desk) -> Rewrite | None:
    """A sum of one product that is zero, or has a name."""
    if len(trees.summands(total.arguments[0])) > 1 and not _is_deviation(total.arguments[0]):
        return None
    vectors = [n.base for n in tree.walk(total) if isinstance(n, Subscript) and isinstance(n.base, Name)]
    if desk.are_equal(total, ZERO):
        if Name("e") in vectors:
            return Rewrite(ZERO, "the normal equations make the residuals orthogonal to the columns of `X`")
        is_centred = any(map(_is_deviation, trees.within(total))) or not desk.problem.hypotheses
        return Rewrite(ZERO, "deviations from a mean add up to zero" if is_centred else "by assumption")
    data = [v for v in map(Name, desk.reader.names.data) if v in vectors]
    if len(vectors) == 1 == len(data) and desk.are_equal(total, whole := multiplied([N, desk.mean(data[0])])):
        return Rewrite(whole, f"the definition of `{trees.shown(desk.mean(data[0]))}`")
    pairs = combinations_with_replacement(data, 2) if desk.is_lettered and set(vectors) <= set(data) else ()
    names = [desk.products(u, v) for u, v in pairs]
    names += [Name(name) for name, needs in (("SSE", "e"), ("SSR", "yhat")) if set(vectors) == {Name(needs)}]
    for name in names:
        if desk.are_equal(total, name):
            bare = [part for part in trees.factors(total.arguments[0]) if isinstance(part, Subscript)]
            return Rewrite(name, DROPS_OUT if bare else f"the definition of `{trees.shown(name)}`")
    return None


def split_response(total: Call, desk: Desk) -> Rewrite | None:
    deviation = parsed("y[i] - ybar")
    result = trees.swapped(total, {deviation: parsed("e[i] + (yhat[i] - ybar)")})
    return (
        Rewrite(result, "`y[i] = yhat[i] + e[i]`")
        if result != total and desk.are_equal(total, result)
        else None
    )


# Traces


def trace(node: Call, desk: Desk) -> Rewrite | None:
    (matrix,) = node.arguments
    order = desk.term(matrix).rows.size
    if desk.are_equal(matrix, IDENTITY):
        size = tree.Number(str(order)) if isinstance(order, int) else Name(order.replace("?", "n"))
        return Rewrite(size, "the trace of an identity is its size")
    terms = Pencil(desk, lambda _: False).terms(matrix)
    if len(terms) != 1 or terms[0].powers or terms[0].number != 1:
        return Rewrite(_linear(terms, lambda _: False, lambda word: call("tr", word)), "the trace is linear")
    word = terms[0].word
    for cut in range(1, len(word)):
        if desk.are_equal(turned := multiplied(word[cut:] + word[:cut]), IDENTITY):
            return Rewrite(call("tr", turned), "`tr(A B) = tr(B A)`")
    return None


# Moments


class _Linear(NamedTuple):
    """`multiple` times `matrices` times `random`."""

    multiple: Product
    matrices: tuple[Node, ...]
    random: Node


def _random_terms(node: Node, desk: Desk) -> Iterator[_Linear]:
    for term in Pencil(desk, desk.is_random).terms(node):
        constant, inside = term.parted(desk.is_random)
        fixed = next((place for place, letter in enumerate(term.word) if desk.is_random(letter)), 0)
        if fixed and not any(map(desk.is_random, term.powers)):
            yield _Linear(constant, term.word[:fixed], multiplied(term.word[fixed:]))
        elif not term.word and len(parts := trees.factors(inside)) > 1 and not desk.is_random(parts[0]):
            first = next(
                (place for place, part in enumerate(parts) if desk.is_random(part)), 0
            )  # such as u'b
            yield _Linear(constant, tuple(parts[:first]), multiplied(parts[first:]))
        else:
            yield _Linear(constant, (), inside)


def _is_source(node: Node, desk: Desk) -> bool:
    """The response, the errors, or an entry of either."""
    base = node.base if isinstance(node, Subscript) else node
    return base in (*_ERRORS, desk.response)


def mean(node: Call, desk: Desk) -> Rewrite | None:
    (inside,) = node.arguments
    if not desk.is_random(inside):
        return Rewrite(inside, "it does not depend on the errors")
    if _is_source(inside, desk):
        if trees.mentions(inside, *_ERRORS):
            return Rewrite(ZERO, "the errors have mean zero")
        fitted = parsed("X beta")
        if isinstance(inside, Subscript) and (index := inside.indices[0]):
            fitted = at(fitted, index) if desk.is_general else combination(desk, "beta", index)
        return Rewrite(fitted, "`y = X beta + eps`, and the errors have mean zero")
    if isinstance(inside, Call) and inside.function == "sum":
        body = inside.arguments[0]
        moved = _linear(
            Pencil(desk, desk.is_random).terms(body),
            desk.is_random,
            lambda u: u if u == ONE else call("E", u),
        )
        return Rewrite(trees.total(moved, index_of(inside)), "the mean of a sum is the sum of the means")
    word = trees.factors(inside)
    if len(word) > 1 and word[0] == transposed(word[-1]) and not any(map(desk.is_random, word[1:-1])):
        middle, vector = word[1:-1], word[-1]
        spread = call("tr", multiplied([*middle, call("Var", vector)]))
        centre = multiplied([transposed(call("E", vector)), *middle, call("E", vector)])
        return Rewrite(added([spread, centre]), "the mean of a quadratic form")
    if (
        isinstance(inside, Binary)
        and inside.operator == "^"
        and inside.right == tree.Number("2")
        and desk.is_number(inside)
    ):
        return Rewrite(
            added([call("Var", inside.left), trees.raised(call("E", inside.left), 2)]),
            "`E(U^2) = Var(U) + E(U)^2`",
        )
    terms = list(_random_terms(inside, desk))
    if len(terms) == 1 and terms[0].random == inside:
        return None
    parts = [
        t.multiple.written(*t.matrices, call("E", t.random) if desk.is_random(t.random) else t.random)
        for t in terms
    ]
    return Rewrite(added(parts), "`E` is linear")


def covariance(node: Call, desk: Desk) -> Rewrite | None:
    first, second = node.arguments[0], node.arguments[-1]
    if not desk.is_random(first) or not desk.is_random(second):
        return Rewrite(ZERO, "a constant does not vary")
    if found := _of_weighted_sums(first, second, desk) or _of_sources(first, second, desk):
        return found
    left, right = (
        [t for t in _random_terms(side, desk) if desk.is_random(t.random)] for side in (first, second)
    )
    if [t.random for t in left + right] == [first, second]:
        entries = [side for side in (first, second) if isinstance(side, Subscript) and len(side.indices) == 1]
        if len(entries) == 2 and (desk.is_general or not trees.mentions(first, Name("yhat"))):
            whole = _moment(entries[0].base, entries[1].base)
            return Rewrite(
                Subscript(whole, entries[0].indices + entries[1].indices), "an entry of the covariance matrix"
            )
        return None
    is_symmetric = first == second and desk.is_number(first)
    parts = []
    for u, v in combinations_with_replacement(left, 2) if is_symmetric else product(left, right):
        (multiple,) = Pencil(desk, lambda _: False).terms(
            multiplied([u.multiple.written(), v.multiple.written()])
        )
        multiple = multiple._replace(
            number=multiple.number * Fraction(2 if is_symmetric and u is not v else 1)
        )
        after = (
            Pencil(desk, lambda _: False).terms(transposed(multiplied(v.matrices)))[0].word
            if v.matrices
            else ()
        )
        parts.append(multiple.written(*u.matrices, _moment(u.random, v.random), *after))
    if len(parts) > 1:
        return Rewrite(
            added(parts), "the variance of a sum" if first == second else "`Cov` is linear in each argument"
        )
    if first != second:
        return Rewrite(added(parts), "constants come out of a covariance")
    return Rewrite(
        added(parts), "`Var(A u) = A Var(u) A'`" if left[0].matrices else "`Var(a + c U) = c^2 Var(U)`"
    )


def _moment(first: Node, second: Node) -> Node:
    return call("Var", first) if first == second else call("Cov", first, second)


def _of_sources(first: Node, second: Node, desk: Desk) -> Rewrite | None:
    new = Name("eps0")
    if new in (first, second) and not trees.mentions(second if first == new else first, new):
        return Rewrite(ZERO, "the new error is independent of the data")
    if not _is_source(first, desk) or not _is_source(second, desk):
        return None
    if stated := desk.error_covariance:
        whole = _moment(first, second)
        return (
            Rewrite(stated, "the errors' covariance, as assumed") if desk.are_equal(whole, stated) else None
        )
    for value in (_SIGMA2, ZERO) if desk.is_number(first) else [parsed("sigma^2 I")]:
        if desk.are_equal(_moment(first, second), value):
            return Rewrite(value, "the errors are uncorrelated, with variance `sigma^2`")
    return None


def _of_weighted_sums(first: Node, second: Node, desk: Desk) -> Rewrite | None:
    weights: list[Node] = []
    for side in (first, second):
        if not isinstance(side, Call) or side.function != "sum" or len(side.arguments) > 1:
            return None
        terms = list(_random_terms(side.arguments[0], desk))
        if len(terms) != 1 or not _is_source(terms[0].random, desk) or not desk.is_number(terms[0].random):
            return None
        weights.append(terms[0].multiple.written())
    both = trees.raised(weights[0], 2) if first == second and weights[0] != ONE else multiplied(weights)
    if desk.error_covariance:
        result = trees.total(multiplied([both, call("Var", terms[0].random)]))
        return (
            Rewrite(result, "the errors are uncorrelated")
            if desk.are_equal(_moment(first, second), result)
            else None
        )
    return Rewrite(
        multiplied([_SIGMA2, N if both == ONE else trees.total(both)]),
        "the errors are uncorrelated, with variance `sigma^2`",
    )


# Derivatives


def derivative(node: Call, desk: Desk, closed: Callable[[Node], Node | None]) -> Rewrite | None:
    """Sums of squares by the chain rule. `closed` differentiates what is inside each square."""
    body, unknown = node.arguments

    def varies(part: Node) -> bool:
        return trees.mentions(part, unknown)

    def of_term(term: Node) -> Node | None:
        if isinstance(term, Call) and term.function == "sum":
            inner = of_term(term.arguments[0])
            return inner and trees.total(inner, index_of(term))
        (only,) = Pencil(desk, lambda _: False).terms(term)
        constant, inside = only.parted(varies)
        base, exponent = (
            trees.parts(inside) if isinstance(inside, Binary) and inside.operator == "^" else (inside, ZERO)
        )
        if (k := trees.whole_number(exponent)) and (slope := closed(call("diff", base, unknown))):
            whole = multiplied([exponent, constant.written(), slope, trees.raised(base, k - 1)])
            return Pencil(desk, lambda _: False).terms(whole)[0].written()
        return closed(call("diff", term, unknown))

    if not desk.is_number(unknown):
        expanded = added(term.written() for term in Pencil(desk, varies).terms(body))
        return Rewrite(call("diff", expanded, unknown), "multiply out") if expanded != body else None
    parts = [of_term(term) for term in trees.summands(body)]
    return Rewrite(added(filter(None, parts)), "the chain rule, term by term") if all(parts) else None
