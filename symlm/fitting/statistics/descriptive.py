"""Summaries of single columns, and correlations."""

import math
from itertools import combinations
from typing import Any

import numpy as np

from symlm.errors import InputError
from symlm.fitting.data.columns import Factor
from symlm.fitting.data.frames import as_table, is_table
from symlm.fitting.data.table import Table
from symlm.fitting.design.building import build
from symlm.fitting.design.formulas import parsed
from symlm.fitting.results import Record, Results
from symlm.fitting.solvers.fields import floats
from symlm.fitting.statistics import distributions
from symlm.fitting.statistics.estimates import Estimates

NORMAL_MAD = 1.4826  # R's factor, with which the MAD estimates the SD of a normal distribution


def describe(data: Any, *columns: str) -> Record | Results:
    """Centre and spread: of a list of numbers, or of a table's columns (by default, all the numeric ones)."""
    if not is_table(data):
        return _summary(as_table({"x": data}), "x")
    table = as_table(data, columns)
    summaries = {name: _summary(table, name) for name in columns or _numeric(table)}
    rows = {name: _one_mode(summary.values) for name, summary in summaries.items()}
    remarks = dict.fromkeys(remark for summary in summaries.values() for remark in summary.remarks)
    statistics = next(iter(rows.values()))
    return Results(
        "Summary", list(rows), {key: [row[key] for row in rows.values()] for key in statistics}, [*remarks]
    )


def _one_mode(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key != "modes"}


def _numeric(table: Table) -> list[str]:
    columns = {name: table.column(name) for name in table.names}
    if names := [
        name for name, column in columns.items() if not isinstance(column, Factor) or column.objection
    ]:
        return names
    raise InputError("The data have no column of numbers.")


def _fit(table: Table, response: str, *predictors: str) -> Estimates:
    """Moments come from a least squares fit in exact arithmetic."""
    y, *xs = (
        f"`{name}`" if table.position(name) is not None else f"I({name})" for name in (response, *predictors)
    )
    return Estimates(build(parsed(f"{y} ~ {' + '.join(['1', *xs])}").terms(()), table), method="exact")


def _summary(table: Table, name: str) -> Record:
    fit = _fit(table, name)
    x, mean, remarks = floats(fit.y), float(fit.b[0]), list(fit.design.remarks)
    low, q1, median, q3, high = np.quantile(x, [0, 0.25, 0.5, 0.75, 1]).tolist()
    distinct, counts = np.unique(x, return_counts=True)
    modes = distinct[counts == counts.max()].tolist() if counts.max() > 1 or fit.n == 1 else []
    if len(modes) != 1:
        remarks.append(
            f"{name} has {len(modes)} modes; the smallest is given."
            if modes
            else f"{name} has no mode: no value repeats."
        )
    if not mean:
        remarks.append(f"The mean of {name} is 0, so its coefficient of variation is undefined.")
    if fit.n == 1:
        remarks.append(f"{name} has one value, so its spread is undefined.")
    values = {
        "n": fit.n,
        "mean": mean,
        "median": median,
        "mode": modes[0] if modes else math.nan,
        "modes": modes,
        "var": fit.MSE,
        "sd": fit.s,
        "mad": NORMAL_MAD * float(np.median(np.abs(x - median))),
        "mean_abs_dev": float(np.abs(fit.e).mean()),
        "cv": fit.field.ratio(fit.s, mean),
        "min": low,
        "q1": q1,
        "q3": q3,
        "max": high,
    }
    return Record(f"Summary of {name}", values, remarks)


def _pair(x: Any, y: Any, data: Any) -> Estimates:
    fit = _fit(as_table({"x": x, "y": y}), "y", "x") if data is None else _fit(as_table(data, [x, y]), y, x)
    if any(isinstance(value, Factor) and not value.logical for value in fit.design.values):
        raise InputError("A correlation needs two columns of numbers.")
    return fit


def correlation(fit: Estimates) -> Any:
    """Of the response with the only predictor, in a fit with an intercept."""
    if fit.k != 1:
        return fit.field.nan if fit.design.terms.terms else fit.field.number(1)
    return fit.field.sqrt(fit.R2) * (-1 if fit.b[1] < 0 else 1)


def cov(x: Any, y: Any, data: Any = None) -> float:
    """The sample covariance of two lists of numbers, or of two columns of `data`."""
    fit = _pair(x, y, data)
    return float(fit.field.ratio(centred_products(fit), fit.n - 1))


def centred_products(fit: Estimates) -> Any:
    """Sxy, in a fit with an intercept and one predictor."""
    return fit.field.scalar(fit.b[1] * fit.solution.lengths[1] if fit.k else 0)


def cor(data: Any, *columns: Any) -> Any:
    """Pearson's correlation of two lists of numbers, or the matrix for a table's columns, pair by pair."""
    if not is_table(data):
        if len(columns) != 1:
            raise InputError("cor takes two lists of numbers, or a table and the names of its columns.")
        return correlation(_pair(data, columns[0], None))
    table = as_table(data, columns)
    names = list(columns or _numeric(table))
    matrix, remarks = np.eye(len(names)), list[str]()
    for (i, x), (j, y) in combinations(enumerate(names), 2):
        fit = _pair(x, y, table)
        matrix[i, j] = matrix[j, i] = correlation(fit)
        remarks += [*fit.design.remarks, *[_CONSTANT] * math.isnan(matrix[i, j])]
    return Results("Correlations", names, dict(zip(names, matrix, strict=True)), [*dict.fromkeys(remarks)])


_CONSTANT = "A column that is constant has no correlation."


def cor_test(
    x: Any, y: Any, data: Any = None, *, level: float = 0.95, alternative: str = "two.sided"
) -> Record:
    """Pearson's correlation with its t test and Fisher's interval, for two lists or two columns of `data`."""
    side, level = distributions.checked_alternative(alternative), distributions.checked_level(level)
    fit = _pair(x, y, data)
    r, remarks = correlation(fit), list(fit.design.remarks)
    t = float(fit.t[1]) if fit.k == 1 else math.nan
    remarks += [_CONSTANT] if math.isnan(r) else fit.reasons("t")
    remarks += ["The interval needs four cases."] * (fit.n < 4)
    margin = (
        distributions.normal_critical(level) if side == "two.sided" else distributions.normal_quantile(level)
    )
    margin /= math.sqrt(fit.n - 3) if fit.n > 3 else math.nan
    z = math.asinh(t / math.sqrt(fit.df_error or math.nan))  # atanh(r), without its cancellation near 1
    values = {
        "r": r,
        "t": t,
        "df": fit.n - 2,
        "p": float(distributions.t_pvalue(t, fit.df_error, side)),
        "lower": -1.0 if side == "less" else math.tanh(z - margin),
        "upper": 1.0 if side == "greater" else math.tanh(z + margin),
    }
    return Record(f"Pearson's correlation, with its {100 * level:g}% interval", values, remarks)
