"""Numbers to stand beside a derivation's symbols."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import cycle, islice
from typing import Any

from symlm.budget import briefly
from symlm.deriving.example import Example, Unknown, rounded
from symlm.documents.model import Block, Code, Paragraph, Prose, Step, Steps
from symlm.errors import InputError
from symlm.meaning.terms import Index
from symlm.steps import trees
from symlm.syntax import tree
from symlm.syntax.script import Context
from symlm.syntax.tree import Binary, Name, Node
from symlm.witness.numbers import Undefined, Unsure

MOST_ROWS = 200  # exact n x n matrices are slow beyond this
_PATIENCE = 1.0  # seconds for one line
_NO_VALUE = (Unknown, Unsure, Undefined, InputError)


class Illustration:
    def __init__(
        self, context: Context, claims: Iterable[Node], data: Any, formula: str | None, values: dict[str, Any]
    ) -> None:
        self.example = example = Example(context, data, formula, values, MOST_ROWS)
        self.source: Prose = Code(data) if isinstance(data, str) else "the data"
        self.chosen: dict[str, Any] = {}
        sides = [side for claim in claims if isinstance(claim, tree.Chain) for side in claim.sides]
        has_model_c = any(re.search(r"_C\b|\b(PRE|F_partial|Cp)\b", trees.shown(side)) for side in sides)
        if has_model_c and example.is_general and not context.compact and example.sizes["p"] > 1:
            self._choose("p_C", values.get("p_C", example.sizes["p"] - 1))
        for side in [
            *sides,
            *(
                s
                for item in context.declarations
                if isinstance(item, tree.Assume)
                for s in item.condition.sides
            ),
        ]:
            with suppress(*_NO_VALUE):
                self._choose_for(side)
        self.chosen |= values
        self.applies = example.meets_hypotheses()

    def _choose(self, name: str, value: Any) -> None:
        self.chosen[name] = value
        self.example.given({name: value})

    def _choose_for(self, side: Node) -> None:
        """Simple values for what the data leave open. Estimates stand in for the parameters."""
        example = self.example
        term = example.term(side)
        for index in term.free:
            if isinstance(index, Index) and index.name in "ij" and index.name not in example.places:
                self._choose(index.name, 2 if index.name == "j" and index.size == "n" else 1)
        for variable in example.missing(term):
            name, (rows, columns) = variable.args[0], map(example.evaluator.sample.length, variable.shape)
            if name in ("beta", "sigma"):
                estimate = example.value(Name("b" if name == "beta" else "s"))
                texts = [trees.shown(rounded(value)) for value in getattr(estimate, "flat", [estimate])]
                self._choose(name, [f"{float(text):.2g}" for text in texts])
            elif variable.is_number:
                self._choose(
                    name,
                    "0.05"
                    if name == "alpha"
                    else 1 + sum(not isinstance(v, list) for v in self.chosen.values()),
                )
            elif columns == 1:
                self._choose(name, [*islice(cycle([1, 2, 3]), rows)])

    def introduction(self) -> list[Block]:
        example = self.example
        roles: list[Prose] = [
            [Name(role), " is ", Code(column), ", "] for role, column in example.roles.items()
        ]
        if example.is_general:
            roles.append(["the predictors are ", Code(", ".join(example.predictors) or "none"), ", "])
        first = f" (the first {len(example.rows)} of {example.cases})" * (example.cases > len(example.rows))
        text: list[Prose] = [
            "The numbers in square brackets come from ",
            self.source,
            ", where ",
            roles,
            "and ",
        ]
        text += [trees.equation(trees.N, tree.Number(str(len(example.rows)))), first, "."]
        for place, (name, value) in enumerate(self.chosen.items()):
            listed = value if isinstance(value, list) else [value]
            words = ", ".join(
                str(v) if not isinstance(v, str) or "e+" not in v else f"{float(v):g}" for v in listed[:6]
            ) + ", …" * (len(listed) > 6)
            text += [
                ", " if place else " For illustration, ",
                Name(name),
                " = ",
                words if len(listed) == 1 else f"({words})",
            ]
        if not self.applies:
            return [
                Paragraph(
                    ["There is no numeric example, because ", self.source, " does not meet the assumptions."]
                )
            ]
        return [Paragraph([text, "." * bool(self.chosen)])]

    def _with_numbers(self, node: Node) -> Node:
        """Each name and sum as its value, with the arithmetic left to see."""
        example = self.example
        if isinstance(node, tree.Number):
            return node
        is_arithmetic = isinstance(node, Binary | tree.Negative) or trees.is_call(node, "sqrt", "log", "abs")
        if is_arithmetic and all(example.term(part).is_number for part in trees.parts(node)):
            return trees.mapped(node, self._with_numbers)
        return example.number(node)

    def beside(self, claim: tree.Claim, is_continued: bool) -> Prose:
        """The right side in numbers; the left too, if it is new and not a mere name."""
        if self.applies and isinstance(claim, tree.Chain):
            with briefly(_PATIENCE), suppress(*_NO_VALUE):
                side = claim.sides[-1] if claim.sides[-1] != trees.ZERO or is_continued else claim.sides[0]
                numbers = self._with_numbers(side)
                return [" [", numbers if trees.size(numbers) < 30 else self.example.number(side), "]"]
        return ""

    def worked(self, claims: Iterable[tree.Claim]) -> list[Block]:
        """Each side of the statements: symbols, numbers, value."""
        lines = []
        for side in dict.fromkeys(
            side for c in claims if self.applies and isinstance(c, tree.Chain) for side in c.sides
        ):
            with briefly(_PATIENCE), suppress(*_NO_VALUE):
                forms = tuple(dict.fromkeys([side, self._with_numbers(side), self.example.number(side)]))
                if len(forms) > 1:
                    lines.append(Step(tree.Chain(forms, ("=",) * (len(forms) - 1))))
        return [Steps(lines)] * bool(lines)
