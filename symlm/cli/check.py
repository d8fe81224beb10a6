"""`symlm check`."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from symlm.budget import DEFAULT_SECONDS
from symlm.checking.api import SEVERITY, entries
from symlm.checking.batch import in_order
from symlm.checking.result import Result
from symlm.cli import derivation_files, notes
from symlm.cli.output import chosen_notation, emit, notation_option, output_option
from symlm.documents.model import Block, Document, Paragraph
from symlm.errors import InputError
from symlm.files import read_text
from symlm.syntax.script import Context, Entry

STATUS = {"proved": 0, "refuted": 1, "error": 2, "undecided": 3}
_FILE_NAME = re.compile(r"[^=<>~()]*\.[A-Za-z]{1,6}")
_LONG_BATCH = 20
EXAMPLE = Path(__file__).parent.parent / "examples" / "textbooks.claims"


@click.command("check")
@click.argument("sources", metavar="CLAIM_OR_FILE...", nargs=-1)
@click.option(
    "--model", metavar="FORMULA", help="The model, such as 'y ~ x', until a model statement sets another."
)
@click.option("--steps", is_flag=True, help="Show the steps of each proof.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line for each claim.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=DEFAULT_SECONDS,
    metavar="SECONDS",
    help=f"Call a claim undecided after this long (default {DEFAULT_SECONDS:g}).",
)
@click.option("--example", is_flag=True, help="Check the bundled file of formulas from five teaching texts.")
@click.option("--strict", is_flag=True, help="In documents, let an undecided equation fail the run too.")
@click.option("--all", "shows_all", is_flag=True, help="In documents, list proved and skipped equations too.")
@click.option(
    "--macros",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of LaTeX macros that the documents use.",
)
@notation_option
@output_option
def command(
    sources: tuple[str, ...],
    model: str | None,
    steps: bool,
    as_json: bool,
    timeout: float,
    example: bool,
    strict: bool,
    shows_all: bool,
    macros: tuple[Path, ...],
    output: Path | None,
) -> None:
    """Prove or refute claims about the linear model, for every n and p.

    \b
        symlm check "SST = SSR + SSE"
        symlm check --model "y ~ 0 + x" "sum(e) = 0"
        symlm check chapter2.claims
        symlm check my-derivation.proof
        symlm check '\\hat\\beta_1 = S_{xy}/S_{xx}'
        symlm check notes.qmd lectures/

    With - or no argument, it reads standard input. The exit status is 2 if any claim is an error,
    else 1 if any is refuted, else 3 if any is undecided, and 0 if all are proved. In documents,
    only errors and refuted equations count.
    """
    sources += (str(EXAMPLE),) * example
    if not sources and sys.stdin.isatty():
        raise click.UsageError('Give a claim or a file, as in: symlm check "SST = SSR + SSE"')
    documents = [source for source in sources if notes.is_document(source)]
    others = [source for source in sources or ["-"] if source not in documents] + notes.claims_in(documents)
    jobs = [job for source in others for job in _jobs(source, model)]
    counts: Counter[str] = Counter()
    blocks: list[Block] = []
    title, worst = "", "proved"
    if documents:
        report = notes.reported(documents, model, chosen_notation(), macros, timeout)
        if not report.files and not jobs:
            raise InputError(f"There is no document to check in {', '.join(documents)}.")
        report.shows_all, worst = shows_all, report.verdict(strict)
        if as_json:
            notes.print_json(report, steps)
            click.echo(report.summary, err=True)
        elif report.files:
            emit(report.document(), None)
        if output:
            title, blocks = "Equations checked by symlm", [*report.typeset().blocks]
    work = partial(_answer, timeout=timeout, steps=steps, as_json=as_json, to_file=bool(output))
    for verdict, record, document in in_order(work, jobs):
        _progress("")
        counts[verdict] += 1
        if as_json:
            click.echo(record)
        if document and output:
            blocks += document.blocks
        elif document:
            click.echo("\n" * (counts.total() > 1), nl=False)
            emit(document, None)
        if _LONG_BATCH <= len(jobs) > counts.total():
            _progress(f"Checked {counts.total()} of {len(jobs)}")
    summary = f"{len(jobs)} claims: " + ", ".join(
        f"{counts[v]} {v}" + "s" * (v == "error" and counts[v] > 1) for v in STATUS if counts[v]
    )
    if output:
        emit(Document(title, blocks + [Paragraph(summary)] * (len(jobs) > 1)), output)
    if len(jobs) > 1:
        click.echo("\n" * (not as_json) + summary, err=True)
    sys.exit(STATUS[max([worst, *counts], key=SEVERITY.index)])


def _jobs(source: str, model: str | None) -> Iterator[tuple[str, Entry | str]]:
    """Each claim, or the whole text of a derivation, with the name of its file if it has one."""
    entries("n = n", model)  # a bad --model is no fault of any one source
    is_file = source == "-" or os.path.exists(source) or _FILE_NAME.fullmatch(source)
    name = source if is_file else ""
    try:
        text = read_text(source) if is_file else source.strip()
        if is_file and derivation_files.is_derivation(source, text):
            yield name, text
            return
        found = entries(text, model, source if is_file else repr(source), chosen_notation())
    except InputError as error:
        found = [Entry(0, source, Context(), error)]
    yield from ((name, entry) for entry in found)


def _answer(
    job: tuple[str, Entry | str], timeout: float, steps: bool, as_json: bool, to_file: bool
) -> tuple[str, str, Document | None]:
    (name, entry), with_document = job, to_file or not as_json
    if isinstance(entry, str):
        return derivation_files.answer(name, entry, timeout, steps, as_json, with_document)
    result = Result.of(entry, timeout)
    place = f"{'<stdin>' if name == '-' else name}:{entry.line}" if name and entry.line else ""
    record = json.dumps(result.to_dict() | ({"file": name} if name else {})) if as_json else ""
    return result.verdict, record, result.document(steps, place, to_file) if with_document else None


def _progress(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{text:<40}\r", nl=False, err=True)
