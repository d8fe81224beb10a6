"""The steps for an inequality: its gap, written so that the sign can be seen."""

from collections.abc import Iterator
from contextlib import suppress

from symlm.steps import trees
from symlm.steps.desk import SETBACKS, Desk, is_proved
from symlm.steps.equations import Equations
from symlm.steps.facts import Fact, squares
from symlm.steps.ranks import RANKS
from symlm.steps.trees import ZERO, call, equation, multiplied, parsed, shown
from symlm.steps.writing import is_count
from symlm.syntax import tree
from symlm.syntax.tree import Binary, Call, Name, Node

_NEVER_NEGATIVE = {"SSE", "SSR", "SST", "SSE_C", "MSE", "s", "sigma"}
_SQUARES = "squares are never negative"
_OF_SQUARES = ("multiply out", "the cross term is zero, by the normal equations", _SQUARES)
_BY_SIGNS = "write the difference out from the definitions, and find the sign of each factor"


def show_inequality(work: Equations, left: Node, relation: str, right: Node) -> None:
    desk, claim = work.desk, equation(left, right, relation)
    large, small = (right, left) if "<" in relation else (left, right)
    gap = trees.added([large, trees.negated(small)])
    if relation == "!=":
        return work.add(claim, _BY_SIGNS)
    if _is_evident(gap, desk):
        return work.add(claim, _SQUARES)
    if lines := by_pythagoras(large, small, desk):
        for line, reason in lines:
            work.add(line, reason)
        return None if lines[-1][0].relations == (relation,) else work.add(claim, "shown above")
    for form, known in _forms(work, gap):
        why = _SQUARES if not desk.problem.hypotheses else "no factor is negative, given the assumptions"
        if known and known.place >= 0:
            work.add(equation(known.left, known.right), known.reason)
            work.add(equation(known.right, ZERO, ">="), _SQUARES)
            why = "no factor is negative"
        if not work.moves.sketch.agree(form, gap) or not known:
            work.show(gap, form, depth=1)
            work.add(equation(form, ZERO, ">="), why)
        return (
            None
            if (right, relation) == (ZERO, ">=") and work.steps[-1].why == why
            else work.add(claim, "rearrange")
        )
    for bound, inner in ((left, right), (right, left)):
        if (k := trees.whole_number(bound)) and not isinstance(inner, Binary):
            lemma = equation(trees.raised(inner, 2), tree.Number(str(k * k)), "<=")
            is_new = all(step.statement != lemma for step in work.steps)
            if not is_new or is_proved(lemma, desk.context):
                if is_new:
                    show_inequality(work, lemma.sides[0], "<=", lemma.sides[1])
                return work.add(claim, "take square roots")
    return work.add(claim, _BY_SIGNS)


def _forms(work: Equations, gap: Node) -> Iterator[tuple[Node, Fact | None]]:
    """Forms of the gap whose sign is plain, perhaps given one known quantity."""
    desk, closed = work.desk, work.moves.closed
    with suppress(*SETBACKS):
        chooser = closed.below(RANKS["SSR"])
        if _is_evident(form := chooser.form(gap), desk):
            yield form, None
        if not desk.is_number(gap):
            return
        value = desk.algebra.value(desk.value(gap))
        for known in _known(desk):
            with suppress(*SETBACKS):
                worth = desk.algebra.value(desk.value(known.left))
                if not worth or len((value / worth).num) >= len(value.num):
                    continue
                multiple = chooser.number(value / worth)
                if _is_evident(multiple, desk) and desk.are_equal(known.left, known.right):
                    yield trees.scaled(multiple, known.left), known


def _known(desk: Desk) -> Iterator[Fact]:
    for item in desk.context.declarations:
        for left, relation, right in item.condition.links() if isinstance(item, tree.Assume) else ():
            if relation not in ("=", "!="):
                large, small = (right, left) if "<" in relation else (left, right)
                yield Fact(gap := trees.added([large, trees.negated(small)]), gap, "", -1)
    has_compact = "p_C" in desk.problem.sizes or desk.context.compact
    has_case = any(index.name == "i" for index in desk.problem.indices)
    for fact in squares():
        text = shown(fact.left)
        if (
            (has_compact or "_C" not in text)
            and (has_case or "[i]" not in text)
            and desk.is_built_in(fact.left)
        ):
            yield fact


def by_pythagoras(large: Node, small: Node, desk: Desk) -> list[tuple[tree.Chain, str]]:
    """Where the larger thing is the smaller plus something orthogonal to it. Empty if it is not."""
    two, e = tree.Number("2"), Name("e")
    extra: Node
    whole: Node
    rest: Node
    cross: list[Node]
    match large, small:
        case Call("Var", (other,)), Call("Var", (best,)):
            extra = Binary("-", other, best)
            whole, rest = call("Var", Binary("+", best, extra)), call("Var", extra)
            cross = [call("Cov", best, extra), call("Cov", extra, best)]
            cross = [Binary("*", two, cross[0])] if desk.is_number(best) else cross
            reasons = (
                "the variance of a sum",
                "the difference is uncorrelated with the best choice",
                "a variance is never negative",
            )
        case Call("sum", (Binary("^", Binary() as miss, tree.Number("2")),)), _:
            fit = parsed("yhat[i]") if desk.columns or desk.is_general else desk.mean(desk.response)
            residual = (
                trees.at(e, trees.I)
                if fit != desk.mean(desk.response)
                else Binary("-", desk.entry(desk.response), fit)
            )
            extra = trees.swapped(miss, {desk.entry(desk.response): fit})
            whole, rest = (
                trees.total(trees.raised(part, 2)) for part in (Binary("+", residual, extra), extra)
            )
            cross, reasons = [Binary("*", two, trees.total(Binary("*", residual, extra)))], _OF_SQUARES
        case Binary("*", tree.Transpose(miss), other), _ if miss == other:
            extra = trees.swapped(miss, {desk.response: parsed("X b")})
            whole, rest = (Binary("*", tree.Transpose(part), part) for part in (Binary("+", e, extra), extra))
            cross, reasons = [multiplied([two, tree.Transpose(e), extra])], _OF_SQUARES
        case _:
            return []
    sides = [large, whole, trees.added([small, *cross, rest]), Binary("+", small, rest)]
    if not all(desk.are_equal(large, side) for side in sides[1:]):
        return []
    lines = [*map(equation, sides, sides[1:]), equation(sides[-1], small, ">=")]
    return list(zip(lines, ("add and subtract the best choice", *reasons), strict=True))


def _is_evident(node: Node, desk: Desk) -> bool:
    """Whether it is plainly never negative."""
    match node:
        case tree.Number() | Call("sqrt" | "abs" | "var" | "Var" | "exp", _):
            return True
        case Name(name):
            is_squares = len(name) == 3 and name[0] == "S" and name[1] == name[2]
            if desk.is_built_in(node) and (name in _NEVER_NEGATIVE or is_squares or is_count(node)):
                return True
        case tree.Subscript(Name("h"), _):
            return desk.is_built_in(node)
        case Binary("-", Binary("*", Name(first), Name(second)), Binary("^", Name(mixed), tree.Number("2"))):
            return first[0] + second[0] == "SS" and {first[1:], second[1:]} == {
                letter * 2 for letter in mixed[1:]
            }
        case Binary("^", base, exponent):
            return (trees.whole_number(exponent) or 1) % 2 == 0 or _is_evident(base, desk)
        case Binary("*") if not all(map(desk.is_number, parts := trees.factors(node))):
            word = [part for part in parts if not desk.is_number(part)]
            is_gram = word == [*map(trees.transposed, reversed(word))]
            return is_gram and all(_is_evident(part, desk) for part in parts if part not in word)
        case Binary("+" | "*" | "/", left, right):
            return _is_evident(left, desk) and _is_evident(right, desk)
        case Call("sum" | "loo", (inside, *_)):
            return _is_evident(inside, desk)
    is_simple = is_count(node) or (isinstance(node, Name | tree.Subscript) and not desk.is_built_in(node))
    return is_simple and is_proved(equation(node, ZERO, ">="), desk.context)
