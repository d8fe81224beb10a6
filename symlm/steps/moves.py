"""The ways in which one part of an expression can be rewritten, each with its reason."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Literal

from symlm.steps import rules, trees
from symlm.steps.closed import ClosedForms
from symlm.steps.definitions import definition, reindexed, through_the_means
from symlm.steps.desk import SETBACKS, Desk
from symlm.steps.facts import Fact, facts, facts_of_model_c
from symlm.steps.pencil import Pencil, Product, collected, written
from symlm.steps.ranks import RANKS, TOP, rank
from symlm.steps.rules import Rewrite
from symlm.steps.sketch import Sketch
from symlm.steps.trees import I, added, is_call, multiplied, shown, swapped
from symlm.syntax import tree
from symlm.syntax.tree import Binary, Call, Name, Node, Subscript

MOMENTS = ("E", "Var", "Cov")
WORKED_OUT = "worked out"  # stands for a reason: the closed form, which may get steps of its own
_LONGEST = 50  # terms in a normal form that is still worth writing out in a step
_ARITHMETIC = (Binary, tree.Negative, tree.Transpose, tree.Number, tree.Listed)


Kind = Literal[
    "assumption",
    "lemma",  # a moment that has a chain of its own
    "random",  # inside a moment, a form that shows how the errors enter
    "rule",  # of moments, traces and derivatives
    "name",  # of a sum
    "definition",
    "fact",
    "matrix",  # a fact that turns a name into matrices
    "errors",  # a fact that brings in the errors
    "product",  # a fact that shortens a product of matrices
    "closed",  # the closed form of a name
    "centre",  # fitted values and residuals, about the means
    "residual",  # the response as fit plus residual
    "split",  # a sum, keeping deviations from the mean whole
    "open",  # a sum, into raw sums
    "leap",  # to any closed form, with no working
]
Option = tuple[Kind, Callable[[], Rewrite | None]]  # worked out only if a route wants it


def _option(kind: Kind, find: Callable[..., Rewrite | None], *arguments: object) -> Option:
    found: list[Rewrite | None] = []

    def once() -> Rewrite | None:
        if not found:
            found.append(None)
            with suppress(*SETBACKS):
                found[0] = find(*arguments)
        return found[0]

    return kind, once


def atoms(node: Node) -> Iterator[Node]:
    """The parts that are not arithmetic. Those inside a moment are left to the moment's own rules."""
    if not isinstance(node, _ARITHMETIC) and not is_call(node, "sqrt", "log", "abs"):
        yield node
    if not is_call(node, *MOMENTS, "t", "se", "diff", "argmin", "mean", "var", "sd", "cov", "cor"):
        for part in trees.parts(node):
            yield from atoms(part)


def is_milestone(part: Node) -> bool:
    """Whether its closed form is a result in its own right, which deserves a chain of its own."""
    if is_call(part, *MOMENTS):
        return all(
            isinstance(a, Name) and rank(a) not in (0, RANKS["S"]) and a.name != "eps"
            for a in trees.parts(part)
        )
    return (
        isinstance(part, Name | Subscript)
        and not trees.parts(part)
        and rank(part) > RANKS["r"]
        and rank(part) not in (RANKS["b"], RANKS["b0"])
    )


class Moves:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.closed, self.sketch = desk, ClosedForms(desk, _LONGEST), Sketch(desk)
        self._options: dict[tuple[Node, bool], list[tuple[Option, int]]] = {}
        self._heights: dict[Node, float] = {}
        self._atoms: dict[int, frozenset[Node]] = {}
        self._confirmed: dict[Fact, bool] = {}
        self.lets = [item.name for item in desk.context.declarations if isinstance(item, tree.Let)]
        conditions = [item.condition for item in desk.context.declarations if isinstance(item, tree.Assume)]
        links = [link for condition in conditions for link in condition.links() if link[1] == "="]
        self.facts = [Fact(left, right, "by assumption", -1) for left, _, right in links] + facts()
        if "p_C" in desk.problem.sizes or desk.context.compact:
            self.facts += facts_of_model_c()

    @cached_property
    def _products(self) -> list[tuple[Fact, set[Node]]]:
        return [
            (fact, set(atoms(fact.left)))
            for fact in self.facts
            if isinstance(fact.left, Binary | tree.Transpose)
        ]

    def height(self, atom: Node) -> float:
        """Higher parts are rewritten first, and give lower ones."""
        if (height := self._heights.get(atom)) is None:
            height = self._heights[atom] = self._height(atom)
        return height

    def _height(self, atom: Node) -> float:
        base = atom.base if isinstance(atom, Subscript) else atom
        if isinstance(base, Name):
            if base.name in ("k", "k_C") or (
                base.name in ("p", "p_C") and self.desk.term(atom).op == "number"
            ):
                return TOP  # counts cost nothing to put in, and would otherwise come last
            if base.name in self.lets:
                return TOP + self.lets.index(base.name)
            return rank(atom) or 0.5 * (
                base.name.startswith("eps") or any(f.left == atom for f in self.facts)
            )
        if is_call(atom, "inv") and any(fact.left == atom for fact in self.facts):
            return RANKS["loo"]
        inner = [a for part in trees.parts(atom) for a in atoms(part)]
        if any(is_call(part, *MOMENTS) for part in inner):
            return max(map(self.height, inner)) - 0.25  # the moments inside are worked out first
        least = RANKS["S"] if is_call(atom, "sum") else 0  # a sum is named before such names are unfolded
        return max([least, rank(atom), *map(self.height, inner)]) + 0.25

    def holds(self, fact: Fact) -> bool:
        if fact not in self._confirmed:
            usual = fact.place < 0 or (self.desk.is_built_in(fact.left) and self.desk.is_built_in(fact.right))
            self._confirmed[fact] = usual and self.desk.are_equal(fact.left, fact.right)
        return self._confirmed[fact]

    def atoms_of(self, fact: Fact) -> frozenset[Node]:
        if id(fact) not in self._atoms:
            self._atoms[id(fact)] = frozenset([*atoms(fact.left), *atoms(fact.right)])
        return self._atoms[id(fact)]

    def rewrites(
        self, atom: Node, route: Sequence[Kind], before: int, averaged: bool = False
    ) -> Iterator[Rewrite]:
        """In the route's order, citing only facts `before` that place. `averaged` is inside a moment."""
        if (options := self._options.get((atom, averaged))) is None:
            options = self._options[atom, averaged] = [(option, -1) for option in self._own(atom, averaged)]
            for fact in reversed([*self._facts_about(atom)]):
                options.append((_option(self._kind(fact, averaged), self._cited, fact), fact.place))
        for wanted in route:
            yield from filter(
                None, (find() for (kind, find), place in options if kind == wanted and place < before)
            )
            if wanted == "rule" and is_call(atom, *MOMENTS) and "leap" not in route:
                yield from self._inside_moment(atom, route, before)

    def _kind(self, fact: Fact, averaged: bool) -> Kind:
        text = shown(fact.right)
        if fact.place < 0:
            return "assumption"
        if averaged and text in (
            "eps'M eps",
            "eps'M_C eps",
            "M y",
            "H y",
            "y' (H - J/n) y",
            "y' (I - J/n) y",
        ):
            return "random"
        if "eps" in text:
            return "errors"
        return (
            "matrix"
            if isinstance(fact.left, Name | Subscript) and ("'" in text or text.endswith(" y"))
            else "fact"
        )

    def _facts_about(self, atom: Node) -> Iterator[Fact]:
        indices = (
            atom.indices
            if isinstance(atom, Subscript)
            else atom.arguments[1:]
            if isinstance(atom, Call)
            else ()
        )
        for fact in self.facts:
            if fact.left == atom:
                yield fact
            elif type(fact.left) is type(atom) and len(indices) == 1 and indices != (I,):
                left, right = (reindexed(side, (I,), indices) for side in (fact.left, fact.right))
                if left == atom and right:
                    yield fact._replace(left=atom, right=right)

    def _cited(self, fact: Fact) -> Rewrite | None:
        return Rewrite(fact.right, fact.reason) if self.holds(fact) else None

    def _own(self, atom: Node, averaged: bool) -> Iterator[Option]:
        desk, level = self.desk, rank(atom)
        is_hat_entry = desk.columns and isinstance(atom, Subscript) and level in (RANKS["h"], RANKS["H"])
        is_data_mean = atom in map(desk.mean, map(Name, desk.reader.names.data))  # its sum is named instead
        if not is_hat_entry and (averaged or not is_data_mean):
            yield _option("definition", self._defined, atom)
        match atom:
            case Call("sum"):
                yield _option("name", rules.named_sum, atom, desk)
                yield _option("split", rules.split_sum, atom, desk, True)
                yield _option("open", rules.split_sum, atom, desk, False)
                yield _option("residual", rules.split_response, atom, desk)
            case Call("tr"):
                yield _option("rule", rules.trace, atom, desk)
            case Call("E" | "Var" | "Cov" as moment):
                yield _option("rule", rules.mean if moment == "E" else rules.covariance, atom, desk)
                if is_milestone(atom):
                    yield _option("lemma", self._worked_out, atom)
            case Call("se"):
                yield _option("rule", self._worked_out, atom)
            case Call("diff"):
                yield _option("rule", rules.derivative, atom, desk, self.closed.of)
                yield _option("rule", self._worked_out, atom)
            case Call("argmin" | "argmax" | "limit") | tree.OtherFit():
                yield _option("rule", self._worked_out, atom)
            case Subscript(base) if not isinstance(base, Name) and not trees.mentions_call(
                base, *MOMENTS, "inv"
            ):
                yield _option("rule", self._entry, atom)
            case Name() | Subscript(Name()) if desk.is_built_in(atom) and not desk.is_general:
                yield from self._in_named_model(atom, averaged)
        if trees.parts(atom) or is_call(atom, "loo") or level >= RANKS["SST"]:
            yield _option("leap", self._worked_out, atom)

    def _in_named_model(self, atom: Node, averaged: bool) -> Iterator[Option]:
        desk, level = self.desk, rank(atom)
        if averaged and level == RANKS["S"]:
            yield _option("random", self._weighted, atom)
        if atom == Name("b0") and desk.columns:
            yield _option("rule", Rewrite, through_the_means(desk), "the first normal equation")
        elif desk.is_number(atom) and level in map(RANKS.get, ("b0", "b1", "h", "H", "SSE", "SSR", "VIF")):
            yield _option("closed", self._worked_out, atom)
        if isinstance(atom, Subscript) and atom.base in (Name("e"), Name("yhat")) and desk.intercept:
            yield _option("centre", self._centred, atom)

    def _defined(self, atom: Node) -> Rewrite | None:
        body = definition(atom, self.desk)
        is_usual = not self.desk.context.names and self.desk.response == trees.Y and self.desk.is_lettered
        if not body or not (is_usual or self.desk.are_equal(atom, body)):
            return None
        if isinstance(body, tree.Number):
            return Rewrite(body, f"`{shown(atom)} = {shown(body)}` in this model")
        name = Name(atom.function) if isinstance(atom, Call) else atom
        return Rewrite(body, f"the definition of `{shown(name)}`")

    def _worked_out(self, atom: Node) -> Rewrite | None:
        form = self.closed.of(atom)
        return Rewrite(form, WORKED_OUT) if form and form != atom else None

    def _entry(self, atom: Node) -> Rewrite | None:
        found = self._worked_out(atom)
        return found and Rewrite(found.result, "take the entry")

    def _centred(self, atom: Subscript) -> Rewrite | None:
        desk, index = self.desk, atom.indices[0] or I
        deviations = [Binary("-", desk.entry(u, index), desk.mean(u)) for u in (desk.response, *desk.columns)]
        slopes = [multiplied(pair) for pair in zip(desk.coefficients()[1:], deviations[1:], strict=True)]
        if atom.base == Name("e"):
            return Rewrite(
                added([deviations[0], *map(trees.negated, slopes)]), "the fit passes through the means"
            )
        return Rewrite(added([desk.mean(desk.response), *slopes]), "the fit passes through the means")

    def _weighted(self, atom: Node) -> Rewrite | None:
        """`Sxy` as a weighted sum of the responses."""
        desk = self.desk
        for u in desk.columns:
            result = trees.total(
                Binary("*", Binary("-", desk.entry(u), desk.mean(u)), desk.entry(desk.response))
            )
            if desk.are_equal(atom, result):
                return Rewrite(result, rules.DROPS_OUT)
        return None

    def _inside_moment(self, moment: Node, route: Sequence[Kind], before: int) -> Iterator[Rewrite]:
        """Where no rule applies, the highest random part is rewritten."""
        inner = [a for part in trees.parts(moment) for a in atoms(part) if self.desk.is_random(a)]
        for atom in sorted(
            (atom for atom in inner if not is_call(atom, "sum")), key=self.height, reverse=True
        ):
            for result, reason in self.rewrites(atom, [*route, "closed"], before, averaged=True):
                rewritten = trees.mapped(moment, partial(swapped, replacements={atom: result}))
                yield Rewrite(
                    rewritten, f"`{shown(atom)} = {shown(result)}`" if reason == WORKED_OUT else reason
                )

    # Products of matrices

    def multiplied_out(self, node: Node) -> Node:
        with suppress(*SETBACKS):
            return written(self._terms(node))
        return node

    def _terms(self, node: Node) -> list[Product]:
        return Pencil(self.desk, self.has_matrices).terms(node)

    def has_matrices(self, node: Node) -> bool:
        return any(not self.desk.is_number(atom) for atom in atoms(node))

    def products_cited(self, node: Node, before: int) -> Rewrite | None:
        """The expression multiplied out, with each product that a fact shortens replaced."""
        present = set(atoms(node))
        if len(present) < 2 and not isinstance(node, Binary | tree.Transpose):
            return None
        for fact, needs in self._products:
            is_difference = len(trees.summands(fact.left)) > 1 and trees.mentions_call(fact.left, "loo")
            is_usable = is_difference and fact.place < before and needs <= present and self.holds(fact)
            if is_usable and (result := swapped(node, {fact.left: fact.right})) is not node:
                return Rewrite(result, fact.reason)
        usable = [
            (form, fact)
            for fact, needs in self._products
            if fact.place < before
            and needs <= present
            and len(trees.summands(fact.left)) == 1
            and self.holds(fact)
            for form in self._both_ways(fact)
        ]
        if not usable:
            return None
        reasons: dict[str, None] = {}

        def shortened(word: list[Node]) -> Node | None:
            for (old, new), fact in usable:
                for start in range(len(word) - len(old) + 1):
                    if word[start : start + len(old)] == old:
                        reasons[fact.reason] = None
                        word = [*word[:start], new, *word[start + len(old) :]]
                        return shortened(trees.factors(multiplied(word))) or multiplied(word)
            return None

        def of_term(term: Product) -> Node:
            powers = [(shortened(trees.factors(base)) or inside(base), k) for base, k in term.powers.items()]
            word = [*map(inside, term.word)]
            whole = multiplied(
                [trees.quotient(abs(term.number), powers), shortened(word) or multiplied(word)]
            )
            return trees.negated(whole) if term.number < 0 else whole

        def inside(part: Node) -> Node:
            found = (
                trees.parts(part)
                and not is_call(part, *MOMENTS, "inv")
                and not (is_call(part, "tr") and trees.mentions_call(part, "inv"))
                and not isinstance(part, Binary | tree.Transpose)
            )
            return trees.mapped(part, whole) if found else part

        def whole(part: Node) -> Node:
            return written(collected(t for term in self._terms(part) for t in self._terms(of_term(term))))

        with suppress(*SETBACKS):
            result = whole(node)
            return Rewrite(result, "; ".join(reasons)) if reasons else None
        return None

    def _both_ways(self, fact: Fact) -> Iterator[tuple[list[Node], Node]]:
        """The fact's product and its transpose."""
        yield trees.factors(fact.left), fact.right
        if isinstance(fact.left, Binary) and fact.left.operator == "*":
            flipped = [self.multiplied_out(trees.transposed(side)) for side in (fact.left, fact.right)]
            symmetric: dict[Node, Node] = {
                tree.Transpose(Name(name)): Name(name) for name in ("H", "M", "H_C", "M_C")
            }
            yield trees.factors(swapped(flipped[0], symmetric)), swapped(flipped[1], symmetric)
