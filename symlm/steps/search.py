"""Finds a short way to bring two equal expressions together.

The highest name on either side is rewritten in lower ones, until algebra alone joins the sides. A route
says which kinds of rewrite it prefers. Moves that prove needless are then dropped.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from symlm.budget import spend
from symlm.steps import trees
from symlm.steps.desk import SETBACKS
from symlm.steps.facts import Fact
from symlm.steps.moves import WORKED_OUT, Kind, Moves, atoms, is_milestone
from symlm.steps.ranks import RANKS, rank
from symlm.steps.rules import Rewrite
from symlm.syntax.tree import Binary, Node

_MOST_MOVES = 30
_LARGEST = 130  # symbols on one line
_SHORT = 16  # lines; no better route is sought

Route = tuple[Kind, ...]
_ALWAYS: Route = ("assumption", "lemma", "random", "rule", "name")
_BY_CLOSED_FORMS: Route = (*_ALWAYS, "closed", "fact", "centre", "definition", "split", "open")
_BY_SUMS: Route = (*_ALWAYS, "fact", "centre", "definition", "split", "closed", "open")
_BY_RESIDUALS: Route = (*_ALWAYS, "residual", "definition", "split")
_BY_MATRICES: Route = (*_ALWAYS, "product", "matrix", "fact", "definition", "split", "closed")
_BY_FACTS: Route = (*_ALWAYS, "product", "fact", "definition", "matrix", "split", "open")
_BY_LEAPS: Route = (*_ALWAYS, "closed", "fact", "leap", "definition")


class Move(NamedTuple):
    """`part` became `result`, which turned the two sides into `sides`."""

    part: Node
    result: Node
    reason: str
    sides: tuple[Node, Node]


Path = tuple[Move, ...]


def _lines(path: Path) -> int:
    return sum(3 if move.reason == WORKED_OUT and is_milestone(move.part) else 1 for move in path)


class Search:
    """`barred` holds the parts that are being worked out, which may not be cited as known."""

    def __init__(self, moves: Moves, left: Node, right: Node, barred: frozenset[Node]) -> None:
        self.moves, self.start, self.barred = moves, (left, right), barred
        self.present = {atom for side in self.start for atom in atoms(side)}
        self.before = min(map(self._place_of_claim, moves.facts))

    def _place_of_claim(self, fact: Fact) -> int:
        """The fact's place if the claim only rearranges it."""
        with suppress(*SETBACKS):
            if fact.place >= 0 and self.present == self.moves.atoms_of(fact):
                gap = Binary("-", fact.left, fact.right)
                if any(self.moves.sketch.agree(gap, Binary("-", *s)) for s in (self.start, self.start[::-1])):
                    return fact.place
        return len(self.moves.facts)

    def path(self) -> Path | None:
        if self.moves.sketch.agree(*self.start):
            return ()
        found: list[Path] = []
        for route in self._routes():
            if route is _BY_LEAPS and (found or self.before < len(self.moves.facts)):
                break
            with suppress(*SETBACKS):
                found += filter(None, [self._follow(route)])
            if found and _lines(found[-1]) <= _SHORT:
                break
        return min(found, key=_lines, default=None)

    def _routes(self) -> Iterator[Route]:
        desk, names = self.moves.desk, set(map(trees.shown, self.present))
        if "eps" in names and names & {"SSE", "SSE_C"}:
            yield ("errors", *_BY_FACTS)
        if names >= {"SST", "SSR", "SSE"}:
            yield _BY_RESIDUALS
        if desk.is_general or any(map(self.moves.has_matrices, self.start)):
            yield from (_BY_FACTS, _BY_MATRICES)
        if not desk.is_general:
            yield from (_BY_CLOSED_FORMS, _BY_SUMS)
        if names & {"SSR", "yhat[i]", "e[i]"}:
            yield _BY_RESIDUALS
        yield _BY_LEAPS

    def _follow(self, route: Route) -> Path | None:
        sides, path = self.start, list[Move]()
        undone: set[tuple[Node, Node]] = set()  # rewrites that would only undo an earlier one
        while len(path) < _MOST_MOVES and max(map(trees.size, sides)) <= _LARGEST:
            spend()
            rewrites = ((p, r) for p, r in self._rewrites(sides, route) if (p, r.result) not in undone)
            if not (chosen := next(rewrites, None)):
                break
            part, (result, reason) = chosen
            undone |= set() if rank(result) == RANKS["S"] and not trees.parts(result) else {(result, part)}
            sides = _rewritten(sides, part, result)
            if path[1:] and any(move.part == part and move.sides == sides for move in path):
                break  # it is going round in a circle
            path.append(Move(part, result, reason, sides))
            if self.moves.sketch.agree(*sides):
                return self._without_detours(tuple(path))
        return None

    def _rewrites(self, sides: tuple[Node, Node], route: Route) -> Iterator[tuple[Node, Rewrite]]:
        """The most wanted first."""
        moves = self.moves
        left, right = (dict.fromkeys(atoms(side)) for side in sides)

        def urgency(atom: Node) -> tuple[float, bool]:
            is_early = "residual" in route and trees.is_call(atom, "sum") and moves.height(atom) < RANKS["r"]
            return RANKS["SST"] - 0.5 if is_early else moves.height(
                atom
            ), atom not in left or atom not in right

        for atom in left | right:
            for found in moves.rewrites(atom, ["name"], self.before) if trees.is_call(atom, "sum") else ():
                if not self._begs_the_question(atom, found) and (atom not in left or atom not in right):
                    yield atom, found
        for side in sides if "product" in route else ():
            if cited := moves.products_cited(side, self.before):
                yield side, cited
        for atom in sorted(left | right, key=urgency, reverse=True):
            for found in moves.rewrites(atom, route, self.before):
                if not self._begs_the_question(atom, found):
                    yield atom, found

    def _begs_the_question(self, part: Node, found: Rewrite) -> bool:
        if found.reason == WORKED_OUT and not trees.is_call(part, "se"):
            return part in self.barred and (is_milestone(part) or {part, found.result} == set(self.start))
        return found.reason.startswith("deviations") and {part, found.result} == set(self.start)

    def _without_detours(self, path: Path) -> Path:
        for skipped in reversed(range(len(path) - 1)):
            if skipped >= len(path):
                continue
            shorter, sides = list(path[:skipped]), path[skipped - 1].sides if skipped else self.start
            for move in path[skipped + 1 :]:
                after = _rewritten(sides, move.part, move.result)
                if after[0] is not sides[0] or after[1] is not sides[1]:
                    shorter.append(move._replace(sides=(sides := after)))
            if self.moves.sketch.agree(*sides):
                path = tuple(shorter)
        return path


def _rewritten(sides: tuple[Node, Node], part: Node, result: Node) -> tuple[Node, Node]:
    left, right = (trees.swapped(side, {part: result}) for side in sides)
    return left, right
