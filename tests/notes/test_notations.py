"""Writing in a book's notation, and reading that back."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from symlm import InputError, check_notes
from symlm.cli import main
from symlm.deriving.catalogue import library
from symlm.deriving.handout import Handout
from symlm.documents import model as page
from symlm.documents.books import BOOKS, book_named
from symlm.documents.formats import save
from symlm.documents.latex import latex
from symlm.syntax.parser import parse_claim


@pytest.mark.parametrize(
    ("book", "written"),
    [
        ("kutner", r"\mathrm{MSE} (n - p) + \mathrm{SSR} = \mathrm{SSTO}"),
        ("wooldridge", r"\hat{\sigma}^2 (n - k - 1) + \mathrm{SSE} = \mathrm{SST}"),
        ("islr", r"\mathrm{RSE}^2 (n - p - 1) + \mathrm{ESS} = \mathrm{TSS}"),
        ("Judd-McClelland-Ryan", r"\mathrm{MSE} (n - \mathrm{PA}) + \mathrm{SSR} = \mathrm{SST}"),
    ],
)
def test_each_book_writes_its_own_symbols(book, written):
    found = latex(parse_claim("MSE (n - p) + SSR = SST"), book_named(book).notation)
    assert found.replace(r" \, ", " ") == written


@pytest.mark.parametrize(("turn", "book"), [*enumerate(BOOKS)])
@pytest.mark.parametrize("ending", [".md", ".tex"])
def test_handouts_are_read_back(turn, book, ending, tmp_path):
    """Each notation and format takes its own tenth of the catalogue."""
    for name in list(library.paths())[2 * turn + (ending == ".md") :: 10]:
        document = Handout.of_written(library.load(name)).document()
        save(document, tmp_path / f"{name}{ending}", book_named(book).notation)
        report = check_notes(tmp_path / f"{name}{ending}")
        steps = sum(len(block.steps) for block in document.blocks if isinstance(block, page.Steps))
        assert not report.findings, name
        assert report.counts["proved"] > steps, name


def test_a_solution_is_written_and_read_in_a_users_notation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text("based_on = 'islr'\n[symbols]\nSxx = 'Q_x'\nSxy = 'C_{xy}'")
    arguments = ["solve", "cars", "dist ~ speed", "--find", "b1", "--notation", "mine.toml", "-o", "s.md"]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    report = check_notes("s.md", notation="mine.toml")
    (slope,) = (mark for mark in report.equations if mark.latex == r"\hat{\beta}_1 = \frac{C_{xy}}{Q_x}")
    assert (slope.claim, slope.verdict, report.findings) == ("b1 = Sxy/Sxx", "proved", [])


def test_a_declared_letter_never_shares_a_symbol():
    notation = book_named("wooldridge").notation
    assert latex(parse_claim("u = eps"), notation.avoiding({"u"})) == r"u = \varepsilon"


def test_bad_notations(tmp_path):
    with pytest.raises(InputError, match="Did you mean wooldridge"):
        book_named("woolridge")
    (tmp_path / "mine.toml").write_text("[symbols]\nSSE = '\\input{x}'")
    with pytest.raises(InputError, match="Cannot typeset"):
        book_named("mine.toml", tmp_path)
