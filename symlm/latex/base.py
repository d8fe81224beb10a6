"""What every part of the translation from written maths shares."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from symlm.latex.conventions import Reading
from symlm.latex.setting import Clues, Setting
from symlm.latex.written import Script, Symbol
from symlm.syntax import tree
from symlm.syntax.formula import DOT, expand
from symlm.syntax.tree import Call, Name, Node, Number, Subscript


class Scope(NamedTuple):
    indices: Mapping[str, Node] = {}  # what each written index has become
    arguments: Mapping[Node, Node] = {}  # of the function being written out
    in_sample: bool = False  # inside a sample statistic, where a bare X is the predictor
    depth: int = 0


class Design(NamedTuple):
    intercept: bool
    predictors: tuple[str, ...]
    is_general: bool
    slopes: int

    @property
    def has_one_slope(self) -> bool:
        return self.slopes == 1 and not self.is_general

    def has_coefficient(self, place: int) -> bool:
        return self.intercept if place == 0 else self.is_general or place <= self.slopes


@cache
def design_of(model: tree.Formula) -> Design:
    terms = expand(model)
    names = [n.name for n in tree.walk(model.predictors) if isinstance(n, Name) and n != DOT]
    is_general = terms.terms == ((DOT,),)
    return Design(terms.intercept, tuple(dict.fromkeys(names)), is_general, len(terms.terms))


class Base:
    """Each subclass adds one layer: the data, the model's symbols, the author's own, functions, the rest."""

    estimates_vary = False  # set by a derivative with respect to one

    def __init__(self, setting: Setting, clues: Clues, reading: Reading) -> None:
        assert setting.context.model
        self.setting, self.clues, self.reading = setting, clues, reading
        self.design = design_of(setting.context.model)
        self.declared: dict[str, tree.Declare] = {}
        self.arbitrary: list[Symbol] = []
        self.written_out_count = 0

    def translated(self, node: Node, scope: Scope) -> Node:
        raise NotImplementedError

    def symbol(self, symbol: Symbol, scope: Scope) -> Node:
        raise NotImplementedError

    def index(self, written: str, scope: Scope) -> Node:
        if written.isdigit():
            self.reading.doubts("it has a numbered entry")
            return Number(written)
        if written == "t":
            self.reading.doubts("it may be about a time series")
        return scope.indices.get(written) or Name("m" if written == "n" else written)

    def entry(self, whole: Node, script: Script, scope: Scope) -> Node:
        if script.deleted:
            whole = Call("loo", (whole, self.index(script.deleted, scope)))
        indices = tuple(None if index == "·" else self.index(index, scope) for index in script.indices)
        return Subscript(whole, indices) if indices else whole

    def declare(self, name: str, sizes: str = "") -> Node:
        if name not in self.setting.context.names:
            self.declared[name] = tree.Declare(name, tuple(map(Name, sizes.split())))
        return Name(name)
