"""Two or three groups, whose coefficients follow from the group means."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from symlm.solving.engine import values
from symlm.solving.engine.expressions import Supplied, Symbol, evaluate
from symlm.solving.engine.relations import Relation, Source
from symlm.solving.engine.values import Value
from symlm.solving.formulas import SLIGHT, Model, Use, cited, relations_of, renamed
from symlm.syntax.tree import Name, Subscript

_TABLE = (Source("from the table of groups"),)


def mean_of(ys: Sequence[Value]) -> Value:
    formula = next(relation.right for relation in relations_of(Model()) if relation.subject == "ybar")
    return evaluate(formula, {"n": values.exact(len(ys)), "sum(y[i])": reduce(values.add, ys)})


def _tabled(name: str, place: int, level: str, value: Value) -> Relation:
    own = Symbol(f"{name}#{place}", Subscript(Name(name), (Name(level),)))
    return Relation(own, Supplied((), lambda _: value), _TABLE, 0, one_way=True, quiet=True)


def group_relations(members: Mapping[str, Sequence[Value]]) -> Iterator[Relation]:
    """The catalogue covers no more than three groups in this way. More go through X'X."""
    means = [_tabled("ybar", j, level, mean_of(ys)) for j, (level, ys) in enumerate(members.items())]
    sizes = [_tabled("n", j, level, values.exact(len(ys))) for j, (level, ys) in enumerate(members.items())]
    if len(members) == 2:
        names = {f"{letter}{j}": own[j].left for letter, own in (("m", means), ("n", sizes)) for j in (0, 1)}
        uses = [("dummy-group-means", "b0"), ("dummy-group-means", "b1"), ("two-sample-t-test", "se(b1)")]
        yield from (renamed(cited(Use(*use, SLIGHT))[0], names) for use in uses)
    elif len(members) == 3:
        # Each statement's right side is the mean of one group, written with its dummy.
        for left, mean in zip(("b0", "b0 + b1", "b0 + b2"), means, strict=True):
            yield replace(cited(Use("three-groups", left, SLIGHT))[0], right=mean.left)
    yield from [*means, *sizes]
