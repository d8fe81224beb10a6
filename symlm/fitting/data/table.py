"""A table whose columns are read when a formula first needs them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from symlm.errors import InputError, Span, did_you_mean
from symlm.fitting.data.columns import Column
from symlm.fitting.data.ratios import Array

# Reads the column at a position, and may add remarks on it to the list.
Reader = Callable[[int, list[str]], Column]


class Table:
    def __init__(
        self,
        names: Sequence[str],
        n: int,
        reader: Reader,
        row_name: Callable[[int], str] | None = None,
        remarks: Sequence[str] = (),
    ) -> None:
        self.names, self.n, self.remarks = names, n, remarks
        self.row_name = row_name or (lambda row: str(row + 1))
        self._reader = reader
        self._read: dict[int, tuple[Column, list[str]]] = {}

    def column(self, name: str, span: Span | None = None, remarks: list[str] | None = None) -> Column:
        """The column that a formula calls `name`. What should be said of it is added to `remarks`."""
        position = self.position(name)
        if position is None:
            hint = did_you_mean(name, self.names) or f"The columns are {listing(self.names, 12)}."
            raise InputError(f"The data have no column {name}.", span, hint)
        if position not in self._read:
            said: list[str] = []
            self._read[position] = self._reader(position, said), said
        column, said = self._read[position]
        if remarks is not None:
            remarks += said
            if (heading := self.names[position]) != name:
                remarks.append(f"{name} is taken to be the column {heading}.")
        return column

    def row_names(self, rows: slice) -> list[str]:
        return list(map(self.row_name, range(self.n)[rows]))

    def position(self, name: str) -> int | None:
        if self.names.count(name) == 1:
            return self.names.index(name)
        if name in self.names:
            raise InputError(f"The data have more than one column called {name}.", hint="Rename one.")
        alike = [place for place, heading in enumerate(self.names) if loosely(heading) == loosely(name)]
        return alike[0] if len(alike) == 1 else None


def loosely(name: str) -> str:
    """A heading without its letter case, and with R's dots for what is no letter or digit."""
    return re.sub(r"[\W_]", ".", unicodedata.normalize("NFKC", name).casefold())


def listing(items: Iterable[object], most: int = 8) -> str:
    """`a, b and c`; a long list is cut short."""
    words = list(map(str, items))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def rows_listing(rows: Sequence[int] | Array) -> str:
    """`row 3` or `rows 3 and 7`, for rows counted from 0."""
    shown = [str(row + 1) for row in rows[:7]]
    more = [f"{len(rows) - 7:,} more"] if len(rows) > 7 else []
    return f"row{'s' * (len(rows) != 1)} {listing(shown + more)}"
