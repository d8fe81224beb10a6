"""Finds the table among the rows of a file: under its title, and above its totals and footnotes."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice

from symlm.errors import InputError
from symlm.fitting.data.cells import NO_NUMBER, Spelling, column_of, decimal_mark, looks_like_number
from symlm.fitting.data.columns import Column
from symlm.fitting.data.table import Table, counted, loosely

Row = list[str]

HEAD = 200  # rows that show the layout
_FOOT = 20  # rows in which totals and footnotes are looked for
_CHUNK = 500  # rows turned into columns at a time, which keeps the work in the cache
_JOINER = "\0"
_SUMMARY = re.compile(r"((grand|sub)\s?)?totals?|sum|summe|gesamt|mean|average|avg|median|std\.? ?dev", re.I)


def table_of(
    source: str,
    lines: Iterator[Row],
    spelling: Spelling,
    wanted: Collection[str] = (),
    short_header: bool = True,
) -> Table:
    """The table in these rows. `wanted` names help to tell the header from a title.

    `short_header` allows R's way to write row names, in which the header has one cell too few.
    """
    rows = (row for row in lines if row and (row[0].strip() or "".join(row).strip()))
    head = [[cell.strip() for cell in row] for row in islice(rows, HEAD)]
    if len(head) < 2:
        raise InputError(f"{source} has no rows of data under a header.")
    remarks: list[str] = []
    width = usual([_extent(row) for row in head])
    numeric = _numeric_columns(head, width)
    top = _header_place(source, head, width, numeric, wanted)
    header, body = head[top], head[top + 1 :]
    if len(body) > 2 and _is_units(body[0], numeric):
        remarks.append(
            f"The row under the header ({' '.join(body.pop(0))[:60]}) is skipped: it has no numbers."
        )
    if len(header) == width - 1 and short_header and _all_different(row[0] for row in body):
        header = ["", *header]
    if len(header) > max(width, _extent(header)):
        header = header[: max(width, _extent(header))]
    if not spelling.mark:
        spelling = replace(spelling, mark=decimal_mark(chain.from_iterable(body[:20])))
    columns = _Columns(source, header, remarks)
    columns.fill(chain(body, rows), numeric)
    return columns.table(spelling)


def usual(sizes: Sequence[int]) -> int:
    """The commonest size; of equals, the largest."""
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size] * min(size, 2), size))


def _extent(row: Row) -> int:
    return next((place + 1 for place in reversed(range(len(row))) if row[place].strip()), 0)


def _all_different(cells: Iterator[str]) -> bool:
    return max(Counter(cells).values(), default=0) == 1


def _numeric_columns(head: list[Row], width: int) -> list[int]:
    late = [row for row in head[len(head) // 3 :][-30:] if len(row) >= width]
    return [j for j in range(width) if sum(looks_like_number(row[j]) for row in late) > len(late) / 3]


def _words_in(row: Row, columns: list[int]) -> int:
    cells = (row[j].strip() for j in columns if j < len(row))
    return sum(cell.lower() not in NO_NUMBER and not looks_like_number(cell) for cell in cells)


def _in_brackets(row: Row) -> bool:
    return all(cell[0] in "([" for cell in row if cell)


def _is_units(row: Row, numeric: list[int]) -> bool:
    words = _words_in(row, numeric)
    return words > 0 and not any(map(looks_like_number, row)) and (len(numeric) > 1 or _in_brackets(row))


def _header_place(
    source: str, head: list[Row], width: int, numeric: list[int], wanted: Collection[str]
) -> int:
    """The row, above the first run of data, that looks most like names for all the columns."""
    names = set(map(loosely, wanted))
    candidates, run = [], 0
    for place, row in enumerate(head[:-1]):
        words = _words_in(row, numeric)
        hits = len(names.intersection(map(loosely, row)))
        is_wide = _extent(row) >= width - 1
        if is_wide and (words or hits or not numeric):
            filled = min(width, sum(map(bool, row)))
            candidates.append((hits, not _in_brackets(row), words, filled, place if numeric else -place))
        run = run + 1 if _extent(row) >= width and numeric and words < len(numeric) and not hits else 0
        if run >= 3 and candidates and (not names or max(candidates)[0]):
            break
        if run >= 25:
            break
    if not candidates or (not max(candidates)[0] and _is_data(head, abs(max(candidates)[-1]), numeric)):
        raise InputError(f"{source} has no header.", hint="Put the names of the columns in its first row.")
    return abs(max(candidates)[-1])


def _is_data(head: list[Row], place: int, numeric: list[int]) -> bool:
    """Whether the would-be header is one row with a stray word, among rows of numbers."""
    above = head[max(0, place - 3) : place]
    return len(above) == 3 and all(
        len(row) > max(numeric, default=0) and not _words_in(row, numeric) for row in above
    )


class _Columns:
    """The cells of each column, joined into long strings, which take a tenth of the memory of lists."""

    def __init__(self, source: str, header: Row, remarks: list[str]) -> None:
        self.source, self.header, self.remarks = source, header, remarks
        self.pieces: list[list[str]] = [[] for _ in header]
        self.n = self.short_rows = 0

    def fill(self, rows: Iterator[Row], numeric: list[int]) -> None:
        pending: list[Row] = []
        while chunk := list(islice(rows, _CHUNK)):
            pending += chunk
            self.add(pending[:-_FOOT])
            pending = pending[-_FOOT:]
        while len(pending) > 1 and self.is_footer(pending[-1], pending[:-1], numeric):
            self.remarks.append(
                f"A last row ({' '.join(pending.pop()).strip()[:60]}) is skipped: it is no case."
            )
        self.add(pending)
        if not self.n:
            raise InputError(f"{self.source} has no rows of data under a header.")
        if self.short_rows:
            self.remarks.append(
                f"In {counted(self.short_rows, 'row')} the last cells are absent, and so missing."
            )

    def is_footer(self, row: Row, above: list[Row], numeric: list[int]) -> bool:
        place, first = next((j, cell.strip()) for j, cell in enumerate(row) if cell.strip())
        if looks_like_number(first) or first.lower() in NO_NUMBER:
            return False
        if any(other[place : place + 1] == [row[place]] for other in above):
            return False
        if first.upper() == "SD":  # alone, it may be South Dakota
            return bool(_SUMMARY.fullmatch("".join(above[-1][place : place + 1]).strip()))
        is_note = len(self.header) > 1 and not any(map(looks_like_number, row)) and bool(numeric)
        is_note = is_note and (
            sum(map(bool, row)) == 1 or (place in numeric and " " in first) or ":" in first
        )
        return is_note or first.startswith("#") or bool(_SUMMARY.fullmatch(first.rstrip(":")))

    def add(self, rows: list[Row]) -> None:
        width = len(self.header)
        if set(map(len, rows)) != {width}:
            rows = [row for row in rows if not (row[0].startswith("# ") and _extent(row) < width)]
            rows = [self.fitted(row, self.n + place) for place, row in enumerate(rows)]
        for pieces, cells in zip(self.pieces, zip(*rows, strict=True), strict=False):
            pieces.append(_JOINER.join(cells))
        self.n += len(rows)

    def fitted(self, row: Row, place: int) -> Row:
        width = len(self.header)
        if _extent(row) > width:
            raise InputError(
                f"Row {place + 1} of {self.source} has {_extent(row)} cells, but the header has {width}: "
                + " | ".join(row)[:80],
                hint="A cell that holds the separator, such as a decimal comma, needs quotes.",
            )
        self.short_rows += len(row) < width
        return (row + [""] * width)[:width]

    def cells(self, place: int) -> list[str]:
        return _JOINER.join(self.pieces[place]).split(_JOINER)

    def table(self, spelling: Spelling) -> Table:
        named = [place for place, name in enumerate(self.header) if name]
        unnamed = [place for place, name in enumerate(self.header) if not name]
        unnamed = [place for place in unnamed if "".join(self.pieces[place]).strip(_JOINER + " ")]
        row_names = cache(lambda: self.cells(unnamed[0])) if unnamed and unnamed[0] < named[0] else None
        if stray := unnamed[bool(row_names) :]:
            self.remarks.append(f"Column {stray[0] + 1} has no name, and is left out.")
        names = [" ".join(self.header[place].split()) for place in named]

        def read(position: int, remarks: list[str]) -> Column:
            return column_of(names[position], lambda: self.cells(named[position]), spelling, remarks)

        return Table(names, self.n, read, (lambda row: row_names()[row]) if row_names else None, self.remarks)
