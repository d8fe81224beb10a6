"""The author's own symbols: those that a document defines, and those that it leaves open."""

import re
from collections.abc import Callable
from dataclasses import replace

from symlm.errors import InputError
from symlm.latex.base import Scope, design_of
from symlm.latex.quantities import formula
from symlm.latex.setting import Clues, Definition
from symlm.latex.symbols import Symbols, is_known, is_weak, of_fit
from symlm.latex.written import Script, Symbol, Unreadable, symbols
from symlm.meaning.vocabulary import VOCABULARY
from symlm.syntax.parser import FUNCTIONS, parse_expression
from symlm.syntax.tree import Binary, Name, Node, OtherFit, Transpose

_FORMULA = re.compile(r"\((.+~.+)\)")
_SHAPES = ("", "p", "n", "q n", "q p", "n n", "p n", "p p", "n q")


class OwnSymbols(Symbols):
    def symbol(self, symbol: Symbol, scope: Scope) -> Node:
        if symbol in scope.arguments:
            return scope.arguments[symbol]
        if fit := self.of_other_fit(symbol, lambda plain: self.symbol(plain, scope)):
            return fit
        if name := self.setting.names.get(symbol) or self.setting.names.get(symbol.stem):
            script = Script("", (), "") if symbol in self.setting.names else symbol.script
            if name in self.declared_vectors and not script.indices and self.bare(symbol, scope) == "case":
                script = script._replace(indices=("i",))
            return self.entry(formula(name), script, scope)
        found = self.defined(symbol, (), scope) or self.built_in(symbol, scope)
        return found or self.unknown(symbol, scope)

    def of_other_fit(self, symbol: Symbol, read: Callable[[Symbol], Node | None]) -> Node | None:
        """A symbol that carries its own model, as `b_1^{(z \\sim x)}` does."""
        tag = next(filter(None, (_FORMULA.search(text) for text in (symbol.mark, symbol.below))), None)
        if not tag:
            return None
        try:
            typed = re.sub(r"\bX\b", "x" if "x" in self.data else "X", re.sub(r"\bY\b", "y", tag[1]))
            fit = parse_expression(f"lm({typed}).n")
            if not isinstance(fit, OtherFit):
                raise InputError(typed)
            outer, self.design = self.design, design_of(fit.formula)
        except InputError:
            raise Unreadable(f"{tag[1]} is no model") from None
        member = read(
            replace(symbol, mark=symbol.mark.replace(tag[0], ""), below=symbol.below.replace(tag[0], ""))
        )
        self.design = outer
        return member and of_fit(member, lambda name: replace(fit, member=Name(name)))

    def defined(self, symbol: Symbol, arguments: tuple[Node, ...], scope: Scope) -> Node | None:
        """The author's definition, written out."""
        script = symbol.script
        found = [
            definition
            for definition in self.setting.definitions(symbol.stem)
            if len(definition.symbol.script.indices) in (0, len(script.indices))
            and definition.symbol.script.deleted[:1].isalpha() == script.deleted[:1].isalpha()
            and (len(definition.parameters) == len(arguments) or not (arguments or is_known(symbol)))
        ]
        if not found or symbol.letter in {*self.data} - {"x"}:
            return None
        answer = self.reading.choose(
            f"{symbol.stem} {len(arguments)} {len(found)}", *map(str, range(len(found) + 1))
        )
        if int(answer) == len(found):
            if not is_known(symbol) and not is_weak(symbol):
                raise Unreadable(f"{symbol} has no meaning here")
            return None
        return self.written_out(found[int(answer)], symbol, arguments, scope)

    def written_out(
        self, definition: Definition, symbol: Symbol, arguments: tuple[Node, ...], scope: Scope
    ) -> Node:
        self.written_out_count += 1
        if scope.depth > 4 or self.written_out_count > 100:
            raise Unreadable(f"the definition of {symbol} goes round in a circle")
        self.reading.note(f"{symbol.stem} is as on line {definition.line}")
        if not definition.is_near:
            self.reading.doubts(f"{symbol.stem} may no longer be as on line {definition.line}")
        own, given = definition.symbol.script, symbol.script
        pairs = zip((*own.indices, *own.deleted), (*given.indices, *given.deleted), strict=False)
        values: dict[Node, Node] = {}
        for parameter, argument in zip(definition.parameters, arguments, strict=False):
            if parameter != argument:
                if parameter not in symbols(definition.body):
                    raise Unreadable(f"it is unclear how {symbol} depends on {parameter}")
                self.reading.doubts(f"{symbol} is used at other arguments than in its definition")
                values[parameter] = self.translated(argument, scope)
        outer, self.clues = self.clues, Clues([definition.body, *self.clues.parts[:1]])
        inner = Scope({a: self.index(b, scope) for a, b in pairs}, values, scope.in_sample, scope.depth + 1)
        body = self.translated(definition.body, inner)
        self.clues = outer
        return body if own.indices or own.deleted else self.entry(body, given, scope)

    def unknown(self, symbol: Symbol, scope: Scope) -> Node:
        """It may be any fixed quantity: enough to prove a claim, and never to refute one."""
        script, stem = symbol.script, symbol.stem
        if not self.setting.in_document:
            raise Unreadable(f"{symbol} has no meaning here")
        if (
            (len(symbol.letter) > 1 and not symbol.letter.islower())
            or "hat" in symbol.accents
            or script.deleted
        ):
            raise Unreadable(f"{symbol} is not defined")
        self.reading.doubts(f"{stem} is not defined")
        if guess := self.guessed(symbol, scope):
            return guess
        self.arbitrary.append(symbol)
        shapes: tuple[str, ...]
        if script.indices:
            shapes = ("n", "p") if len(script.indices) == 1 else ("n n", "p n")
        elif symbol.letter.isupper():
            shapes = _SHAPES[3:] if self.clues.is_matrix or symbol.bold else ()
        else:
            is_vector = symbol.bold or Transpose(symbol) in self.clues.parts
            shapes = _SHAPES[1:3] if is_vector else _SHAPES[: 3 if self.clues.is_matrix else 1]
        if not shapes or "bar" in symbol.accents or len(set(self.arbitrary)) > 3:
            raise Unreadable(f"{symbol} is not defined")
        name = re.sub(r"\W", "", f"{stem.letter}{stem.accents}{stem.below}{'star' * bool(stem.mark)}")
        name += "_" * (name in VOCABULARY or name in FUNCTIONS or bool(re.match(r"[xbS]|s[xy]", name)))
        self.reading.note(f"{stem} is any fixed quantity")
        return self.entry(self.declare(name, self.reading.choose(f"shape of {name}", *shapes)), script, scope)

    def guessed(self, symbol: Symbol, scope: Scope) -> Node | None:
        """Meanings that authors tend to give in words alone."""
        plain, script = replace(symbol, accents=""), symbol.script
        if symbol == Symbol("p", "tilde"):
            self.reading.note(f"{symbol} counts the intercept")
            return Name("p")
        if symbol.accents == "tilde" and plain.stem in (Symbol("x"), Symbol("y"), Symbol("Y")):
            if symbol.letter == "x" and "x" not in self.data:
                return None
            self.reading.note(f"{symbol.stem} is {symbol.letter} centred")
            mean, value = Name(symbol.letter.lower() + "bar"), self.symbol(plain, scope)
            return Binary("-", value, Binary("*", mean, Name("one")) if isinstance(value, Name) else mean)
        if (
            symbol.letter == "z"
            and len(script.indices) == 1
            and symbol in self.clues.transposed | self.clues.bold
        ):
            self.reading.note(f"{symbol} is a row of X")
            return self.entry(Name("X"), script, scope)
        return None
