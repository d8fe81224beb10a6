"""How a book's notation and a user's declarations are read."""

from functools import cache

from symlm.documents.books import Book
from symlm.documents.latex import spelled
from symlm.documents.notation import STANDARD
from symlm.latex.parser import parse_text
from symlm.latex.written import Symbol, Unreadable
from symlm.syntax.script import Context

# The vocabulary's symbols that hardly any book shares.
_OWN = ("loglik", "rstandard", "rstudent", "F_partial", "Cp", "df_model", "df_error")


def names_of(book: Book | None, context: Context) -> dict[Symbol, str]:
    """The symbols whose meaning is fixed, each with its name in the claim language."""
    written = {name: book.notation.symbols[name] for name in _OWN} | dict(book.own) if book else {}
    written |= {name: spelled(STANDARD.symbol(name)) for name in sorted(context.names)}
    return {symbol: name for name, latex in written.items() if (symbol := _symbol(latex))}


@cache
def _symbol(latex: str) -> Symbol | None:
    try:
        found = parse_text(latex)
    except Unreadable:
        return None
    return found if isinstance(found, Symbol) else None
