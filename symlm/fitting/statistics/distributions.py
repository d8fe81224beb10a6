"""Tail areas and quantiles of t, F, chi-squared and the normal, for numbers or arrays."""

from typing import Any

import numpy as np
from scipy import special

from symlm.errors import InputError

ALTERNATIVES = ("two.sided", "less", "greater")


def checked_level(level: Any) -> float:
    if isinstance(level, str) or not 0 < level < 1:
        raise InputError(f"A confidence level lies between 0 and 1, as 0.95 does; {level!r} does not.")
    return float(level)


def checked_alternative(alternative: str) -> str:
    spelled = str(alternative).replace("-", ".").replace("_", ".")
    if spelled not in ALTERNATIVES:
        raise InputError(f"The alternative is one of {', '.join(ALTERNATIVES)}, and not {alternative}.")
    return spelled


def t_pvalue(t: Any, df: float, alternative: str = "two.sided") -> Any:
    if alternative == "two.sided" or (side := checked_alternative(alternative)) == "two.sided":
        return 2 * special.stdtr(df, -np.abs(t))
    return special.stdtr(df, t if side == "less" else -t)


def t_quantile(probability: float, df: float) -> float:
    return float(special.stdtrit(df, probability))


def t_critical(level: float, df: float) -> float:
    """The multiple of a standard error on each side of an interval."""
    return -t_quantile((1 - checked_level(level)) / 2, df)


def f_pvalue(F: Any, df1: Any, df2: Any) -> Any:
    return special.fdtrc(df1, df2, F)


def f_quantile(probability: float, df1: float, df2: float) -> float:
    return float(special.fdtri(df1, df2, probability))


def chi_square_pvalue(statistic: Any, df: Any) -> Any:
    return special.chdtrc(df, statistic)


def normal_cdf(z: Any) -> Any:
    return special.ndtr(z)


def normal_quantile(probability: Any) -> Any:
    return special.ndtri(probability)


def normal_critical(level: float) -> float:
    return -float(normal_quantile((1 - checked_level(level)) / 2))
