"""The standard results that a step may cite. The core confirms each in the claim's own model first.

They are listed from the most basic on, and a claim that is one of them may cite only earlier ones.
"""

import re
from functools import cache
from typing import NamedTuple

from symlm.steps.definitions import for_model_c
from symlm.syntax.parser import parse_claim
from symlm.syntax.printer import show
from symlm.syntax.tree import Chain, Node


class Fact(NamedTuple):
    left: Node
    right: Node
    reason: str
    place: int


_SHORTCUT = "the shortcut formula for a centred sum"
_NORMAL = "the normal equations"
_FACTS = {
    "yhat = H y": "the definitions of `b` and `H`",
    "e = M y": "the residuals are `y - H y`",
    "h[i] = X[i]'inv(X'X) X[i]": "the definition of `H`",
    "X[i]'inv(X'X) X[i] = h[i]": "the definition of `h[i]`",
    "SSE = e'e": "the definition of `SSE`",
    "SST = Syy": "the definition of `Syy`",
    "mean(yhat) = ybar": "`e = y - yhat` adds up to zero, by the first normal equation",
    "Sxx = sum(x[i]^2) - n xbar^2": _SHORTCUT,
    "Sxy = sum(x[i] y[i]) - n xbar ybar": _SHORTCUT,
    "Syy = sum(y[i]^2) - n ybar^2": _SHORTCUT,
    "inv(X'X) X'X = I": "the inverse cancels `X'X`",
    "SSE_C = SST": "Model C fits only the mean",
    "p_C = 1": "Model C has one coefficient",
    "J = one one'": "the definition of `J`",
    "one'one = n": "`one` has `n` entries",
    "one'y = n ybar": "the definition of `ybar`",
    "H' = H": "`H` is symmetric",
    "H H = H": "`H` is idempotent",
    "H X = X": "`H` leaves the columns of `X` as they are",
    "M' = M": "`M` is symmetric",
    "M X = 0": "`M X = 0`",
    "M M = M": "`M` is idempotent",
    "X'X b = X'y": _NORMAL,
    "X'e = 0": _NORMAL,
    "H one = one": "`one` is a column of `X`, and `H X = X`",
    "M one = 0": "`one` is a column of `X`, and `M X = 0`",
    "H X_C = X_C": "the columns of `X_C` lie in the span of `X`, and `H X = X`",
    "H H_C = H_C": "Model C is nested in the model",
    "e = M eps": "`y = X beta + eps`, and `M X = 0`",
    "SSE = y'M y": "`e = M y`, and `M` is symmetric and idempotent",
    "SSE = eps'M eps": "`e = M eps`, and `M` is symmetric and idempotent",
    "SST = y'(I - J/n) y": "`I - J/n` subtracts the mean",
    "SSR = y'(H - J/n) y": "`yhat - ybar` is `(H - J/n) y`, and that matrix is symmetric and idempotent",
    "sum(h[i]) = tr(H)": "a trace is the sum of the diagonal",
    "sum(H[i, j], j) = 1": "this is row `i` of `H one = one`, which holds because `one` is a column of `X`",
    "sum(H[i, j]^2, j) = h[i]": "this is entry `i` on the diagonal of `H H' = H`",
    "sum(H[i, i]) = tr(H)": "a trace is the sum of the diagonal",
    "rank(H) = tr(H)": "an idempotent matrix's rank is its trace",
    "SSR = SST - SSE": "the decomposition `SST = SSR + SSE`",
    "cor(y, yhat) = sqrt(SSR/SST)": "`e` is orthogonal to `yhat`, so their centred products add up to `SSR`",
    "SSE_C - SSE = sum((yhat[i] - yhat_C[i])^2)": "`e_C = e + (yhat - yhat_C)`, and these are orthogonal",
    "inv(X'X)[j, j] = VIF[j]/(X[,j]'X[,j] - n mean(X[,j])^2)": (
        "this entry is one over the `SSE` of column `j` regressed on the others"
    ),
    "loo(MSE, i) = loo(SSE, i)/(n - p - 1)": "the definition of `MSE`, with one case fewer",
    "loo(s, i) = sqrt(loo(SSE, i)/(n - p - 1))": "the definition of `s`, with one case fewer",
    "loo(ybar, i) = (sum(y[j], j) - y[i])/(n - 1)": "the mean of the other cases",
    "loo(b, i) = inv(X'X - X[i] X[i]') (X'y - X[i] y[i])": "take case `i` out of `X'X` and `X'y`",
    "inv(X'X - X[i] X[i]') = inv(X'X) + inv(X'X) X[i] X[i]'inv(X'X)/(1 - h[i])": (
        "the Sherman-Morrison formula"
    ),
    "loo(b, i) = b - inv(X'X) X[i] e[i]/(1 - h[i])": "the leave-one-out formula for `b`",
    "b - loo(b, i) = inv(X'X) X[i] e[i]/(1 - h[i])": "the leave-one-out formula for `b`",
    "y[i] - X[i]'loo(b, i) = e[i]/(1 - h[i])": "the leave-one-out formula for `b`, times row `i` of `X`",
    "loo(SSE, i) = SSE - e[i]^2/(1 - h[i])": "put the leave-one-out formula for `b` into the sum of squares",
}

# Quantities that are never negative, each as the sum of squares that shows it.
_SQUARES = {
    "SST - SSE = SSR": "the decomposition `SST = SSR + SSE`",
    "SSE_C - SSE = sum((yhat[i] - yhat_C[i])^2)": "`e_C = e + (yhat - yhat_C)`, and these two are orthogonal",
    "h[i] = sum(H[i, j]^2, j)": "`H` is symmetric and idempotent",
    "1 - h[i] = sum(M[i, j]^2, j)": "`M` is symmetric and idempotent",
    "h[i] - 1/n = sum((H[i, j] - 1/n)^2, j)": "`H - J/n` is symmetric and idempotent",
    "SSE - e[i]^2/(1 - h[i]) = loo(SSE, i)": "the leave-one-out formula for `SSE`",
}


def _read(table: dict[str, str]) -> list[Fact]:
    chains = [(parse_claim(text), reason) for text, reason in table.items()]
    return [
        Fact(c.sides[0], c.sides[1], reason, at)
        for at, (c, reason) in enumerate(chains)
        if isinstance(c, Chain)
    ]


@cache
def facts() -> list[Fact]:
    return _read(_FACTS)


@cache
def facts_of_model_c() -> list[Fact]:
    own = [fact for fact in facts() if not re.search("_C|loo", show(fact.left))]
    renamed = [
        Fact(for_model_c(f.left), for_model_c(f.right), f"{f.reason}, in Model C", f.place) for f in own
    ]
    return [new for old, new in zip(own, renamed, strict=True) if new.left != old.left]


@cache
def squares() -> list[Fact]:
    return _read(_SQUARES)
