"""Tables from delimited text, from workbooks, and from the bundled sets."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from symlm.errors import InputError, did_you_mean
from symlm.files import read_text
from symlm.fitting.data.cells import Spelling, looks_like_number
from symlm.fitting.data.grid import HEAD, Row, table_of, usual
from symlm.fitting.data.table import Table, listing

BUNDLED = ("cars", "mtcars")
MAX_WORKBOOK = 1_000_000_000  # bytes, unpacked
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read_table(
    source: str | Path, *, sheet: str | None = None, decimal: str | None = None, wanted: Collection[str] = ()
) -> Table:
    """The table in a CSV, TSV or Excel file, in standard input for `-`, or in a bundled set.

    `decimal` is the decimal mark, for a file that leaves it open. `wanted` columns help to find the header.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark is "." or ",", not {decimal!r}.')
    path = Path(source)
    if str(source) in BUNDLED and not path.is_file():
        path = Path(__file__).parent / "bundled" / f"{source}.csv"
    elif re.fullmatch(r"\w{1,100}", str(source)) and not path.exists():
        hint = did_you_mean(str(source), BUNDLED) or f"The bundled sets are {listing(BUNDLED)}."
        raise InputError(f"There is no file or bundled set called {source}.", hint=hint)
    if path.suffix.lower() in _WORKBOOKS:
        return _of_workbook(path, sheet, decimal, wanted)
    if source == "-":
        return of_text(read_text("-"), "The input", decimal, wanted)
    return of_text(read_text(path), str(source), decimal, wanted)


def of_text(
    text: str, source: str = "The text", decimal: str | None = None, wanted: Collection[str] = ()
) -> Table:
    """The table in delimited text."""
    if "\0" in text:
        raise InputError(f"{source} is not a text file.", hint="Save it as CSV or .xlsx.")
    text = text.lstrip("\ufeff")
    head = [line for match in islice(_LINE.finditer(text), HEAD) if (line := match[0].strip("\r\n")).strip()]
    try:
        separator = _separator(head[:60])
        lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
        if separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        # With bare numbers in front, a header that is one cell short is as likely a sign of decimal commas.
        short_header = separator != "," or not (head and head[-1][0] in "-0123456789")
        spelling = Spelling(decimal or "", comma_is_decimal=separator == ";")
        return table_of(source, _rows(lines, separator), spelling, wanted, short_header)
    except csv.Error as error:
        raise InputError(
            f"{source} cannot be read as a table: {error}.", hint="Is a quote left open?"
        ) from error


def _rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The one that cuts the most lines into equally many cells. Commas and spaces also occur in cells."""

    def agreeing(separator: str) -> int:
        sizes = [len(row) for row in _rows(iter(lines), separator)] or [1]
        return sizes.count(usual(sizes)) if usual(sizes) > 1 else 0

    if len(lines) > 1 and not set(lines[0]) & set(",;\t| ") and all(map(looks_like_number, lines[1:])):
        return ";" if any("," in line for line in lines) else ","  # one column, perhaps with decimal commas
    scores = {
        separator: agreeing(separator) for separator in "\t;|," if any(separator in line for line in lines)
    }
    best = max(scores, key=scores.__getitem__, default=",")
    lines = [line.replace("\t", " ").strip() for line in lines]
    is_poor = scores.get(best, 0) < len(lines) and (best in "\t," or not scores[best])
    if is_poor and agreeing(" ") > scores.get(best, 0) and not any(", " in line for line in lines[-3:]):
        return " " if not scores.get(best) or (best == "," and "," not in lines[0]) else best
    return best


def _of_workbook(path: Path, sheet: str | None, decimal: str | None, wanted: Collection[str]) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as packed:
                if sum(part.file_size for part in packed.infolist()) > MAX_WORKBOOK:
                    raise InputError(
                        f"{path} unpacks to more than {MAX_WORKBOOK:,} bytes.", hint="Save it as CSV."
                    )
        with CalamineWorkbook.from_path(path) as workbook:
            names = workbook.sheet_names
            if sheet is not None and sheet not in names:
                raise InputError(f"{path} has no sheet {sheet}.", hint=f"Its sheets are {listing(names)}.")
            tables: dict[str, Table] = {}
            failures = []
            for name in names if sheet is None else [sheet]:
                rows = (
                    [_text(cell) for cell in row]
                    for row in workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
                )
                try:
                    tables[name] = table_of(str(path), rows, Spelling(decimal or "."), wanted)
                except InputError as failure:
                    failures.append(failure)
    except (CalamineError, OSError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}.") from error
    if not tables:
        raise failures[0] if failures else InputError(f"{path} has no sheets.")
    best = max(tables, key=lambda name: sum(column in tables[name].names for column in wanted))
    if len(tables) > 1:
        tables[best].remarks = [f"Of the sheets {listing(tables)}, {best} is used.", *tables[best].remarks]
    return tables[best]


def _text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
