"""The two jobs of this package, each confirmed by the core."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from symlm.budget import briefly
from symlm.core.field import OutOfAtoms
from symlm.core.outcomes import Stuck
from symlm.meaning.posing import with_model
from symlm.meaning.vocabulary import VOCABULARY
from symlm.steps.closed import ClosedForms
from symlm.steps.desk import SETBACKS, Desk, is_proved
from symlm.steps.equations import Equations
from symlm.steps.inequalities import show_inequality
from symlm.steps.laws import show_independence, show_law
from symlm.steps.step import Step
from symlm.steps.trees import ZERO, Y, equation
from symlm.syntax import tree
from symlm.syntax.formula import expand
from symlm.syntax.parser import parse_formula
from symlm.syntax.script import Context
from symlm.syntax.tree import Node

T = TypeVar("T")

_PATIENCE = 2.0  # seconds; after that, the claim is its own one step
_CAPACITIES = (56, 140, 400)  # arithmetic is faster with few variables, so start small


def at_desk(claim: tree.Claim, context: Context, work: Callable[[Desk], T]) -> T:
    for capacity in _CAPACITIES:
        try:
            return work(Desk(claim, context, capacity))
        except OutOfAtoms:
            continue
    raise Stuck("it involves too many different quantities")


def in_one_step(claim: tree.Claim, context: Context) -> list[Step]:
    return [Step(claim, "write every name out from its definition, and simplify", with_model(claim, context))]


def explain(stated: tree.Claim, context: Context) -> list[Step]:
    """Steps for a claim that has been proved."""

    def work(desk: Desk) -> list[Step]:
        equations = Equations(desk)
        claim = _without_aliases(stated, desk)
        if isinstance(claim, tree.Distributed):
            show_law(equations, claim)
        elif isinstance(claim, tree.Independent):
            show_independence(equations, claim)
        else:
            for left, relation, right in claim.links():
                if relation == "=":
                    equations.show(left, right)
                else:
                    show_inequality(equations, left, relation, right)
        return equations.steps

    # Steps are a courtesy: whatever goes wrong in finding them, the verdict stands.
    with briefly(_PATIENCE), suppress(Exception):
        if (steps := at_desk(stated, _simplest_setting(stated, context), work)) and are_proved(steps):
            return steps
    return in_one_step(stated, context)


def _simplest_setting(claim: tree.Claim, context: Context) -> Context:
    """What holds for any predictors is easier to follow in matrices than in many sums."""
    model = expand(context.model) if context.model else None
    if not model or len(model.terms) < 3 or context.declarations or context.compact or model.response != Y:
        return context
    general = Context(parse_formula("y ~ ." if model.intercept else "y ~ 0 + ."))
    return general if is_proved(claim, general) else context


def _without_aliases(claim: tree.Claim, desk: Desk) -> tree.Claim:
    """`RSS` is written as `SSE`, so a step from one to the other would show nothing."""
    names = {node for node in tree.walk(claim) if isinstance(node, tree.Name) and node.name in VOCABULARY}
    usual: dict[Node, Node] = {n: tree.Name(VOCABULARY[n.name].name) for n in names if desk.is_built_in(n)}
    usual = {alias: name for alias, name in usual.items() if alias != name and desk.is_built_in(name)}
    return tree.rebuilt(claim, lambda part: tree.replaced(part, usual)) if usual else claim


def are_proved(steps: list[Step]) -> bool:
    """Equations go to the core as chains, which share the work on their sides."""
    claims: list[tuple[tree.Claim, Context]] = []
    for step in steps:
        new, (last, context) = _without_common_term(step.statement), claims[-1] if claims else (None, None)
        if (
            isinstance(last, tree.Chain)
            and isinstance(new, tree.Chain)
            and (last.sides[-1], context) == (new.sides[0], step.context)
        ):
            claims[-1] = tree.Chain(last.sides + new.sides[1:], last.relations + new.relations), step.context
        else:
            claims.append((new, step.context))
    return all(is_proved(claim, context) for claim, context in claims)


def _without_common_term(claim: tree.Claim) -> tree.Claim:
    """`A + B >= A` is `B >= 0`, whose sign the core can see without multiplying out."""
    match claim:
        case tree.Chain((tree.Binary("+", first, rest), second), (">=",)) if first == second:
            return equation(rest, ZERO, ">=")
    return claim


def closed_form(node: Node, context: Context) -> Node | None:
    """The expression in textbook names, proved equal to it."""
    try:
        form = at_desk(equation(node, node), context, lambda desk: ClosedForms(desk).of(node))
    except SETBACKS:
        return None
    return form if form and is_proved(equation(node, form), with_model(node, context)) else None
