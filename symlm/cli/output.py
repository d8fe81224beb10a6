"""The `-o FILE` option that the commands share."""

from pathlib import Path

import click

from symlm.documents.formats import FORMATS, ending_of, save
from symlm.documents.model import Document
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


def emit(document: Document, output: Path | None) -> None:
    if output:
        save(document, output)
        click.echo(f"Wrote {output}.", err=True)
    else:
        # As bytes, because a Windows pipe would otherwise refuse Greek letters.
        click.echo(to_text(document).encode())
