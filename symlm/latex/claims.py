"""Claims in LaTeX, among statements of the plain language."""

import re
from collections.abc import Iterator
from dataclasses import replace

from symlm.documents.books import Book, book_named
from symlm.errors import InputError
from symlm.latex.macros import Macro, definitions
from symlm.latex.notations import names_of
from symlm.latex.parser import parse
from symlm.latex.readings import Survey, Version, surveyed, versions
from symlm.latex.setting import Clues, Setting
from symlm.latex.statements import Statement, statements
from symlm.latex.tokens import Token, tokenize
from symlm.latex.written import Symbol, Unreadable
from symlm.meaning.posing import GENERAL, SIMPLE
from symlm.syntax import tree
from symlm.syntax.parser import parse_formula
from symlm.syntax.printer import show
from symlm.syntax.script import Context, Entry, read_script
from symlm.syntax.tokens import MAX_LINE

ORIGIN = parse_formula("y ~ 0 + x")
CLAIMED = {"=", ":=", "<=", ">=", "<", ">", "!="}
DISTINCT = re.compile(r"\b([ijk])\s*(?:\\neq?|\\not\s*=|≠|!=)\s*([ijk])\b")

_STATEMENT = re.compile(
    r"""\#(?!\d).*
      | [ \t]*(?P<assume>assume\s+)?(?P<text>
            \$\$(?s:.*?)\$\$ | \\\[(?s:.*?)\\\]
          | \\begin\{(?P<name>(?:align|eq|gather|split|multline)[a-z]*\*?)\}(?s:.*?)\\end\{(?P=name)\}
          | (?:\\\\[ \t]*\r?\n | \\. | \#\d | [^;\#\n\\])+ )""",
    re.VERBOSE,
)
_DELIMITERS = re.compile(r"(?<!\\)(\$\$?|\\[][()])")
_CONDITIONAL = re.compile(r"\b(if|when|provided|under)\b")
_LATEX = re.compile(r"[\\$]|[_^]\{")


def read_with_latex(
    text: str, context: Context, notation: str | None = None, expressions: bool = False
) -> Iterator[Entry]:
    """As `read_script`. Each piece of LaTeX leaves a marker in the script, which finds its context.

    With `expressions`, LaTeX that is compared with nothing is read as equal to itself.
    """
    book = book_named(notation) if notation else None
    text = re.sub(r"\r\n?", "\n", text)
    macros: dict[str, Macro] = {}
    for name, macro, start, end in reversed(definitions(text)):
        macros.setdefault(name, macro)
        text = text[:start] + "\n" * text.count("\n", start, end) + text[end:]
    pieces: dict[str, str] = {}
    faults: dict[str, InputError] = {}

    def marked(found: re.Match[str]) -> str:
        latex = found["text"] or ""
        if not _LATEX.search(latex):
            return found[0]
        marker = f"latex = {len(pieces)}"
        pieces[marker] = latex.strip()
        if found["assume"]:
            try:
                return "assume " + hypothesis(latex, macros)
            except InputError as error:
                faults[marker] = error
        return marker + "\n" * latex.count("\n")

    fault = None
    for entry in read_script(_STATEMENT.sub(marked, text), context):
        fault = faults.get(entry.text) or fault
        if entry.text not in pieces:
            yield replace(entry, claim=fault) if fault else entry
        elif fault or entry.context.fault:
            yield replace(entry, text=pieces[entry.text], claim=fault or entry.claim)
        else:
            yield from _entries(replace(entry, text=pieces[entry.text]), macros, book, expressions)


def hypothesis(latex: str, macros: dict[str, Macro]) -> str:
    """In the plain language."""
    try:
        return _hypothesis(latex, macros)
    except Unreadable as obstacle:
        raise _error(latex.strip(), str(obstacle)) from None


def _hypothesis(latex: str, macros: dict[str, Macro]) -> str:
    if distinct := DISTINCT.search(latex):
        return f"{distinct[1]} != {distinct[2]}"
    found, survey = _statements(latex, macros), Survey()
    if len(found) != 1 or not found[0].relations or {r.text for r in found[0].relations} - CLAIMED:
        raise Unreadable("a hypothesis is one equation or inequality")
    sides = [parse(side) for side in found[0].sides]
    setting = Setting(Context(SIMPLE))
    for version in versions(sides, [r.text for r in found[0].relations], setting, survey):
        return show(version.claim)
    raise Unreadable(survey.obstacles[0])


def _statements(latex: str, macros: dict[str, Macro]) -> list[Statement]:
    if len(latex) > MAX_LINE:
        raise Unreadable(f"it has more than {MAX_LINE:,} characters")
    return statements(tokenize(_DELIMITERS.sub(r" \\quad ", latex), macros))


def _error(latex: str, obstacle: str) -> InputError:
    hint = "To make a symbol stand for any number, declare it first: any a" * obstacle.endswith(
        "no meaning here"
    )
    shown = latex if len(latex) < 200 else latex[:200] + "…"
    return InputError(f"Cannot read {shown}: {obstacle}.", hint=hint)


def _entries(entry: Entry, macros: dict[str, Macro], book: Book | None, expressions: bool) -> Iterator[Entry]:
    try:
        found = _statements(entry.text, macros)
        if expressions and len(found) == 1 and not found[0].relations:
            found = [replace(found[0], sides=found[0].sides * 2, relations=[Token("sign", "=", 0, 0)])]
        if distinct := DISTINCT.search(entry.text):
            entry = replace(entry, context=distinct_indices(entry.context, distinct))
        claims = [statement for statement in found if not _is_range(statement)]
        if not claims or not all(statement.relations for statement in claims):
            raise Unreadable("it has an expression that is compared with nothing")
        for statement in claims:
            if statement.doubt and "brace" not in statement.doubt:
                raise Unreadable(statement.doubt)
            if statement.leads or (
                any(_CONDITIONAL.search(remark) for remark in statement.remarks) and claims[1:]
            ):
                raise Unreadable("it has a condition, which belongs in an assume statement before it")
        read = [(statement, [parse(side) for side in statement.sides]) for statement in claims]
    except Unreadable as obstacle:
        yield replace(entry, claim=_error(entry.text, str(obstacle)))
        return
    for statement, sides in read:
        relations = [relation.text for relation in statement.relations]
        words = [f"the words “{remark}” play no part" for remark in statement.remarks if len(remark) > 3]
        law = relations.index("~") if "~" in relations else len(relations)
        parts = [(sides[: law + 1], relations[:law])] * bool(law)
        parts += [
            ([sides[law], side], [r]) for side, r in zip(sides[law + 1 :], relations[law:], strict=True)
        ]
        for part in parts:
            yield _entry(entry, *part, words, book)


def distinct_indices(context: Context, found: re.Match[str]) -> Context:
    condition = tree.Chain((tree.Name(found[1]), tree.Name(found[2])), ("!=",))
    return replace(context, declarations=(*context.declarations, tree.Assume(condition)))


def _is_range(statement: Statement) -> bool:
    """Such as `i = 1, ..., n` and `i != j`, which say where the indices run."""
    texts = {token.text for side in statement.sides for token in side}
    return texts <= set("ijkn12…") and (bool(texts & set("ij")) or not statement.relations)


def _entry(
    entry: Entry, sides: list[tree.Node], relations: list[str], words: list[str], book: Book | None
) -> Entry:
    if set(relations) - CLAIMED and relations not in (["~"], ["⊥"]):
        return replace(entry, claim=_error(entry.text, "it is no exact equation, inequality or distribution"))
    survey = Survey()
    for model in [entry.context.model] if entry.context.model else likely_models(Clues(sides)):
        context = replace(entry.context, model=model)
        found = surveyed(
            sides, relations, Setting(context, book.answers if book else {}, names_of(book, context))
        )
        if found.proof:
            return _read_as(entry, found.proof, words)
        survey.extend(found)
    if not survey.versions:
        return replace(entry, claim=_error(entry.text, survey.obstacles[0]))
    version = survey.likeliest
    if version.status == "meaningless":
        version = survey.first("fails") or version
    if version.status in ("misfit", "loose"):
        error = InputError(version.fault, hint=f"It was read as {show(version.claim)}")
        return replace(entry, context=version.context, claim=error)
    return _read_as(entry, version, words)


def likely_models(clues: Clues) -> list[tree.Formula]:
    if not clues.is_simple:
        return [GENERAL, SIMPLE]
    is_centred = any("bar" in symbol.accents or symbol.letter == "alpha" for symbol in clues.symbols)
    has_one_coefficient = Symbol("beta", "hat") in clues.symbols and not clues.coefficients
    return [SIMPLE, GENERAL, *[ORIGIN] * (has_one_coefficient and not is_centred)]


def _read_as(entry: Entry, version: Version, words: list[str]) -> Entry:
    reading = "; ".join([*version.reading.notes, *words])
    return replace(entry, context=version.context, claim=version.claim, reading=reading)
