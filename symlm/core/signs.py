"""What is known to be positive, non-negative or not zero, and what follows from it."""

from collections.abc import Callable, Iterator
from functools import reduce

from flint import arb, fmpq

from symlm.core.algebra import Algebra
from symlm.core.field import Atom
from symlm.core.geometry import Geometry, Metric
from symlm.core.outcomes import Impossible
from symlm.core.polynomials import Scalar, coefficients, factors
from symlm.core.positivity import Fact, Region
from symlm.core.words import Matrix
from symlm.meaning.terms import Index, Place

Plan = list[tuple[Metric, list[Matrix]]]  # vectors to make orthogonal, in order, under each inner product

_NONNEGATIVE, _POSITIVE = ("root", "abs", "exp", "pi", "rank"), ("exp", "pi")


class Signs:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.field = algebra, algebra.field
        self.geometry = Geometry(algebra, self.sign)
        self.facts: list[Fact] = []
        self.nonzero: list[Scalar] = []
        self.universal: set[Index] = set()  # what is known at one of these indices holds at every index
        self.answers: dict[tuple[Scalar, bool], bool] = {}
        self.regions: dict[object, tuple[list[Plan], list[Region]]] = {}
        self.deferred: list[
            Callable[[], None]
        ] = []  # premises that are worked out only if a sign is asked for
        self.field.is_nonzero = self.is_nonzero

    # Learning

    def assume_nonzero(self, scalar: Scalar) -> None:
        if not scalar:
            raise Impossible("it is always zero")
        for factor, _ in factors(scalar.num)[1]:
            if (value := self.field.number(factor)) not in self.nonzero:
                self.nonzero.append(value)
                self._reconsider()
                for atom in self.field.atoms_of(value):
                    if atom.plain == value and atom.kind in ("root", "abs"):
                        self.assume_nonzero(atom.about)

    def assume(self, scalar: Scalar, strict: bool = False) -> None:
        """Takes the scalar to be non-negative, or positive."""
        if strict:
            self.assume_nonzero(scalar)
        if not scalar:
            return
        # Keep only the factors that the fact says something about.
        constant, found = factors(scalar.num * scalar.den)
        rest = self.field.number(1 if constant > 0 else -1)
        for at, (poly, power) in enumerate(found):
            factor = self.field.number(poly)
            is_last = at == len(found) - 1 and rest.constant is not None and power % 2
            sign = 0 if is_last else 1 if power % 2 == 0 else self.sign(factor)
            rest *= self.field.number(sign) if sign and self.is_nonzero(factor) else factor**power
        if rest.constant is None:
            self.facts.append(Fact(rest))
            self._reconsider()
        elif rest.constant < 0:
            raise Impossible("it is always negative")

    def _catch_up(self) -> None:
        while self.deferred:
            self.deferred.pop()()

    def _reconsider(self) -> None:
        self.answers = {question: True for question, answer in self.answers.items() if answer}

    def check_consistent(self) -> None:
        """Raises Impossible if the facts can be seen to contradict each other."""
        self._catch_up()
        for scalar in self.nonzero:
            if not self.field.current(scalar):
                raise Impossible("the hypotheses make something zero that cannot be")
        facts, self.answers = self.facts, {}
        for at, fact in enumerate(facts):
            self.facts = facts[:at] + facts[at + 1 :]
            if self._proves(-self.field.current(fact.value), True, []):
                raise Impossible("the hypotheses contradict each other")
        self.facts, self.answers = facts, {}

    # Asking

    def is_nonnegative(self, scalar: Scalar, strict: bool = False) -> bool:
        if (constant := scalar.constant) is not None:
            return constant > 0 if strict else constant >= 0
        self._catch_up()
        if (scalar, strict) not in self.answers:
            self.answers[scalar, strict] = False  # a proof may not lean on itself
            self.answers[scalar, strict] = self._proves(self.field.current(scalar), strict, [])
        return self.answers[scalar, strict]

    def is_positive(self, scalar: Scalar) -> bool:
        return self.is_nonnegative(scalar, strict=True)

    def sign(self, scalar: Scalar) -> int:
        """1 if it is known to be non-negative, -1 if non-positive, and otherwise 0."""
        self._catch_up()
        if Fact(-scalar) in self.facts:
            return -1
        return 1 if self.is_nonnegative(scalar) else -1 if self.is_nonnegative(-scalar) else 0

    def is_nonzero(self, scalar: Scalar) -> bool:
        return bool(scalar) and all(self._is_nonzero(self.field.number(f)) for f, _ in factors(scalar.num)[1])

    def _is_nonzero(self, factor: Scalar) -> bool:
        if factor in self.nonzero:
            return True
        atoms = self.field.atoms_of(factor)
        if atoms[0].plain == factor and atoms[0].kind in ("root", "abs"):
            return self.is_nonzero(atoms[0].about)
        if len(factor.num) == 1 and atoms[0].kind in ("size", *_POSITIVE):
            return True
        self._catch_up()
        known = [value for scalar in self.nonzero for value in self._instances(scalar, atoms)]
        return (
            any((value.num % factor.num).is_zero() for value in known if value)
            or self.is_positive(factor)
            or self.is_positive(-factor)
        )

    def is_zero(self, scalar: Scalar) -> bool:
        """Beyond the normal form: zero because of the signs, or because a sum of squares is."""
        scalar = self.field.number(self.field.current(scalar).num)
        return (
            not scalar
            or (self.is_nonnegative(-(scalar**2)) if len(scalar.num) < 3 else False)
            or (self.is_nonnegative(scalar) and self.is_nonnegative(-scalar))
        )

    # Proving

    def _proves(self, goal: Scalar, strict: bool, extra: list[Fact]) -> bool:
        if Fact(goal) in self.facts and (not strict or goal in self.nonzero or -goal in self.nonzero):
            return True
        if len(goal.num) == 1 and goal.constant is None and not extra and self._is_unconstrained(goal):
            return False
        try:
            if any(region.holds(goal, strict) for region in self._regions(goal, extra)):
                return True
        except Impossible:
            if extra:  # this case of an absolute value never arises
                return True
            raise
        special = [
            atom for atom in self.field.atoms_of(goal) if atom.kind in ("root", "abs", "log", "exp", "delta")
        ]
        return bool(special) and self._without(special[0], goal, strict, extra)

    def _is_unconstrained(self, term: Scalar) -> bool:
        """Whether it is an odd power of an entry that no fact mentions; this only saves time."""
        atom, *others = self.field.atoms_of(term)
        if others or atom.kind != "entry" or term.num.total_degree() % 2 == 0:
            return False
        return all(
            atom.about[0] not in self.field.depends(fact.value)
            or any(a.kind == "word" for a in self.field.atoms_of(fact.value))
            for fact in self.facts
        )

    def _without(self, atom: Atom, goal: Scalar, strict: bool, extra: list[Fact]) -> bool:
        """Proves the goal by a case split or a bound that does away with the atom."""
        field = self.field
        if atom.kind == "abs":
            cases = ((goal.with_values({atom.position: f}), Fact(f)) for f in (atom.about, -atom.about))
            return all(self._proves(case, strict, [*extra, fact]) for case, fact in cases)
        if atom.kind == "delta":
            return all(
                self._proves(goal.with_values({atom.position: v}), strict, extra)
                for v in (field.zero, field.one)
            )
        goal = field.number(goal.num) * field.number(goal.den)
        if not (line := goal.solved_for(atom.position)):
            return False
        slope, rest = line

        def holds(scalar: Scalar, strict: bool = False) -> bool:
            return self._proves(scalar, strict, extra)

        if atom.kind == "root":
            excess = rest * rest - slope * slope * atom.about
            if holds(rest, strict) and (holds(slope) or holds(excess, strict)):
                return True
            return holds(slope) and holds(-excess, strict)
        if atom.kind == "exp":
            return holds(slope) and holds(rest + slope * (field.one + atom.about), strict)
        if not (logs := self._as_one_log(goal)):
            return False
        slope, ratio, rest = logs
        if holds(slope):  # 1 - 1/t <= log(t) <= t - 1
            return holds(rest + slope * (field.one - ratio**-1), strict)
        return holds(-slope) and holds(rest + slope * (ratio - field.one), strict)

    def _as_one_log(self, goal: Scalar) -> tuple[Scalar, Scalar, Scalar] | None:
        """The goal as `slope log(ratio) + rest`, gathering the logs whose slopes are in proportion."""
        field = self.field
        logs = [atom for atom in field.atoms_of(goal) if atom.kind == "log"]
        slopes = [coefficients(goal.num, atom.position)[1] for atom in logs]
        shares = [(field.number(slope) / field.number(slopes[0])).constant for slope in slopes]
        gathered = [(atom, share) for atom, share in zip(logs, shares, strict=True) if share is not None]
        unit = reduce(fmpq.gcd, (share for _, share in gathered))
        slope, ratio, rest = field.number(slopes[0] * unit), field.one, goal
        for atom, share in gathered:
            power = int((share / unit).p)
            sign = self.sign(atom.about) if power % 2 else 1
            if not sign or abs(power) > 20:
                return None
            ratio *= (atom.about * field.number(sign)) ** power
            rest -= slope * field.number(power) * atom.plain
        return None if logs[0] in field.atoms_of(rest) else (slope, ratio, rest)

    def _instances(self, scalar: Scalar, atoms: list[Atom]) -> Iterator[Scalar]:
        """What is known of the scalar holds for these too: it at each index of the atoms."""
        field = self.field
        yield field.current(scalar)
        if general := field.depends(scalar) & self.universal if self.universal else None:
            places: list[Place] = [p for atom in atoms for p in atom.depends if isinstance(p, Index)]
            for index in general:
                assert isinstance(index, Index)
                literals = [a.about[2] for a in atoms if a.kind == "entry" and a.about[1] == index.size]
                for place in dict.fromkeys(
                    [p for p in places if isinstance(p, Index) and p.size == index.size] + literals
                ):
                    if place is not index:
                        yield field.rename(scalar, {index: place})

    def _relevant(self, goal: Scalar, extra: list[Fact]) -> tuple[list[Atom], list[Fact], list[Scalar]]:
        """The atoms of the goal and of the facts that bear on it, those facts, and what is not zero."""
        field, atoms = self.field, self.field.atoms_of(goal)
        pool = extra + [Fact(value) for fact in self.facts for value in self._instances(fact.value, atoms)]
        if any(atom.kind in ("word", "entry") for atom in atoms):  # eliminated lengths still bound the rest
            for position, value in field.solved.items():
                if field.at[position].kind == "word":
                    atoms += [field.at[position], *field.atoms_of(value)]
        reached = {atom.position for atom in atoms if atom.kind != "size"}
        chosen: set[int] = set()
        for _ in range(3):
            for at, fact in enumerate(pool):
                own = {position for position in fact.value.variables() if field.at[position].kind != "size"}
                is_about_data = bool(own) and bool(
                    own & reached or any(field.at[p].kind == "root" for p in own)
                )
                if not own or is_about_data or at < len(extra):
                    chosen.add(at)
                    reached |= own
        facts = sorted(
            (pool[at] for at in sorted(chosen)),
            key=lambda fact: any(a.kind != "size" for a in field.atoms_of(fact.value)),
        )
        positions = reached | {p for scalar in (goal, *(f.value for f in facts)) for p in scalar.variables()}
        atoms = [field.at[position] for position in sorted(positions)]
        known = [value for scalar in self.nonzero for value in self._instances(scalar, atoms)]
        return (
            atoms,
            facts,
            [value for value in known if not positions.isdisjoint(value.variables()) or not value],
        )

    def _regions(self, goal: Scalar, extra: list[Fact]) -> Iterator[Region]:
        """Ever more costly changes of variables in which the goal may become evident."""
        atoms, facts, nonzero = self._relevant(goal, extra)
        key = (*atoms, *facts, *nonzero, self.field.version, len(self.geometry.semidefinite))
        if key not in self.regions:
            self.regions[key] = self._plans(atoms), []
        plans, regions = self.regions[key]
        for at, plan in enumerate(plans):
            if at == len(regions):
                regions.append(self._region(atoms, facts, nonzero, plan))
            yield regions[at]

    def _plans(self, atoms: list[Atom]) -> list[Plan]:
        spaces = self.geometry.spaces(atoms)
        plans = [[(metric, vectors + units) for metric, vectors, units in spaces]]
        if any(units for _, _, units in spaces):
            plans.append([(metric, units + vectors) for metric, vectors, units in spaces])
        return plans + [plans[0][::-1]] * (len(spaces) > 1)

    def _region(self, atoms: list[Atom], facts: list[Fact], nonzero: list[Scalar], plan: Plan) -> Region:
        field = self.field
        for metric, vectors in plan:  # make every atom first: the region takes the variables left over
            for at, vector in enumerate(vectors):
                for other in vectors[: at + 1]:
                    self.geometry.inner(metric, vector, other)
        region = Region(field.zero, len(field.generators) - len(field.atoms))
        for atom in field.at.values():
            if atom.kind in _NONNEGATIVE:
                region.nonnegative.add(atom.position)
            if atom.kind in (*_POSITIVE, "size") and atom.position not in field.solved:
                region.nonzero.append(atom.plain.num)
            if atom.kind == "size":
                region.whole.add(atom.position)
        for scalar in nonzero:
            region.not_zero(region.inside(scalar))
        region.facts = [Fact(region.inside(fact.value)) for fact in (*facts, *self._enclosures(atoms))]
        count = len(field.atoms)
        for metric, vectors in plan:
            self.geometry.orthogonalise(region, metric, vectors)
        if len(field.atoms) != count:
            return self._region(atoms, facts, nonzero, plan)
        self._use_roots(region, facts)
        region.absorb_facts()
        return region

    def _use_roots(self, region: Region, facts: list[Fact]) -> None:
        """Makes each root in a fact a variable of its own, by solving `root^2 = radicand` for another."""
        roots = {
            atom: None for fact in facts for atom in self.field.atoms_of(fact.value) if atom.kind == "root"
        }
        for root in roots:
            equation = region.inside(root.plain) ** 2 - region.inside(root.about)
            for variable, value in region.solutions(equation):
                if variable not in region.whole:
                    region.facts += [Fact(value)] * (variable in region.nonnegative)
                    region.put(variable, value)
                    break

    def _enclosures(self, atoms: list[Atom]) -> Iterator[Fact]:
        """Rational bounds on pi, and on logs and exponentials of numbers."""
        for atom in atoms:
            if atom.kind == "pi":
                ball = arb.pi()
            elif (
                atom.kind in ("log", "exp")
                and atom.about.constant is not None
                and abs(atom.about.constant) < 10**6
            ):
                ball = getattr(arb(atom.about.constant), atom.kind)()
            else:
                continue
            scaled = ball * 10**12
            low, high = scaled.lower().floor().unique_fmpz(), scaled.upper().ceil().unique_fmpz()
            if low is not None and high is not None:
                yield Fact(atom.plain - self.field.number(fmpq(low, 10**12)))
                yield Fact(self.field.number(fmpq(high, 10**12)) - atom.plain)
