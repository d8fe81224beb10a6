"""The chain of steps for an equation, after those of the results that it needs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from symlm.steps import trees
from symlm.steps.definitions import combination, through_the_means
from symlm.steps.desk import SETBACKS, Desk
from symlm.steps.moves import MOMENTS, WORKED_OUT, Moves, atoms, is_milestone
from symlm.steps.pencil import tidied
from symlm.steps.ranks import RANKS, rank
from symlm.steps.search import Move, Search
from symlm.steps.step import Step
from symlm.steps.trees import ZERO, added, call, equation, is_call, multiplied, parsed, shown
from symlm.syntax import tree
from symlm.syntax.tree import Binary, Call, Name, Node

_DEEPEST = 2  # results that are needed at a greater remove are only cited
_MOST_LINES = 16  # so are those that are needed after this many lines
_DEFINITIONS = re.compile(r"the definitions? of (`[^;]*`)")
_CANCELS = "each inverse cancels its matrix"
_ALGEBRA = ("simplify", "rearrange", "multiply out", "collect terms", "factorise", _CANCELS)
_BACKWARDS = {
    "multiply out": "factorise",
    "simplify": "rearrange",
    "multiply out, and sum term by term": "gather the terms into one sum",
    "take constants out of the sum": "take constants into the sum",
}
_ABOVE = "shown above"


class Link(NamedTuple):
    before: Node
    after: Node
    reason: str


class Equations:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.moves = desk, Moves(desk)
        self.steps: list[Step] = []
        self._remark = ""
        self._shown: set[Node] = set()

    def add(self, claim: tree.Claim, reason: str) -> None:
        self.steps.append(Step(claim, reason, self.desk.context, self._remark))
        self._remark = ""

    def say(self, remark: str) -> None:
        """Prose to come before the next step."""
        self._remark = remark

    def show(self, left: Node, right: Node, barred: frozenset[Node] = frozenset(), depth: int = 0) -> None:
        """Adds steps from the left side to the right."""
        if not self._chain(left, right, barred | {left, right}, depth):
            self._by_closed_forms(left, right)
        self._shown.add(left)

    def _chain(self, left: Node, right: Node, barred: frozenset[Node], depth: int) -> bool:
        if self._is_basic(left, right):
            return True
        if is_call(left, "P"):
            self.add(equation(left, right), _method(left, self.desk))
            return True
        path = Search(self.moves, left, right, barred).path()
        if path is None:
            return False
        path = tuple(self._explained(move, barred, depth) for move in path)
        forward, backward = (self._links(side, path) for side in (left, right))
        near, far = (
            links[-1].after if links else side for links, side in ((forward, left), (backward, right))
        )
        middle = self._by_algebra(near, far) if near != far or not path else []
        if forward and trees.factors(near) == trees.factors(far):  # they differ only in unseen brackets
            forward[-1], middle = forward[-1]._replace(after=far), []
        links = [
            *forward,
            *middle,
            *(Link(b, a, _BACKWARDS.get(why, why)) for a, b, why in reversed(backward)),
        ]
        for before, after, reason in self._tidied(list(self._without_loops(links))):
            self.add(equation(before, after), reason)
        return True

    def _without_loops(self, links: list[Link]) -> Iterator[Link]:
        """A rewrite is made on both sides at once, so one of them may undo it at the meeting point."""
        start = 0
        while start < len(links):
            before = links[start].before
            ends = (
                end
                for end in range(len(links) - 1, start, -1)
                if self.moves.sketch.agree(before, links[end].after)
            )
            end = next(ends, start)
            if end == start or all(link.reason in _ALGEBRA for link in links[start : end + 1]):
                yield links[start]
                end = start
            elif before != links[end].after:
                yield from self._by_algebra(before, links[end].after)
            start = end + 1

    def _explained(self, move: Move, barred: frozenset[Node], depth: int) -> Move:
        if move.reason != WORKED_OUT:
            return move
        part, result = move.part, move.result
        if isinstance(part, Call) and part.function == "se":
            part = call("Var", *part.arguments)
            result = self.moves.closed.of(part) or part
        is_wanted = is_milestone(part) and part not in self._shown and part not in barred and part != result
        if (
            is_wanted
            and depth < _DEEPEST
            and len(self.steps) < _MOST_LINES
            and self._chain(part, result, barred | {part}, depth + 1)
        ):
            self._shown.add(part)
        if part != move.part:
            return move._replace(
                reason=f"the root of `{shown(equation(part, result))}`, with `s` for `sigma`"
            )
        return move._replace(reason=_ABOVE if part in self._shown else _method(part, self.desk))

    def _links(self, side: Node, path: tuple[Move, ...]) -> list[Link]:
        """One side's changes. Like changes to different parts share a line."""
        links: list[Link] = []
        for move in path:
            after = trees.swapped(side, {move.part: move.result})
            if after is side:
                continue
            if (
                links
                and move.part in set(atoms(links[-1].before))
                and (both := _joined(links[-1].reason, move.reason))
            ):
                links[-1] = Link(links[-1].before, after, both)
            else:
                opened = self.moves.multiplied_out(side) if move.part == side not in atoms(side) else side
                if trees.size(opened) != trees.size(side) and "leave-one-out" not in move.reason:
                    links.append(Link(side, opened, "multiply out"))
                elif links and (simpler := self._simplified(side)):
                    links.append(Link(side, simpler, "simplify"))
                    after = trees.swapped(simpler, {move.part: move.result})
                links.append(Link(links[-1].after if links else side, after, move.reason))
            side = after
        return [link for link in links if link.before != link.after]

    def _simplified(self, side: Node) -> Node | None:
        """Only where that pays for the extra line."""
        if trees.size(side) > 14 and not self.moves.has_matrices(side):
            with suppress(*SETBACKS):
                writer = self.moves.closed.writer
                simpler = writer.written(writer.arithmetic(side), 1)
                return simpler if trees.size(simpler) < 0.6 * trees.size(side) else None
        return None

    def _tidied(self, links: list[Link]) -> list[Link]:
        """Naming a sum can leave `ybar n ybar` in a line between the ends."""
        for place, link in enumerate(links[:-1]):
            if trees.mentions_call(link.before, "sum") and not self.moves.has_matrices(link.after):
                with suppress(*SETBACKS):
                    tidy = tidied(link.after, self.desk)
                    if (
                        _DEFINITIONS.fullmatch(link.reason)
                        and "bar`" in link.reason
                        and len(trees.summands(tidy)) > 1
                    ):
                        links[place] = link._replace(after=tidy)
                        links[place + 1] = links[place + 1]._replace(before=tidy)
        return [link for link in links if link.before != link.after] or links

    def _by_algebra(self, near: Node, far: Node) -> list[Link]:
        """In two steps, where both ends are long and meet in something else."""
        if not self.moves.sketch.agree(near, far):
            return [Link(near, far, _method(near, self.desk))]
        middle, first = near, "simplify"
        with suppress(*SETBACKS):
            if self.moves.has_matrices(near):
                longer = max(near, far, key=trees.size)
                middle, first = self.moves.multiplied_out(longer), "multiply out"
                last = _CANCELS if _meets_its_inverse(middle) else "collect terms"
                if trees.size(middle) in (trees.size(near), trees.size(far)):
                    return [Link(near, far, last if "inverse" in last else "matrix algebra")]
                reasons = (first, last) if longer is near else (last, "factorise")
                return [Link(near, middle, reasons[0]), Link(middle, far, reasons[1])]
            middle = (trees.size(far) > 14 and self._simplified(near)) or near
        if trees.size(middle) + 3 < min(trees.size(near), trees.size(far)):
            return [Link(near, middle, first), Link(middle, far, "rearrange")]
        return [Link(near, far, "simplify" if trees.size(far) < trees.size(near) else "rearrange")]

    def _by_closed_forms(self, left: Node, right: Node) -> None:
        """Where no chain of rules was found: each side worked out by itself."""
        place = Search(self.moves, left, right, frozenset()).before
        for fact in self.moves.facts:
            if fact.place == place:
                return self.add(equation(left, right), fact.reason)
        first, second = sorted((left, right), key=lambda side: not trees.mentions(side, Name("X")))
        first, second = (second, first) if rank(second) > max(rank(first), RANKS["cor"]) else (first, second)
        form = self.moves.closed.of(first) if rank(second) > RANKS["cor"] else None
        if not form or trees.size(form) > 60 or self.moves.sketch.agree(form, second):
            return self.add(equation(left, right), _method(first, self.desk))
        self.add(equation(left, form), _method(left, self.desk))
        return self.add(equation(form, right), _method(right, self.desk))

    # Equations that come straight from least squares

    def _is_basic(self, left: Node, right: Node) -> bool:
        desk = self.desk
        if is_call(left, "argmin") and isinstance(left, Call) and left not in self._shown:
            objective, *unknowns = left.arguments
            for unknown in unknowns:
                if slope := self.moves.closed.of(call("diff", objective, unknown)):
                    self.show(call("diff", objective, unknown), slope, depth=1)
            self._shown.add(left)
            solution = self.moves.closed.of(left) or right
            solution = right if self.moves.sketch.agree(solution, right) else solution
            self.add(equation(left, solution), _method(left, desk))
            if solution != right:
                self.show(solution, right)
            return True
        if (
            is_call(left, "sum")
            and right == ZERO
            and trees.mentions(left, Name("e"))
            and desk.are_equal(parsed("X'e"), ZERO)
        ):
            self.show(parsed("X'e"), ZERO)
            self.add(
                equation(left, right), "`e` is orthogonal to each column of `X`, and so to their combinations"
            )
            return True
        if (
            isinstance(left, tree.Subscript)
            and left.base in (Name("h"), Name("H"))
            and 0 < len(desk.columns) < 3
        ):
            return self._hat_entry(left, right)
        if (
            left in desk.coefficients()
            and not desk.is_general
            and left not in self._shown
            and len(desk.columns) < 4
        ):
            self._normal_equations()
            for place, step in enumerate(self.steps):
                if isinstance(step.statement, tree.Chain) and step.statement.sides == (left, right):
                    del self.steps[place + 1 :]
                    return True
            self._shown.update(desk.coefficients())
            solution = self.moves.closed.of(left) or right
            if self.moves.sketch.agree(solution, right) or (
                left == Name("b0") and trees.mentions(right, Name("b1"))
            ):
                solution = right
            self.add(equation(left, solution), "solve these equations")
            if solution != right:
                self.show(solution, right)
            return True
        return False

    def _hat_entry(self, left: tree.Subscript, right: Node) -> bool:
        desk, closed, cases = self.desk, self.moves.closed, [*filter(None, left.indices * 2)][:2]
        gram, solution = closed.of(parsed("X'X")), closed.of(left)
        if not gram or not solution or not desk.is_built_in(left) or rank(right) > RANKS["r"]:
            return False
        rows = [
            tree.Listed((*[trees.ONE] * desk.intercept, *(desk.entry(u, i) for u in desk.columns)))
            for i in cases
        ]
        named = multiplied(
            [tree.Transpose(trees.at(Name("X"), cases[0])), parsed("inv(X'X)"), trees.at(Name("X"), cases[1])]
        )
        spelled = multiplied([tree.Transpose(rows[0]), call("inv", gram), rows[1]])
        solution = right if self.moves.sketch.agree(solution, right) else solution
        self.add(equation(left, named), "the definition of `H`")
        self.add(equation(named, spelled), "write out the rows of `X`, and `X'X`")
        self.add(equation(spelled, solution), "invert, multiply out and centre the sums")
        if solution != right:
            self.show(solution, right)
        return True

    def _normal_equations(self) -> None:
        desk = self.desk
        residual = added(
            [desk.entry(desk.response), *map(trees.negated, trees.summands(combination(desk, "b", trees.I)))]
        )
        for column in [Name("one")] * desk.intercept + desk.columns:
            weighted = trees.total(
                Binary("*", desk.entry(column), residual) if column != Name("one") else residual
            )
            self.add(equation(weighted, ZERO), "a normal equation: one row of `X'(y - X b) = 0`")
        if desk.intercept and desk.columns:
            slopes = desk.coefficients()[1:]
            self.add(equation(Name("b0"), through_the_means(desk)), "divide the first by `n`")
            for u in desk.columns:
                pairs = [sorted((u, v), key=desk.columns.index) for v in desk.columns]
                fitted = added(
                    multiplied([b, desk.products(*pair)]) for b, pair in zip(slopes, pairs, strict=True)
                )
                self.add(
                    equation(fitted, desk.products(u, desk.response)), "put in `b0`, which centres the sums"
                )


def _meets_its_inverse(node: Node) -> bool:
    text = shown(node).replace(" ", "")
    matrices = {shown(trees.parts(atom)[0]).replace(" ", "") for atom in atoms(node) if is_call(atom, "inv")}
    return any(f"inv({A}){A}" in text or f"{A}inv({A})" in text for A in matrices)


def _joined(first: str, second: str) -> str:
    if first == second:
        return first
    a, b = _DEFINITIONS.fullmatch(first), _DEFINITIONS.fullmatch(second)
    if not a or not b or b[1] in a[1]:
        return first if a and b else ""
    return f"the definitions of {a[1].replace('` and `', '`, `')} and {b[1]}"


def _method(part: Node, desk: Desk) -> str:
    """How a part's closed form comes about, for a step that has no working."""
    if is_call(part, "argmin", "argmax"):
        return "set the derivatives to zero, and solve"
    if is_call(part, "P"):
        return "the event puts bounds on a ratio of known distribution, and the bounds are its quantiles"
    if is_call(part, "limit"):
        return "take the limit, by l'Hôpital's rule where top and bottom both vanish"
    if is_call(part, "diff"):
        return "differentiate term by term"
    if trees.mentions_call(part, *MOMENTS):
        return "put in `y = X beta + eps`, and average over the errors"
    if trees.mentions_call(part, "loo"):
        return "take the case out of each sum, by the Sherman-Morrison formula"
    if any(isinstance(inner, tree.OtherFit) for inner in tree.walk(part)):
        return "solve that regression's normal equations"
    if rank(part) in (RANKS["b0"], RANKS["b1"]) and isinstance(part, Name):
        return "the solution of the normal equations"
    if not desk.is_general and (trees.mentions(part, Name("X")) or rank(part) in (RANKS["h"], RANKS["H"])):
        return "write out `X` column by column, and do the matrix arithmetic"
    return "write every name out from its definition, and cancel"
