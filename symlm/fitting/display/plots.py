"""The fitted line and R's diagnostic panels, as figures of the document model."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from symlm.documents.model import Colour, Curve, Dots, Figure, Label, Point
from symlm.errors import InputError
from symlm.fitting.data.columns import Factor, Numbers
from symlm.fitting.data.ratios import Array
from symlm.fitting.data.table import listing
from symlm.fitting.design.formulas import names_in
from symlm.fitting.results import printed
from symlm.fitting.solvers.fields import floats
from symlm.fitting.statistics import prediction
from symlm.fitting.statistics.distributions import normal_quantile
from symlm.fitting.statistics.influence import Influence

USUAL_PANELS = (1, 2, 3, 5)
MAX_DOTS = 4_000  # past this, evenly spaced cases stand for the rest, and the extremes are kept
_NAMED = 3  # cases labelled in a panel

Mark = Curve | Dots | Label


def _points(x: Any, y: Any) -> list[Point]:
    x, y = np.broadcast_arrays(floats(x), floats(y))
    keep = np.isfinite(x) & np.isfinite(y)
    return list(zip(x[keep].tolist(), y[keep].tolist(), strict=True))


def _shown(x: Array, y: Array) -> Array:
    if len(x) <= MAX_DOTS:
        return np.arange(len(x))
    extremes = [np.argsort(values)[np.r_[:50, -50:0]] for values in (x, y)]
    return np.unique(np.concatenate([np.linspace(0, len(x) - 1, MAX_DOTS).astype(int), *extremes]))


def _dots(x: Array, y: Array, colour: Colour = "ink") -> Dots:
    cases = _shown(x, y)
    return Dots(_points(x[cases], y[cases]), colour)


def numeric_predictors(fit: Influence) -> list[str]:
    design = fit.design
    as_numbers = (at for at in design.terms.used if not isinstance(design.values[at], Factor))
    names = {name for at in as_numbers for name in names_in(design.terms.variables[at])}
    return [name for name in prediction.predictor_names(design) if name in names]


def fitted_line(fit: Influence, name: str | None = None, level: float = 0.95) -> Figure:
    """Other numeric predictors are held at their means, and factors at their commonest levels."""
    design, choices = fit.design, numeric_predictors(fit)
    name = name or next(iter(choices), None)
    if name is None or name not in choices:
        raise InputError(
            "A fitted line needs a numeric predictor.", hint=(choices and f"Choose {listing(choices)}.") or ""
        )
    rows, held = design.matrix.rows, dict[str, Any]()
    offsets = [
        other for node in design.terms.offsets for other in names_in(node) if other in design.table.names
    ]
    for other in dict.fromkeys([*prediction.predictor_names(design), *offsets]):
        column = design.table.column(other)
        if isinstance(column, Factor):
            held[other] = column.levels[np.bincount(column.codes[rows]).argmax()]
        else:
            distinct, counts = np.unique(column.floats(rows), return_counts=True)
            held[other] = float(
                column.floats(rows).mean() if other in choices + offsets else distinct[counts.argmax()]
            )
    along = design.table.column(name)
    assert isinstance(along, Numbers)
    x = along.floats(rows)
    grid = np.linspace(x.min(), x.max(), 80)
    rough = Influence(design) if fit.field.is_exact else fit
    marks: list[Mark] = [_dots(x, floats(fit.y))]
    bands: list[tuple[str, Colour]] = [("prediction", "grey"), ("confidence", "blue")]
    for interval, colour in bands:
        band = prediction.predict(rough, held | {name: grid}, interval, level, fit.weights.mean())
        marks += [
            Curve(_points(grid, end), colour, dashed=True) for end in (band.lower, band.upper) if fit.SSE
        ]
    marks.append(Curve(_points(grid, band.fit), "blue"))
    caption = f"Fitted line, with {100 * level:g}% confidence (inner) and prediction (outer) bands"
    if others := [f"{other} = {printed(value)}" for other, value in held.items() if other != name]:
        caption += f", at {listing(others)}"
    return Figure(caption, marks, (name, design.y.label))


def panels(fit: Influence, which: int | Sequence[int] | None = None) -> list[Figure]:
    numbers = USUAL_PANELS if which is None else [which] if isinstance(which, int) else which
    if not numbers or not all(number in range(1, 7) for number in numbers):
        raise InputError("The panels are numbered from 1 to 6.")
    if not fit.SSE:
        raise InputError("The fit is perfect, so there are no residuals to plot.")
    return [_panel(fit, number) for number in numbers]


def _panel(fit: Influence, number: int) -> Figure:
    yhat, e, r, h, cook = map(floats, (fit.yhat, fit.weighted_e, fit.rstandard, fit.h, fit.cook))
    guides: list[Mark]
    match number:
        case 1:
            caption, axes, x, y, size = (
                "Residuals against fitted values",
                ("Fitted value", "Residual"),
                yhat,
                e,
                e,
            )
            guides = [_level(x), _smooth(x, y)]
        case 2:
            caption, axes = "Normal Q-Q", ("Normal quantile", "Standardised residual")
            x, y, size = _normal_scores(r), r, r
            guides = [_quartile_line(x, y)]
        case 3:
            caption, axes = "Scale and location", ("Fitted value", "√|standardised residual|")
            x, y, size = yhat, np.sqrt(np.abs(r)), r
            guides = [_smooth(x, y)]
        case 4:
            caption, axes, x, y, size = (
                "Cook's distance",
                ("Case", "Cook's distance"),
                np.arange(1.0, fit.n + 1),
                cook,
                cook,
            )
            guides = (
                [Curve([(at, 0), (at, top)], "grey") for at, top in _points(x, y)] if fit.n <= 500 else []
            )
        case 5:
            caption, axes, x, y, size = (
                "Residuals against leverage",
                ("Leverage", "Standardised residual"),
                h,
                r,
                cook,
            )
            guides = [_level(x[h < 1]), _smooth(x, y), *_cook_contours(fit.p, h[h < 1], r[h < 1])]
        case _:
            caption, axes = "Cook's distance against leverage", ("h/(1 − h)", "Cook's distance")
            x, y, size = h / np.where(h < 1, 1 - h, np.nan), cook, cook
            guides = [_smooth(x, y)]
    named = [
        case for case in np.argsort(-np.nan_to_num(np.abs(size)))[:_NAMED] if np.isfinite(x[case] + y[case])
    ]
    labels = [
        Label((float(x[case]), float(y[case])), name, "grey", _side(case, named, x, y))
        for case, name in zip(named, fit.case_names(named), strict=True)
    ]
    return Figure(caption, [*guides, _dots(x, y), *labels], axes)


def _side(case: int, named: list[int], x: Array, y: Array) -> Literal["start", "end"]:
    """A label points away from another at its height, and otherwise towards the middle."""
    width, height = (np.nanmax(values) - np.nanmin(values) for values in (x, y))
    beside = [
        other
        for other in named
        if 0 < abs(x[other] - x[case]) < width / 4 and abs(y[other] - y[case]) < height / 20
    ]
    goes_left = x[beside[0]] > x[case] if beside else x[case] > np.nanmin(x) + width / 2
    return "end" if goes_left else "start"


def _level(x: Array) -> Curve:
    return Curve(_points([x.min(), x.max()], 0), "grey", dashed=True)


def _normal_scores(values: Array) -> Array:
    """R's plotting positions."""
    n = np.isfinite(values).sum()
    a = 3 / 8 if n <= 10 else 1 / 2
    ranks = np.argsort(np.argsort(values, kind="stable")) + 1
    return np.where(np.isfinite(values), normal_quantile((ranks - a) / (n + 1 - 2 * a)), np.nan)


def _quartile_line(x: Array, y: Array) -> Curve:
    low, high = np.nanquantile(y, [0.25, 0.75])
    ends = np.array([np.nanmin(x), np.nanmax(x)])
    return Curve(
        _points(ends, (low + high) / 2 + ends * (high - low) / (2 * normal_quantile(0.75))), "grey", True
    )


def _cook_contours(p: int, h: Array, r: Array) -> list[Mark]:
    grid, marks = np.linspace(max(h.min(), 1e-9), h.max(), 60), list[Mark]()
    for distance in (0.5, 1):
        height = np.sqrt(distance * p * (1 - grid) / grid)
        for curve in (height, -height):
            inside = (curve > r.min() - 0.5) & (curve < r.max() + 0.5)
            if len(points := _points(grid[inside], curve[inside])) > 1:
                marks += [
                    Curve(points, "red", dashed=True),
                    Label(points[0], f"D = {distance:g}", "red", "end"),
                ]
    return marks


def _smooth(x: Array, y: Array) -> Curve:
    spaced = slice(None, None, 1 + len(x) // 500)
    x, y = np.array(sorted(_points(x[spaced], y[spaced]))).reshape(-1, 2).T
    return Curve(_points(x, lowess(x, y)) if len(x) > 3 and x[-1] - x[0] > 1e-9 * abs(x[0]) else [], "red")


def lowess(x: Array, y: Array, span: float = 2 / 3, rounds: int = 3) -> Array:
    """Cleveland's robust locally weighted lines, with R's defaults."""
    offsets = x - x[:, None]
    reach = np.sort(np.abs(offsets), axis=1)[:, max(2, int(span * len(x) + 1e-7)) - 1, None]
    nearness = np.clip(1 - (np.abs(offsets) / np.maximum(reach, 1e-12 * np.ptp(x))) ** 3, 0, 1) ** 3
    trust = np.ones(len(x))
    for _ in range(rounds + 1):
        w = nearness * trust + 1e-300 * np.eye(len(x))
        w /= w.sum(axis=1, keepdims=True)
        centre = (w * offsets).sum(axis=1)
        centred = offsets - centre[:, None]
        variance = (w * centred**2).sum(axis=1)
        slope = (w * centred) @ y / np.where(variance > (1e-3 * np.ptp(x)) ** 2, variance, np.inf)
        fitted: Array = w @ y - slope * centre
        if not (limit := 6 * np.median(np.abs(y - fitted))):
            break
        trust = np.clip(1 - ((y - fitted) / limit) ** 2, 0, 1) ** 2
    return fitted
