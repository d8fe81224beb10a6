"""Proves a problem's goals, case by case."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations
from typing import NamedTuple

from symlm.budget import spend
from symlm.core.field import OutOfAtoms
from symlm.core.laws import Laws
from symlm.core.normal_form import NormalForms, sizes
from symlm.core.outcomes import Impossible, Stuck
from symlm.core.premises import Premises
from symlm.meaning import terms
from symlm.meaning.problem import Comparison, Goal, Independence, Law, Problem
from symlm.meaning.terms import Index, Place, Term

_CAPACITIES = (40, 160, 640, 2560)  # arithmetic is faster with few variables, so start small
_MOST_CASES = 400


class Attempt(NamedTuple):
    """What came of trying to prove a problem."""

    open_goal: Goal | None = None  # the first goal that was not proved
    obstacle: str = ""  # why not, if that is known
    impossible: Impossible | None = None  # set if no case can arise at all
    uses_normality: bool = False

    @property
    def is_proof(self) -> bool:
        return not self.open_goal and not self.impossible


def prove(problem: Problem, check_premises: bool = False) -> Attempt:
    """`check_premises` spends more effort on finding that the hypotheses cannot all hold."""
    if attempt := next((attempt for attempt in map(prove, problem.wider) if attempt.is_proof), None):
        return attempt
    if not (preliminary := prove_lemmas(problem)).is_proof:
        return preliminary
    impossible: list[Impossible] = []
    uses_normality, arises = preliminary.uses_normality, False
    for case, distinct in _index_cases(problem):
        paths: list[list[int]] = [[]]
        for count, path in enumerate(paths):
            if count == _MOST_CASES:
                return Attempt(problem.goals[0], "there are too many cases")
            try:
                failed, obstacle, is_normal = _prove_case(case, distinct, path, paths, check_premises)
            except Impossible as reason:
                impossible.append(reason)
                continue
            if failed is not None:
                return Attempt(problem.goals[failed], obstacle)
            uses_normality, arises = uses_normality or is_normal, True
    if not arises:
        return Attempt(
            impossible=impossible[0] if impossible else Impossible("no index meets the hypotheses")
        )
    return Attempt(uses_normality=uses_normality)


def prove_lemmas(problem: Problem) -> Attempt:
    """Each on its own, so that none can assume that another's terms are defined."""
    for lemma in problem.lemmas:
        if not prove(replace(problem, goals=(lemma,), lemmas=())).is_proof:
            return Attempt(problem.goals[0], "the bounds were not shown to be those of a pivot with that law")
    return Attempt(uses_normality=bool(problem.lemmas))


def _index_cases(problem: Problem) -> Iterator[tuple[Problem, set[frozenset[Place]]]]:
    """Each way for the free indices to equal each other or a literal position, with the pairs that differ."""
    if not problem.indices:
        yield problem, set()
        return
    literals: dict[terms.Size, dict[Place, None]] = (
        {"p": {0: None}, "p_C": {0: None}} if problem.intercept else {}
    )
    for term in problem.parts:
        if term.op in ("row", "unit", "mask"):
            size = (term.args[0] if term.op == "row" else term).rows.size
            literals.setdefault(size, {}).update((at, None) for at in term.args if isinstance(at, int))
    for restriction in problem.restrictions:
        if isinstance(restriction.other, int):
            literals.setdefault(restriction.subject.size, {})[restriction.other] = None

    def assignments(chosen: dict[Index, Place]) -> Iterator[dict[Index, Place]]:
        if len(chosen) == len(problem.indices):
            yield chosen
            return
        index = problem.indices[len(chosen)]
        size = index.size
        earlier = [other for other, place in chosen.items() if place is other and other.size == size]
        for place in range(size) if isinstance(size, int) else [index, *earlier, *literals.get(size, ())]:
            yield from assignments(chosen | {index: place})

    for chosen in assignments({}):
        spend()
        if all(restriction.allows(chosen) for restriction in problem.restrictions):
            own = [index for index, place in chosen.items() if place is index]
            distinct: set[frozenset[Place]] = set(map(frozenset, combinations(own, 2)))
            distinct |= {frozenset([index, at]) for index in own for at in literals.get(index.size, ())}
            change = terms.Substitution(
                {index: place for index, place in chosen.items() if place is not index}
            )
            yield replace(problem, goals=tuple(_changed(goal, change) for goal in problem.goals)), distinct


def _changed(goal: Goal, change: terms.Substitution) -> Goal:
    if isinstance(goal, Comparison):
        return goal._replace(left=change(goal.left), right=change(goal.right))
    if isinstance(goal, Law):
        return goal._replace(subject=change(goal.subject), parameters=tuple(map(change, goal.parameters)))
    return goal._replace(first=change(goal.first), second=change(goal.second))


def _prove_case(
    problem: Problem,
    distinct: set[frozenset[Place]],
    path: list[int],
    paths: list[list[int]],
    check_premises: bool,
) -> tuple[int | None, str, bool]:
    """Follows one path through the hypotheses' cases, and adds the paths that branch off it."""
    for capacity in _CAPACITIES:
        taken: list[int] = []

        def choose(count: int, taken: list[int] = taken) -> int:
            if count == 1:
                return 0
            if len(taken) >= len(path):
                paths.extend(other for at in range(1, count) if (other := [*taken, at]) not in paths)
            taken.append(path[len(taken)] if len(taken) < len(path) else 0)
            return taken[-1]

        forms = NormalForms(capacity, problem.covariance)
        forms.algebra.distinct |= distinct
        at = 0
        try:
            Premises(problem, forms, choose).establish()
            if check_premises:
                forms.signs.check_consistent()
            for at, goal in enumerate(problem.goals):
                if not _Goals(problem, forms).holds(goal):
                    forms.signs.check_consistent()
                    return at, "", False
        except Stuck as stuck:
            return at, str(stuck), False
        except OutOfAtoms:
            continue
        is_law = not isinstance(problem.goals[0], Comparison)
        return None, "", is_law or (problem.is_random and forms.moments.uses_normality)
    return 0, "it involves too many different quantities", False


class _Goals:
    def __init__(self, problem: Problem, forms: NormalForms) -> None:
        self.problem = problem
        self.forms, self.algebra, self.signs = forms, forms.algebra, forms.signs

    def holds(self, goal: Goal) -> bool:
        if isinstance(goal, Law):
            return Laws(self.forms, self.are_equal).holds(goal)
        if isinstance(goal, Independence):
            return Laws(self.forms, self.are_equal).are_independent(goal)
        if goal.relation == "=":
            return self.are_equal(goal.left, goal.right)
        gap = goal.gap
        if goal.relation == "!=":
            return self.signs.is_nonzero(self.forms.scalar(gap if gap.is_number else _squared_length(gap)))
        strict = "=" not in goal.relation
        return self.any_is_nonnegative([gap], strict) if gap.is_number else self.is_semidefinite(gap, strict)

    def are_equal(self, left: Term, right: Term) -> bool:
        algebra = self.algebra
        gap = algebra.current(algebra.subtract(self.forms.matrix(left), self.forms.matrix(right)))
        if not gap or all(self.signs.is_zero(entry) for _, _, entry in algebra.entries(gap, sizes(left))):
            return True
        return not left.is_number and self.signs.is_zero(self.forms.scalar(_squared_length(left - right)))

    def any_is_nonnegative(self, gaps: list[Term], strict: bool) -> bool:
        """Tries each form of the goal quickly, and then each with more effort."""
        values, summands = [], (summand for gap in gaps for summand in self.summands(gap))
        self.forms.scalar(gaps[0])
        # Sums that hold leverages or residuals come apart badly, so their terms are the better bet.
        for form in chain(summands, gaps) if self.algebra.linked else chain(gaps, summands):
            values.append(self.forms.scalar(form))
            if self.signs.is_nonnegative(values[-1], strict):
                return True
        return any(self.signs.establishes(value, strict) for value in values)

    def summands(self, gap: Term) -> Iterator[Term]:
        """A sum is non-negative if its terms are."""
        parts = terms.subterms([gap])
        axes = {term.args[0].size for term in parts if term.op == "sum"}
        axes |= {term.args[0].rows.size for term in parts if term.op in ("trace", "diag")}
        for size in sorted(size for size in axes if isinstance(size, str)):
            wholes = dict.fromkeys([gap, self.with_leverages(gap)])
            yield from filter(None, (_summand(whole, Index("i", terms.Axis(size))) for whole in wholes))

    def with_leverages(self, term: Term) -> Term:
        """With p as the trace of the hat matrix, which makes it a sum over the cases."""
        X = self.problem.design
        if not self.problem.full_rank or X.columns.size != "p":
            return term
        return terms.substitute(
            term, {terms.size(X.columns): terms.apply("trace", X * terms.inverse(X.T * X) * X.T)}
        )

    def is_semidefinite(self, gap: Term, strict: bool) -> bool:
        if not self.are_equal(gap, gap.T):
            return False
        z = terms.variable("#direction", gap.rows.whole())
        # Any invertible matrix may stand before z, and those that the gap inverts clear its inverses.
        inverted = [
            term.args[0]
            for term in terms.subterms([gap])
            if term.op == "inverse" and sizes(term) == sizes(gap)
        ]
        if not self.any_is_nonnegative([v.T * (gap * v) for v in (z, *(A * z for A in inverted))], False):
            return False
        return not strict or self.signs.is_nonzero(self.forms.scalar(terms.apply("det", gap)))


def _squared_length(term: Term) -> Term:
    return terms.apply("trace", term.T * term)


def _summand(term: Term, index: Index) -> Term | None:
    """A term whose sum over the index is this one."""
    if term.op == "sum" and term.args[0].size == index.size and len(term.args) == 2:
        return terms.substitute(term.args[1], {term.args[0]: index})
    if term.op == "trace" and term.args[0].rows.size == index.size:
        return terms.row(terms.row(term.args[0], index).T, index)
    if term.op == "add" and any(parts := [_summand(arg, index) for arg in term.args]):
        share = terms.inverse(terms.size(terms.Axis(index.size)))
        return terms.add(*(part or arg * share for part, arg in zip(parts, term.args, strict=True)))
    if term.op == "diag" and term.rows == terms.Axis(index.size):
        unit = terms.unit(term.rows, index)
        return terms.row(term.args[0], index) * (unit * unit.T)
    for at, factor in enumerate(term.args if term.op == "mul" else ()):
        if part := _summand(factor, index):
            return terms.make("mul", (term.args[0], part) if at else (part, term.args[1]), term.shape)
    return None
