"""Using an equation that holds for every index, by replacing one of its sides where it is written out."""

from collections.abc import Iterator, Sequence
from functools import cache

from symlm.deriving.catalogue.opaque import indices_of
from symlm.meaning import terms
from symlm.meaning.problem import Comparison
from symlm.meaning.terms import Term


def rewritten(goal: Comparison, facts: Sequence[Comparison]) -> Iterator[Comparison]:
    """The goal with left sides replaced by right sides, and then the other way round."""
    parts = terms.subterms(goal.terms)
    places = indices_of(*parts)
    pairs = [fact.terms for fact in facts if not fact.every]
    for fact in (fact for fact in facts if len(fact.every) == 1):
        changes = (terms.Substitution({fact.every[0]: at}) for at in places if at.size == fact.every[0].size)
        pairs += (tuple(map(change, fact.terms)) for change in changes)
    for side in (0, 1):
        found = {pair[side]: pair[1 - side] for pair in pairs if pair[side].free and pair[side] in parts}
        if found:
            yield goal._replace(left=_replaced(goal.left, found), right=_replaced(goal.right, found))


def _replaced(root: Term, replacements: dict[Term, Term]) -> Term:
    """Unlike a Substitution it keeps each sum's index, which the replacements may mention."""

    @cache
    def of(term: Term) -> Term:
        arguments = (of(arg) if type(arg) is Term else arg for arg in term.args)
        return replacements.get(term) or terms.make(term.op, tuple(arguments), term.shape)

    return of(root)
