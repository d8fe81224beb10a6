"""One step on the page: the formula, the formula with numbers in it, the result, and where it comes from."""

from collections.abc import Mapping, Sequence

from symlm.documents.layout import Layout
from symlm.documents.model import Block, Code, Prose, Step, Steps
from symlm.documents.notation import STANDARD
from symlm.documents.terminal import spelled
from symlm.solving import digits
from symlm.solving.engine import values
from symlm.solving.engine.board import Worked
from symlm.solving.engine.expressions import Supplied, Symbol, displayed, symbols_in
from symlm.solving.engine.relations import Relation
from symlm.solving.engine.values import Value
from symlm.syntax.tree import Binary, Chain, Node

_LINE = 48  # characters
_WIDEST_MATRIX = 4  # rows of a matrix that is written out again inside a formula


def phrase(template: str, *parts: Prose) -> Prose:
    """The template with a part, which may be maths, in place of each {}."""
    return [[text, part] for text, part in zip(template.split("{}"), [*parts, ""], strict=True)]


def joined(parts: Sequence[Prose], last: str = "and") -> Prose:
    separators = [""] + [", "] * (len(parts) - 2) + [f" {last} "]
    return [[separator, part] for separator, part in zip(separators, parts, strict=False)]


def equals(left: Node, value: Value) -> Chain:
    """With the decimal after a fraction, and ≈ before anything rounded."""
    node, is_exact = digits.printed(value)
    if isinstance(node, Binary) and not values.is_matrix(value):
        return Chain((left, node, digits.decimal(value)), ("=", "≈"))
    return Chain((left, node), ("=" if is_exact else "≈",))


def equation_of(relation: Relation) -> Chain:
    return Chain((displayed(relation.left), displayed(relation.right)), ("=",))


def line_of(step: Worked, known: Mapping[str, Value], typed: Mapping[str, Node]) -> Chain:
    value = step.value if step.unrounded is None else step.unrounded
    sides, relations = [step.symbol.shown], []
    result = equals(step.symbol.shown, value)
    is_exact = True
    if not isinstance(step.formula, Supplied) and displayed(step.formula) != step.symbol.shown:
        sides.append(displayed(step.formula))
        relations.append("=")
        heights = [len(values.rows_of(known[found.key])) for found in symbols_in(step.formula)]
        if not isinstance(step.formula, Symbol) and max(heights, default=0) <= _WIDEST_MATRIX:
            numbers, is_exact = digits.with_numbers(step.formula, known, typed, value)
            if numbers != result.sides[1]:
                sides.append(numbers)
                relations.append("=" if is_exact else "≈")
    relations += [result.relations[0] if is_exact else "≈", *result.relations[1:]]
    return Chain((*sides, *result.sides[1:]), tuple(relations))


def broken_up(line: Chain, reason: Prose) -> list[Step]:
    """A long line as the formula, then its numbers, then the result."""
    layout, pieces = Layout(STANDARD, plain=True), [Chain(line.sides[:1], ())]
    for left, relation, side in line.links():
        last = pieces[-1]
        longer = Chain((*last.sides, side), (*last.relations, relation))
        length = sum(len(spelled(layout.box(part))) + 3 for part in longer.sides[1:])
        if last.relations and length > _LINE:
            pieces.append(Chain((left, side), (relation,)))
        else:
            pieces[-1] = longer
    return [Step(piece, "" if place else reason) for place, piece in enumerate(pieces)]


def cited(relation: Relation) -> Prose:
    """A result by its name in the catalogue, and a definition by what it defines."""
    return joined([Code(source.result) if source.result else source.title for source in relation.sources])


def reason_of(step: Worked) -> Prose:
    reason: list[Prose] = [cited(step.relation)]
    if step.formula is not step.relation.right and step.relation.sources and step.relation.cost > 0.5:
        reason += [", solved for ", step.symbol.shown]
    if step.has_other_root:
        reason.append("; the givens rule out the other root")
    if step.unrounded is not None:
        reason += ["; a count is whole, so ", equals(step.symbol.shown, step.value)]
    return reason


def board_of(steps: Sequence[Step]) -> list[Block]:
    lines = [
        line for claim, why in steps for line in (broken_up(claim, why) if isinstance(claim, Chain) else ())
    ]
    return [Steps(lines)] if lines else []
