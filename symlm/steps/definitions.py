"""What a name or a statistic stands for, one level down."""

from symlm.meaning.vocabulary import STATISTICS, VOCABULARY, summary_of
from symlm.steps import trees
from symlm.steps.desk import Desk
from symlm.steps.trees import I, at, call, multiplied, swapped
from symlm.syntax import tree
from symlm.syntax.tree import Binary, Call, Name, Node, Number, Subscript

_SHARED = {"n", "y", "I", "one", "J", "pi", "SST", "sigma", "beta", "eps"}  # by a model and its Model C


def for_model_c(node: Node) -> Node:
    names = {
        n for n in tree.walk(node) if isinstance(n, Name) and n.name in VOCABULARY and n.name not in _SHARED
    }
    return tree.replaced(node, {name: Name(f"{name.name}_C") for name in names})


def reindexed(body: Node, old: tuple[Node, ...], new: tuple[Node | None, ...]) -> Node | None:
    """None where a new index would be captured by a sum."""
    if old == new:
        return body
    if len(old) != len(new) or None in new or any(trees.is_call(part, "sum") for part in tree.walk(body)):
        return None
    return tree.replaced(body, {before: after for before, after in zip(old, new, strict=True) if after})


def definition(atom: Node, desk: Desk) -> Node | None:
    if isinstance(atom, Call):
        return _of_statistic(atom, desk)
    name = atom.base if isinstance(atom, Subscript) else atom
    indices = atom.indices if isinstance(atom, Subscript) else ()
    if not isinstance(name, Name):
        return None
    for item in reversed(desk.context.declarations):
        if not isinstance(item, tree.Assume) and item.name == name.name:
            return _entry(item.body, item.indices, indices, desk) if isinstance(item, tree.Let) else None
    if name.name in desk.reader.names.data:
        return None
    if name.name.endswith("_C") and (quantity := VOCABULARY.get(name.name[:-2])) and quantity.definition:
        body = quantity.body(desk.reader.names.model().compact().intercept)
        return _entry(for_model_c(body), tuple(quantity.entry), indices, desk)
    if name.name in ("p", "k") and not desk.is_general:
        return Number(str(len(desk.coefficients() if name.name == "p" else desk.columns)))
    if quantity := VOCABULARY.get(name.name):
        if quantity.name != name.name:
            return _entry(Name(quantity.name), (), indices, desk)
        if name.name == "yhat" and indices and (case := indices[0]):
            row = tree.Transpose(at(Name("X"), case))
            return Binary("*", row, Name("b")) if desk.is_general else combination(desk, "b", case)
        if name.name == "eps" and not desk.is_general and indices and indices[0]:
            means = trees.summands(combination(desk, "beta", indices[0]))
            return trees.added([desk.entry(desk.response, indices[0]), *map(trees.negated, means)])
        if name.name == "eps" and desk.columns and not indices:
            pairs = zip(desk.coefficients("beta"), [Name("one")] * desk.intercept + desk.columns, strict=True)
            return trees.added([desk.response, *(trees.negated(Binary("*", *pair)) for pair in pairs)])
        if not quantity.definition:
            return None
        return _entry(
            _with_response(quantity.body(desk.intercept), desk), tuple(quantity.entry), indices, desk
        )
    return _of_summary(name.name, desk)


def combination(desk: Desk, letter: str, index: Node) -> Node:
    """`b0 + b1 x[i] + ...`, or the same in beta."""
    entries = [trees.ONE] * desk.intercept + [desk.entry(column, index) for column in desk.columns]
    return trees.added(map(multiplied, zip(desk.coefficients(letter), entries, strict=True)))


def through_the_means(desk: Desk) -> Node:
    """The intercept, from the slopes."""
    slopes = zip(desk.coefficients()[1:], map(desk.mean, desk.columns), strict=True)
    return trees.added([desk.mean(desk.response), *(trees.negated(multiplied(pair)) for pair in slopes)])


def _with_response(body: Node, desk: Desk) -> Node:
    if desk.response == trees.Y:
        return body
    return swapped(
        body,
        {
            at(trees.Y, I): desk.entry(desk.response),
            trees.Y: desk.response,
            Name("ybar"): desk.mean(desk.response),
        },
    )


def _entry(body: Node, own: tuple[str, ...], indices: tuple[Node | None, ...], desk: Desk) -> Node | None:
    if own:
        return reindexed(body, tuple(map(Name, own)), indices)
    if len(indices) == 1 and indices[0] and desk.term(body).columns.size == 1:
        return desk.entry(body, indices[0])
    return Subscript(body, indices) if indices else body


def _deviations(u: Node, v: Node, desk: Desk) -> Node:
    index = trees.J if trees.mentions(u, I) or trees.mentions(v, I) else I
    first, second = (Binary("-", desk.entry(w, index), desk.mean(w)) for w in (u, v))
    return trees.total(trees.raised(first, 2) if u == v else Binary("*", first, second), index)


def _of_summary(name: str, desk: Desk) -> Node | None:
    summary = summary_of(name, {*desk.reader.names.data, *desk.context.names, "y", "e", "eps", "yhat"})
    if not summary:
        return None
    vectors = [*map(Name, summary[1])]
    if name.endswith("bar"):
        return _of_statistic(call("mean", *vectors), desk, in_full=True)
    return (
        _deviations(vectors[0], vectors[1], desk)
        if name[0] == "S"
        else _of_statistic(call("sd", *vectors), desk)
    )


def _of_statistic(atom: Call, desk: Desk, in_full: bool = False) -> Node | None:
    u, v = atom.arguments[0], atom.arguments[-1]

    def products(a: Node, b: Node) -> Node:
        lettered = [w.name for w in (a, b) if isinstance(w, Name) and w.name in desk.reader.names.data]
        return (
            Name("S" + "".join(lettered))
            if len("".join(lettered)) == 2 == len(lettered)
            else _deviations(a, b, desk)
        )

    if atom.function == "t":
        return Binary("/", u, call("se", u))
    if atom.function not in STATISTICS or desk.term(u).rows.size != "n":
        return None
    if atom.function == "mean" and not in_full and desk.mean(u) != atom:
        return desk.mean(u)
    body = STATISTICS["var"].body() if atom.function == "sd" else STATISTICS[atom.function].body()
    sums = {"Suu": products(u, u), "Suv": products(u, v), "Svv": products(v, v)}
    body = swapped(
        body, {at(Name("u"), I): desk.entry(u), **{Name(key): value for key, value in sums.items()}}
    )
    return call("sqrt", body) if atom.function == "sd" else body
