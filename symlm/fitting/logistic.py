"""Logistic regression, by iteratively reweighted least squares."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from symlm.documents import model
from symlm.documents.formats import Shown
from symlm.errors import InputError
from symlm.fitting.data.frames import as_table
from symlm.fitting.data.ratios import Array
from symlm.fitting.data.table import listing, rows_listing
from symlm.fitting.design.building import Contrasts, Design, build
from symlm.fitting.design.formulas import parsed
from symlm.fitting.design.matrix import Matrix
from symlm.fitting.display import report
from symlm.fitting.results import Labelled, Results, labelled, plain, printed, remark_blocks
from symlm.fitting.solvers.choice import solve
from symlm.fitting.solvers.fields import FLOATS
from symlm.fitting.solvers.solution import Solution
from symlm.fitting.statistics import distributions, prediction
from symlm.fitting.statistics.assumptions import by_case
from symlm.fitting.statistics.remarks import about_aliases

MAX_ITERATIONS = 100
_SETTLED = 1e-12  # change in the deviance, relative to it
_DRIFT = 0.1  # log-odds that still move by this much once the deviance has settled are off to infinity
_RUNAWAY = 1e3  # a standard error, in log-odds over the column's spread, of an estimate that does not exist


def glm(
    formula: str, data: Any, family: str = "binomial", weights: Any = None, *, contrasts: Contrasts = None
) -> "Logistic":
    """Fits a logistic regression. The response has two values, or is a share of `weights` trials."""
    if str(family).lower().removesuffix("()") not in ("binomial", "logistic", "logit"):
        raise InputError(
            f"glm fits the binomial family, and not {family}.", hint="For normal errors, use lm."
        )
    written = parsed(formula)
    table = as_table(data, written.names)
    return Logistic(build(written.terms(table.names), table, weights, contrasts, binary=True), written.text)


class _Maximum(NamedTuple):
    solution: Solution
    eta: Array
    deviance: float
    iterations: int
    is_separated: bool


class LogisticCoefficient(NamedTuple):
    estimate: float
    se: float
    z: float
    p: float


class Logistic(Shown):
    def __init__(self, design: Design, formula: str) -> None:
        self.design, self.formula, matrix = design, formula, design.matrix
        self.title = f"Logistic regression: {formula}"
        self.y = FLOATS.column(design.y, matrix.rows)
        self.weights = FLOATS.column(matrix.weights, matrix.rows) if matrix.weights else np.ones(matrix.n)
        self._offset = FLOATS.column(design.offset, matrix.rows) if design.offset else np.zeros(matrix.n)
        if len(outside := matrix.row_numbers[(self.y < 0) | (self.y > 1)]):
            raise InputError(
                f"A logistic response lies from 0 to 1, but {design.y.label} "
                f"does not in {rows_listing(outside)}."
            )
        self._best = best = self._maximise(matrix, self._offset)
        self.solution, self.deviance, self.iterations = best.solution, best.deviance, best.iterations
        self.labels = [matrix.columns[j].label for j in self.solution.kept]
        self.n, self.p = matrix.n, len(self.labels)
        self.df_error = self.n - self.p
        self.fitted = special.expit(best.eta)
        se = np.sqrt(self.solution.inverse_diagonal)
        spreads = np.abs(matrix.floats()).mean(axis=0)[self.solution.kept] if best.is_separated else 0
        self._exists = se * spreads < _RUNAWAY
        self.b, self.se = (
            labelled(np.where(self._exists, a, np.nan), self.labels) for a in (self.solution.b, se)
        )
        self.z = labelled(self.b / self.se, self.labels)
        self.pvalues = labelled(2 * distributions.normal_cdf(-np.abs(self.z)), self.labels)

    def _deviance(self, eta: Array) -> float:
        y = self.y
        saturated = special.xlogy(y, y) + special.xlogy(1 - y, 1 - y)
        return float(
            2 * self.weights @ (saturated - y * special.log_expit(eta) - (1 - y) * special.log_expit(-eta))
        )

    def _maximise(self, matrix: Matrix, offset: Array) -> _Maximum:
        eta = special.logit((self.weights * self.y + 0.5) / (self.weights + 1))
        deviance = math.inf
        for iteration in range(1, MAX_ITERATIONS + 1):
            mean, rest = special.expit(eta), special.expit(-eta)
            variance = np.maximum(mean * rest, 1e-18)
            working = by_case(
                matrix, "the log-odds", eta - offset + (self.y * rest - (1 - self.y) * mean) / variance
            )
            weights = by_case(matrix, "the weights", self.weights * variance)
            solution = solve(replace(matrix, response=working, weights=weights), method="float")
            move = solution.project(replace(matrix, response=None, weights=None))[0] + offset - eta
            drift, before, share = float(np.abs(move).max()), deviance, 1.0
            while (deviance := self._deviance(eta + share * move)) > before * (
                1 + 1e-9
            ) + 1e-9 and share > 1e-9:
                share /= 2  # Newton's step overshot
            eta = eta + share * move
            if abs(before - deviance) < _SETTLED * (deviance + 0.1):
                return _Maximum(solution, eta, deviance, iteration, drift > _DRIFT)
        raise InputError(f"The logistic fit has not settled after {MAX_ITERATIONS} iterations.")

    @property
    def coefficients(self) -> dict[str, LogisticCoefficient | None]:
        rows = map(LogisticCoefficient, *(a.tolist() for a in (self.b, self.se, self.z, self.pvalues)))
        by_label = dict(zip(self.labels, rows, strict=True))
        return {column.label: by_label.get(column.label) for column in self.design.matrix.columns}

    @cached_property
    def null_deviance(self) -> float:
        matrix = self.design.matrix
        return self._maximise(
            replace(matrix, columns=matrix.columns[: matrix.intercept]), self._offset
        ).deviance

    @cached_property
    def loglik(self) -> float:
        y, w = self.y, self.weights
        ways = -np.log1p(w) - special.betaln(w * y + 1, w * (1 - y) + 1)
        return float(ways.sum() + w @ (special.xlogy(y, y) + special.xlogy(1 - y, 1 - y)) - self.deviance / 2)

    @property
    def AIC(self) -> float:
        return -2 * self.loglik + 2 * self.p

    @property
    def BIC(self) -> float:
        return -2 * self.loglik + math.log(self.n) * self.p

    def vcov(self) -> Labelled:
        return labelled(
            np.where(np.outer(self._exists, self._exists), self.solution.inverse(), np.nan), self.labels
        )

    def confint(self, level: float = 0.95) -> Results:
        """Profile likelihood intervals, as R gives."""
        reach = distributions.normal_critical(level)
        ends = {
            side: [self._end(j, sign * reach) for j in range(self.p)]
            for side, sign in (("lower", -1), ("upper", 1))
        }
        return Results(f"{100 * level:g}% profile likelihood intervals", self.labels, ends, self._separation)

    def _end(self, at: int, z: float) -> float:
        from scipy.optimize import brentq

        if not self._exists[at]:
            return math.nan
        matrix = self.design.matrix
        others = [matrix.columns[j] for j in self.solution.kept]
        x = FLOATS.column(others.pop(at), matrix.rows)

        def excess(b: float) -> float:
            return (
                self._maximise(replace(matrix, columns=others), self._offset + b * x).deviance
                - self.deviance
                - z**2
            )

        near, far = self.b[at], self.b[at] + z * self.se[at]
        while excess(far) < 0:
            near, far = far, far + (far - self.b[at]) / 2
        return float(brentq(excess, near, far, xtol=1e-9 * self.se[at]))

    def predict(self, new: Any = None, level: float = 0.95) -> Results:
        """Probabilities, with intervals that are made on the scale of the log-odds."""
        table = self.design.table if new is None else prediction.new_table(self.design, new)
        remarks = self._separation + prediction.extrapolation(self.design, table)
        eta, spread = prediction.linear_predictor(self.design, self.solution, FLOATS, table, remarks)
        margin = distributions.normal_critical(level) * np.sqrt(spread)
        chances = {"fit": eta, "lower": eta - margin, "upper": eta + margin}
        columns = {name: special.expit(values) for name, values in chances.items()} | {"log_odds": eta}
        title = f"Probabilities, with {100 * level:g}% confidence intervals"
        return Results(title, table.row_names, columns, remarks)

    @property
    def _separation(self) -> list[str]:
        if not self._best.is_separated:
            return []
        names = listing(label for label, exists in zip(self.labels, self._exists, strict=True) if not exists)
        return [
            "The predictors separate the outcomes, so the likelihood has no "
            f"maximum: no estimate exists for {names}."
        ]

    @property
    def remarks(self) -> list[str]:
        successes = self.y * self.weights
        odd = ["The response times the weights is not a whole number of successes."]
        odd *= not np.allclose(successes, np.rint(successes), rtol=0, atol=1e-3)
        return [*self.design.remarks, *about_aliases(self.design, self.solution), *self._separation, *odd]

    def to_dict(self) -> dict[str, Any]:
        names = ("n", "p", "df_error", "deviance", "null_deviance", "loglik", "AIC", "BIC", "iterations")
        return {
            "formula": self.formula,
            "coefficients": report.coefficients_as_json(self.coefficients),
            **{name: plain(getattr(self, name)) for name in names},
            "dropped": report.dropped_rows(self.design),
            "remarks": self.remarks,
        }

    def summary(self) -> "Logistic":
        return self

    def blocks(self) -> list[model.Block]:
        null_df = self.n - self.design.matrix.intercept
        measures = [
            ["Residual deviance", printed(self.deviance), f"on {self.df_error:,} degrees of freedom"],
            ["Null deviance", printed(self.null_deviance), f"on {null_df:,} degrees of freedom"],
            ["AIC", printed(self.AIC), f"BIC {printed(self.BIC)}"],
        ]
        return [report.coefficient_table(self.coefficients, "z"), model.Table([], measures, "lrl")]

    def document(self) -> model.Document:
        return model.Document(self.title, [*self.blocks(), *remark_blocks(self.remarks)])
