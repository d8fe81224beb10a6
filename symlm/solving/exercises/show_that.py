"""Questions that ask for a derivation from the catalogue."""

from collections.abc import Iterator
from random import Random

from symlm.deriving.catalogue.library import load, paths
from symlm.deriving.catalogue.model import Derivation
from symlm.deriving.handout import setting
from symlm.documents.model import Block, Code, Display, Paragraph, Step, Steps, prose
from symlm.syntax import tree

_SHORTEST, _LONGEST = 3, 11  # lines


def shuffled(rng: Random) -> Iterator[Derivation]:
    """Those of a length that suits an exercise."""
    names = sorted(paths())
    rng.shuffle(names)
    return (found for found in map(load, names) if _SHORTEST <= len(list(found.lines)) <= _LONGEST)


def question(derivation: Derivation) -> list[Block]:
    claims = [Display(entry.claim) for entry in derivation.statements if isinstance(entry.claim, tree.Node)]
    titles = "; ".join(load(name).title for name in derivation.cites)
    allowed = [Paragraph(["You may use these results without proof: ", prose(titles), "."])] * bool(titles)
    return [Paragraph([*setting(derivation.statements[0].context), " Show that"]), *claims, *allowed]


def solution(derivation: Derivation) -> list[Block]:
    blocks: list[Block] = []
    for label, remark, lines in derivation.passages:
        blocks += [Paragraph(prose(remark))] * bool(remark)
        steps = [Step(line.claim, line.explained(Code)) for line in lines]
        blocks.append(Steps([*steps[:-1], steps[-1]._replace(label=label)]))
    return blocks + [Paragraph(prose(text)) for text in derivation.meaning]
