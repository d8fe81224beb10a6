"""Tables from what Python users hold. No frame library is imported: they are known by their methods."""

import numbers
import re
import sys
from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import Any

import numpy as np

from symlm.errors import InputError
from symlm.fitting.data.cells import Spelling, are_plain_words, column_of, look_alike_levels, of_times
from symlm.fitting.data.columns import MISSING, Column, Factor, Numbers, Rows, alphabetical, number_label
from symlm.fitting.data.ratios import WHOLE, Array, Ratios
from symlm.fitting.data.table import Table


def as_table(data: Any, wanted: Collection[str] = ()) -> Table:
    """A table from a pandas, polars or Arrow frame, a dict, a list of records, an array, or a file's name."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | PathLike):
        from symlm.fitting.data.files import read_table

        return read_table(str(data), wanted=wanted)
    if hasattr(type(data), "collect_schema") and hasattr(type(data), "collect"):  # a lazy frame
        data = data.collect()
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return _of_pandas(data)
    if hasattr(data, "get_columns"):
        return _of_columns({series.name: series for series in data.get_columns()})
    if hasattr(data, "column_names"):
        return _of_columns({name: data[name].to_pylist() for name in data.column_names})
    if isinstance(data, Mapping):
        return _of_columns(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _of_columns({name: data[name] for name in data.dtype.names})
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return _of_columns({f"V{j + 1}": column for j, column in enumerate(data.T)})
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return _of_columns({name: [row.get(name) for row in data] for name in names})
    raise InputError(
        f"A {type(data).__name__} is not a table of data.",
        hint="Give a data frame, a dict of columns, a 2-D array or the name of a file.",
    )


def is_table(data: Any) -> bool:
    """As against a single column."""
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    if isinstance(data, np.ndarray):
        return data.ndim == 2 or bool(data.dtype.names)
    return isinstance(data, str | PathLike | Mapping | Table) or hasattr(type(data), "columns")


def assignments(text: str) -> dict[str, str]:
    """One row of data from text such as `wt = 3; g = a`."""
    pairs = [part.partition("=") for part in re.split(r";|,(?=[^=;,]*=)", text) if part.strip()]
    if not pairs or not all(name.strip() and value.strip() for name, _, value in pairs):
        raise InputError(f'Cannot read "{text}" as values.', hint='Write them as in "wt = 3; hp = 120".')
    return {name.strip().strip("`"): value.strip().strip("\"'") for name, _, value in pairs}


def _of_pandas(frame: Any) -> Table:
    keys = frame.columns.tolist()
    names = list(map(str, keys))
    index = frame.index
    return Table(
        names,
        len(index),
        lambda place, remarks: as_column(names[place], frame[keys[place]], remarks),
        lambda row: label if isinstance(label := index[row], str) else str(row + 1),
    )


def _of_columns(given: Mapping[Any, Any]) -> Table:
    columns = {}
    for name, values in given.items():
        if getattr(values, "ndim", 1) == 2:  # a matrix X gives X1, X2...
            columns.update({f"{name}{j + 1}": column for j, column in enumerate(np.asarray(values).T)})
        else:
            columns[str(name)] = values
    sizes = {name: len(values) for name, values in columns.items() if not _is_single(values)}
    n = max(sizes.values(), default=1)
    if short := [name for name, size in sizes.items() if size != n]:
        longest = max(sizes, key=sizes.__getitem__)
        raise InputError(f"Column {short[0]} has {sizes[short[0]]} values, but {longest} has {n}.")
    names = list(columns)

    def read(place: int, remarks: list[str]) -> Column:
        values = columns[names[place]]
        return as_column(names[place], [values] * n if _is_single(values) else values, remarks)

    return Table(names, n, read)


def _is_single(values: Any) -> bool:
    return isinstance(values, str) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0


def as_column(name: str, values: Any, remarks: list[str]) -> Column:
    """A column from a series, an array or a list."""
    if hasattr(values, "iloc"):
        return _of_pandas_series(name, values, remarks)
    if hasattr(values, "null_count") and hasattr(values, "to_physical"):
        return _of_polars_series(name, values, remarks)
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if not isinstance(values, np.ndarray):
        values = list(values)
        kinds = set(map(type, values))
        if kinds == {float} or (kinds == {int} and max(map(abs, values)) < WHOLE):
            return Numbers(np.array(values, dtype=float))
        return _of_objects(name, values, remarks)
    if values.ndim != 1:
        raise InputError(f"{name} has {values.ndim} dimensions, and a column has one.")
    return _of_array(name, values, remarks)


def _of_array(name: str, values: Array, remarks: list[str], owner: object = None) -> Column:
    """Diagnostics are computed later, so the values are copied unless their `owner` never changes them."""
    match values.dtype.kind:
        case "f" if values.itemsize < 8 and len(values) <= 100_000:
            return Numbers(values.astype(str).astype(float))  # 0.1, and not 0.10000000149
        case "f":
            return Numbers(values.astype(float, copy=owner is None), owner=owner)
        case "i" | "u":
            return _of_integers(values)
        case "b":
            return Factor.of_truths(values)
        case "M":
            return of_times(name, (values - np.datetime64(0, "s")) / np.timedelta64(1, "s"), remarks)
        case "m":
            remarks.append(f"{name} holds durations, which count as seconds.")
            return Numbers(values / np.timedelta64(1, "s"))
    return _of_objects(name, values.tolist(), remarks)


def _of_integers(values: Array) -> Numbers:
    if not len(values) or max(int(values.max()), -int(values.min())) < WHOLE:
        return Numbers(values.astype(float))
    kept = values.copy()

    def recipe(rows: Rows, literal: bool) -> Ratios:
        return Ratios((kept[rows].astype(object),))

    return Numbers(values.astype(float), recipe)


def _of_pandas_series(name: str, series: Any, remarks: list[str]) -> Column:
    kind = series.dtype
    if isinstance(kind, np.dtype) and kind.kind != "O":
        copies_on_write = not sys.modules["pandas"].__version__.startswith(("1.", "2."))
        return _of_array(name, series.values, remarks, series if copies_on_write else None)
    if kind.name == "category":
        levels = tuple(map(_label, kind.categories.tolist()))
        return Factor(np.array(series.array.codes, np.intp), levels, "poly" if kind.ordered else "treatment")
    if kind.kind in "iuf":
        return Numbers(series.to_numpy(dtype=float, na_value=np.nan, copy=True))
    if kind.kind == "M" and getattr(kind, "tz", None):
        return _of_array(name, series.dt.tz_convert(None).to_numpy(), remarks)
    try:
        codes, distinct = series.factorize()
    except TypeError as error:
        raise InputError(f"Column {name} holds neither numbers nor words.") from error
    return _of_coded(name, codes, distinct.tolist(), remarks)


def _of_polars_series(name: str, series: Any, remarks: list[str]) -> Column:
    kind = str(series.dtype.base_type())
    if kind in ("String", "Categorical", "Enum"):
        distinct = series.dtype.categories if kind == "Enum" else series.cast(str).drop_nulls().unique()
        coded = series.cast(str).cast(sys.modules["polars"].Enum(distinct)).to_physical()
        codes = coded.cast(int).fill_null(MISSING).to_numpy()
        factor = Factor(codes, tuple(distinct))
        if kind == "String":
            return _of_coded(name, codes, list(distinct), remarks)
        return factor if kind == "Enum" else factor.with_levels(sorted(distinct, key=alphabetical))
    return _of_array(name, series.to_numpy(), remarks, series.clone())


def _of_coded(name: str, codes: Array, distinct: list[Any], remarks: list[str]) -> Column:
    """A frame's column of text or objects, from its distinct values."""
    if distinct and all(isinstance(value, str) for value in distinct):
        # Whole numbers were made text on purpose, as by astype(str).
        if all(value.isdecimal() for value in distinct):
            remarks.append(f"{name} holds digits as text, and is taken as a factor.")
            return Factor(codes, tuple(distinct)).with_levels(sorted(distinct, key=alphabetical))
        if are_plain_words(distinct):
            factor = Factor(codes, tuple(distinct)).with_levels(sorted(distinct, key=alphabetical))
            remarks += filter(None, [look_alike_levels(name, factor)])
            return factor
    return _of_objects(name, np.array([*distinct, None], dtype=object)[codes].tolist(), remarks)


def _of_objects(name: str, values: list[Any], remarks: list[str]) -> Column:
    present = [value for value in values if not _is_missing(value)]
    kinds = set(map(type, present))
    if any(issubclass(kind, list | tuple | dict | set | complex | np.ndarray) for kind in kinds):
        raise InputError(f"Column {name} holds neither real numbers nor words.")
    exact = bool not in kinds and all(issubclass(kind, numbers.Rational | Decimal) for kind in kinds)
    if exact and all(abs(value) < 1e300 for value in present):
        return Numbers.of_fractions(
            [None if _is_missing(value) else Fraction(str(value)) for value in values]
        )
    cells = ["" if _is_missing(value) else _cell(value) for value in values]
    return column_of(name, lambda: cells, Spelling(), remarks)


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | Decimal):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _cell(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _label(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return number_label(value) if isinstance(value, float) else str(value)
