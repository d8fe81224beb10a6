"""What a proof really rests on, found by proving the claim again without each assumption."""

from collections.abc import Set
from dataclasses import replace

from symlm.budget import briefly
from symlm.core.prover import prove
from symlm.errors import InputError
from symlm.meaning import shapes, terms
from symlm.meaning.posing import pose
from symlm.meaning.problem import (
    CONSTANT_VARIANCE,
    FULL_RANK,
    INTERCEPT,
    MEAN_ZERO,
    NORMALITY,
    UNCORRELATED,
    Comparison,
    Problem,
)
from symlm.syntax.printer import show
from symlm.syntax.script import Context
from symlm.syntax.tree import Assume, Claim
from symlm.witness.search import Search

_SIGNS = {"!=": "≠", ">": ">", ">=": "≥"}
_EACH_TRY = 0.3  # seconds; an assumption that cannot be shed by then stays on the list


def assumptions_used(claim: Claim, context: Context, uses_normality: bool) -> list[str]:
    for hypothesis in reversed([item for item in context.declarations if isinstance(item, Assume)]):
        fewer = replace(context, declarations=tuple(d for d in context.declarations if d is not hypothesis))
        if _holds(claim, fewer, frozenset()):
            context = fewer
    problem = pose(claim, context)
    standing = _standing(problem)
    shed: set[str] = set()
    for group in ({UNCORRELATED, CONSTANT_VARIANCE}, *({assumption} for assumption in standing)):
        if group <= set(standing) - shed - _evident(problem) and _holds(claim, context, shed | group):
            shed |= group
    hypotheses = [show(item.condition) for item in context.declarations if isinstance(item, Assume)]
    return [*(name for name in standing if name not in shed), *[NORMALITY] * uses_normality, *hypotheses]


def _standing(problem: Problem) -> list[str]:
    """The model's assumptions that could bear on the problem."""
    is_mean_only = problem.intercept and problem.design.columns.size == 1
    found = [INTERCEPT] * problem.intercept + [FULL_RANK] * (not is_mean_only)
    if problem.is_random:
        found += [MEAN_ZERO] + [CONSTANT_VARIANCE, UNCORRELATED] * (not problem.covariance)
    return found


def _evident(problem: Problem) -> set[str]:
    """Assumptions whose use shows in the terms themselves."""
    X = problem.design
    parts = problem.parts + terms.subterms(term for lemma in problem.lemmas for term in lemma.terms)
    is_fitted = terms.inverse(X.T * X) in parts
    is_forecast = (
        terms.variable(terms.NOISE, terms.CASES) in parts and terms.variable(terms.NEW_NOISE) in parts
    )
    return {name for name, shows in ((FULL_RANK, is_fitted), (UNCORRELATED, is_forecast)) if shows}


def _holds(claim: Claim, context: Context, relaxed: Set[str]) -> bool:
    with briefly(_EACH_TRY):
        try:
            problem = pose(claim, context, relaxed)
            return not _soon_fails(problem, relaxed) and prove(problem).is_proof
        except InputError:
            return False
    return False


def _soon_fails(problem: Problem, relaxed: Set[str]) -> bool:
    """A counterexample comes much sooner than the end of a hopeless proof."""
    if UNCORRELATED in relaxed and CONSTANT_VARIANCE not in relaxed:  # few random ones are semidefinite
        pair = terms.unit(terms.CASES, 0) * terms.unit(terms.CASES, 1).T
        problem = replace(problem, covariance=terms.identity(terms.CASES) + pair + pair.T)
    search = Search(problem)
    is_equation = all(isinstance(goal, Comparison) and goal.relation == "=" for goal in problem.goals)
    if search.glance():
        return True
    with briefly(0 if is_equation else _EACH_TRY / 10):
        return bool(search.counterexample(search.every_goal))
    return False


def conditions(claim: Claim, context: Context) -> list[str]:
    """What must hold for the claim's terms to be defined, beyond what the hypotheses ensure."""
    problem = pose(claim, context, {FULL_RANK})
    found: dict[str, None] = {}
    ensured: list[Comparison] = []
    seen = {(problem.design.T * problem.design, "!=")}  # that is full rank, which is listed as an assumption
    requirements = sorted(problem.requirements(), key=lambda item: len(terms.subterms([item.term])))
    for term, relation, node, where in requirements:
        if (term, relation) in seen:
            continue
        seen.add((term, relation))
        words = f"{_SIGNS[relation]} 0"
        if shapes.is_vector(term):
            term, words = shapes.row(term, terms.Index("i", term.rows)), f"{words} in every entry"
        elif not term.is_number:
            term, words = shapes.det(term), "invertible"
        goal, is_ensured = Comparison(term, relation, terms.number(0), node), False
        with briefly(_EACH_TRY):
            hypotheses = (*problem.hypotheses, *ensured)
            is_ensured = prove(replace(problem, goals=(goal,), lemmas=(), hypotheses=hypotheses)).is_proof
        if not is_ensured:
            every = (
                part for part in term.free if isinstance(part, terms.Index) and part not in problem.indices
            )
            ensured.append(goal._replace(every=tuple(every)))
            found[f"{show(node)} {words}" + f" ({where})" * bool(where)] = None
    return list(found)
