"""What a column of text means: numbers, however they are spelled, or dates, or the levels of a factor."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction
from functools import cache
from itertools import islice
from unicodedata import normalize

import numpy as np

from symlm.errors import InputError
from symlm.fitting.data.columns import Column, Factor, Numbers, Rows
from symlm.fitting.data.ratios import Array, Ratios, of_floats, of_fractions
from symlm.fitting.data.table import listing

NO_WORD = frozenset(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL", "null"])
# These can be levels, so they are missing values only among numbers.
NO_NUMBER = frozenset(["", "na", "n/a", "n.a.", "#n/a", "nan", "<na>", "null", "none", ".", "-", "–", "—"])
_TRUTHS = {
    "TRUE": "TRUE",
    "True": "TRUE",
    "true": "TRUE",
    "FALSE": "FALSE",
    "False": "FALSE",
    "false": "FALSE",
}
_VOTES = 9  # cells that decide the decimal mark
_SECONDS_A_DAY = 86_400

_PLAIN = re.compile(
    r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?|[iI]nf|[0-9]+/0*[1-9][0-9]*)"
)
_DRESSED = re.compile(
    r"(?P<open>\()?(?P<sign>[-+−–]?)\s?[$€£¥]?\s?(?P<later_sign>[-−]?)(?P<digits>[.,]?[0-9][0-9.,'’\s]*?)"
    r"(?P<exponent>[eE][-+]?[0-9]{1,3})?\s?[$€£¥]?(?(open)\))"
)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,'’\s])(?:[0-9]{2,3}\1)*[0-9]{3}")
_NEARLY_NUMBER = re.compile(r"[<>≤≥~'=]*\s?[-+−]?[0-9.,]*[0-9](?:\s?[%*°-]+\w?|\s[^\W\d]\S{0,7})?")
_DAY = re.compile(
    r"[0-9]{1,4}[-/. ]+(?:[0-9]{1,2}|[^\W\d]{3,9})[-/., ]+[0-9]{1,4}\b.*|[^\W\d]{3,9} \d\d?, \d{4}"
)
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.+Z-]+)?")
_LONG = re.compile(r"[0-9][0-9.]{15}|/")  # what a float may not hold


@dataclass(frozen=True)
class Spelling:
    """What is known of a file's decimal mark."""

    mark: str = ""  # "." or ",", where other cells or the user have settled it
    comma_is_decimal: bool = False  # as semicolons suggest: then `1,234` is plain, and `1.234` is in doubt


def looks_like_number(cell: str) -> bool:
    return bool(_DRESSED.fullmatch(cell))


def are_plain_words(cells: Iterable[str]) -> bool:
    """Whether none could be a number, a truth value or a missing value, and none has stray spaces."""
    return all(
        cell[:1].isalpha() and cell[-1] != " " and cell.lower() not in NO_NUMBER and cell not in _TRUTHS
        for cell in cells
    )


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that most of the cells prove, if any does: `1,5` proves a comma, and `1,500` nothing."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    readings = ([mark for mark in ".," if plain_number(cell, mark)] for cell in marked)
    votes = list(islice((readable[0] for readable in readings if len(readable) == 1), _VOTES))
    return max(".,", key=votes.count) if votes else ""


def plain_number(cell: str, mark: str) -> str | None:
    """The cell as Python writes numbers, or None if it is no number under this decimal mark."""
    if (mark == "." or "." not in cell) and _PLAIN.fullmatch(plain := cell.replace(mark, ".")):
        return plain
    if not (match := _DRESSED.fullmatch(cell)):
        return None
    whole, _, places = match["digits"].strip().partition(mark)
    if _GROUPED.fullmatch(whole):
        whole = re.sub(r"\D", "", whole)
    negative = match["open"] or match["sign"].strip("+") or match["later_sign"]
    plain = f"{'-' if negative else ''}{whole}.{places}{match['exponent'] or ''}"
    return plain if _PLAIN.fullmatch(plain) else None


def column_of(name: str, read: Callable[[], Sequence[str]], spelling: Spelling, remarks: list[str]) -> Column:
    """The column whose cells `read` gives. It may be called again, which saves keeping them."""
    cells = read()
    with suppress(ValueError):
        return _plain_numbers(cells, read, spelling)
    cells = [normalize("NFC", cell).strip() for cell in cells]
    distinct = [cell for cell in dict.fromkeys(cells) if cell.lower() not in NO_NUMBER]
    if distinct and all(cell in _TRUTHS for cell in distinct):
        truths = Factor.of_words([_TRUTHS.get(cell) for cell in cells])
        return replace(truths.with_levels(["FALSE", "TRUE"]), logical=True)
    if distinct and all(map(_ISO_DAY.fullmatch, distinct)):
        with suppress(ValueError):
            return _dates(name, cells, distinct, remarks)
    mark = _mark_of(name, cells, distinct, spelling, remarks)
    numbers = {cell: plain_number(cell, mark) for cell in distinct}
    if not all(numbers.values()):
        return _factor(name, cells, numbers, remarks)
    plain = [numbers.get(cell) or "nan" for cell in cells]
    values = [float(Fraction(cell)) if "/" in cell else float(cell) for cell in plain]
    return _as_written(np.array(values), lambda: plain)


def _plain_numbers(cells: Sequence[str], read: Callable[[], Sequence[str]], spelling: Spelling) -> Numbers:
    """The quick way, for numbers with no ornament. Raises ValueError for anything else."""
    comma = spelling.mark == ","
    text = "".join(cells)
    if "_" in text or ((comma or (spelling.comma_is_decimal and not spelling.mark)) and "." in text):
        raise ValueError("float() would misread these")

    def plain(cells: Sequence[str]) -> Sequence[str]:
        return [cell.replace(",", ".") for cell in cells] if comma else cells

    cells = plain(cells)
    try:
        values = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        values = np.array([np.nan if cell in NO_WORD else float(cell) for cell in cells])
    return _as_written(values, lambda: plain(read()))


def _as_written(values: Array, read: Callable[[], Sequence[str]]) -> Numbers:
    """Floats that go back to their text for the digits that they cannot hold."""

    @cache
    def long_cells() -> Array | None:
        cells = read()
        return np.array(cells, dtype=object) if _LONG.search(" ".join(cells)) else None

    def recipe(rows: Rows, literal: bool) -> Ratios:
        if (literal or len(values) <= 10_000) and (cells := long_cells()) is not None:
            written = cells[rows].tolist()
            # Text with no more digits than a float's printout is taken for one.
            rounded = all("/" not in cell and len(cell) <= 26 for cell in written)
            rounded = rounded and any("." in cell for cell in written)
            return of_fractions(list(map(_fraction, written)), rounded)
        return of_floats(values[rows], literal)

    return Numbers(values, recipe)


def _fraction(cell: str) -> Fraction:
    if len(cell) > 400:
        raise InputError(f"A number in the data has {len(cell):,} characters; the limit is 400.")
    return Fraction(cell) if "/" in cell or float(cell) else Fraction(0)


def _mark_of(name: str, cells: list[str], distinct: list[str], spelling: Spelling, remarks: list[str]) -> str:
    if proved := decimal_mark(distinct[:2000]):
        return proved
    two_ways = (cell for cell in distinct if ("," in cell or "." in cell) and plain_number(cell, "."))
    if (cell := next(two_ways, None)) is None:
        return spelling.mark or "."
    if not spelling.mark and ("," in cell) != spelling.comma_is_decimal:
        raise InputError(
            f"In column {name}, row {cells.index(cell) + 1}, the mark in {cell} could be a decimal mark "
            "or could separate thousands.",
            hint='Give the decimal mark: --decimal "," or --decimal "." (decimal= in read_table).',
        )
    mark = spelling.mark or ("," if "," in cell else ".")
    if mark not in cell:
        remarks.append(f"In column {name}, {cell} is read as {(plain_number(cell, mark) or '').rstrip('.')}.")
    return mark


def _dates(name: str, cells: list[str], distinct: list[str], remarks: list[str]) -> Numbers:
    moments = {cell: datetime.fromisoformat(cell) for cell in distinct}
    seconds = {cell: at.replace(tzinfo=at.tzinfo or UTC).timestamp() for cell, at in moments.items()}
    return of_times(name, np.array([seconds.get(cell, np.nan) for cell in cells]), remarks)


def of_times(name: str, seconds: Array, remarks: list[str]) -> Numbers:
    """Moments as R counts them: dates in days since 1970, and times of day in seconds."""
    whole_days = not np.nansum(seconds % _SECONDS_A_DAY)
    unit = "days" if whole_days else "seconds"
    remarks.append(f"{name} holds dates, which count as {unit} since 1970-01-01.")
    return Numbers(seconds / _SECONDS_A_DAY if whole_days else seconds)


def _factor(name: str, cells: list[str], numbers: dict[str, str | None], remarks: list[str]) -> Factor:
    factor = Factor.of_words([None if cell in NO_WORD else cell for cell in cells])
    counts = Counter(cells)
    numeric = sum(
        counts[cell] for cell, number in numbers.items() if number or _NEARLY_NUMBER.fullmatch(cell)
    )
    present = sum(counts[cell] for cell in numbers)
    word = next(cell for cell, number in numbers.items() if not number)
    place = f"In column {name}, row {cells.index(word) + 1}"
    if 2 * sum(counts[cell] for cell in numbers if _DAY.fullmatch(cell)) > present:
        word = next((cell for cell in numbers if not _ISO_DAY.fullmatch(cell)), word)
        place = f"In column {name}, row {cells.index(word) + 1}"
        return replace(factor, objection=f'{place}, "{word[:40]}" is no date written as 2024-12-31.')
    if 2 * numeric >= present:
        return replace(factor, objection=f'{place}, "{word[:40]}" is not a number.')
    if numeric:
        remarks.append(
            f"{name} mixes words with numbers, and is taken as a factor: {listing(factor.levels)}."
        )
    return replace(factor, objection=look_alike_levels(name, factor))


def look_alike_levels(name: str, factor: Factor) -> str:
    """A sentence on two levels that differ only in case, spacing or a final full stop, if there are any."""
    first: dict[str, str] = {}
    for level in factor.levels:
        bare = " ".join(normalize("NFKC", level).casefold().split()).rstrip(".")
        if (twin := first.setdefault(bare, level)) != level:
            return f'Column {name} has both "{twin}" and "{level}", which may be one level.'
    return ""
