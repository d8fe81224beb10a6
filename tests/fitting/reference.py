"""R's results, and how closely ours must agree with them."""

import json
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent


def cases(name):
    return [json.loads(line) for line in (HERE / name).read_text().splitlines()]


def data(name):
    return name if name in ("cars", "mtcars") else HERE / "r" / f"{name}.csv"


def agree(found, expected, digits=9):
    """Entry by entry, with None for NaN. Only what is rounding noise in R is not held to its own size."""
    found, expected = np.array(found, dtype=float), np.array(expected, dtype=float)
    assert found.shape == expected.shape
    noise = 1e-13 * np.nanmax(np.abs(expected), initial=0) if expected.size > 1 else 0
    np.testing.assert_allclose(found, expected, rtol=10.0**-digits, atol=noise, equal_nan=True)
