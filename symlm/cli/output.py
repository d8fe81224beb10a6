"""The `-o FILE` option that the commands share."""

from pathlib import Path

import click

from symlm.documents.adapting import adapted
from symlm.documents.formats import FORMATS, ending_of, save
from symlm.documents.model import Document
from symlm.documents.notation import STANDARD
from symlm.documents.terminal import to_text


def _known_format(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """Refuses a wrong ending before the work is done."""
    if path:
        ending_of(path)
    return path


output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_known_format,
    help=f"Write to this file, in the format that its ending names: {', '.join(FORMATS)}.",
)


def _known_notation(context: click.Context, _option: click.Parameter, name: str | None) -> None:
    if name:
        from symlm.documents.books import book_named

        context.meta["notation"], context.meta["symbols"] = name, book_named(name).notation


notation_option = click.option(
    "--notation",
    metavar="BOOK",
    callback=_known_notation,
    expose_value=False,
    help="Use a book's symbols: kutner, wooldridge, islr, judd, or your own in a .toml file.",
)


def chosen_notation() -> str | None:
    return click.get_current_context().meta.get("notation")


def emit(document: Document, output: Path | None) -> None:
    notation = click.get_current_context().meta.get("symbols", STANDARD)
    if output:
        save(document, output, notation)
        click.echo(f"Wrote {output}.", err=True)
    else:
        # As bytes, because a Windows pipe would otherwise refuse Greek letters.
        click.echo(to_text(*adapted(document, notation)).encode())
