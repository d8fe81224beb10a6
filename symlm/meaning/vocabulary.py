"""Every named quantity, defined once, in the claim language itself.

The prover, the exact evaluator, the printers and the manual all read these tables. A definition is
read for one regression, whose response is `y`; `name_C` and `lm(...).name` read it for another.
"""

import unicodedata
from collections.abc import Set
from functools import cache
from typing import NamedTuple

from symlm.syntax.parser import parse_expression
from symlm.syntax.tree import Node


class Quantity(NamedTuple):
    name: str
    symbol: str  # in LaTeX
    title: str
    definition: str = ""  # empty for what the model itself supplies
    entry: str = ""  # the index, where the definition gives one entry of a vector
    without_intercept: str = ""  # set where the definition differs then
    aliases: tuple[str, ...] = ()

    def body(self, intercept: bool = True) -> Node:
        return _parsed(self.definition if intercept else self.without_intercept or self.definition)


_parsed = cache(parse_expression)

QUANTITIES = (
    # The model
    Quantity("n", "n", "number of cases"),
    Quantity("p", "p", "number of coefficients, the intercept included"),
    Quantity("k", "k", "number of coefficients other than the intercept", "p - 1", without_intercept="p"),
    Quantity("y", "y", "response"),
    Quantity("X", "X", "design matrix"),
    Quantity("I", "I", "identity matrix of the size that fits"),
    Quantity("one", r"\mathbf{1}", "vector of n ones"),
    Quantity("J", "J", "matrix of ones", "one one'"),
    Quantity("beta", r"\beta", "true coefficients", aliases=("β",)),
    Quantity("sigma", r"\sigma", "standard deviation of the errors", aliases=("σ",)),
    Quantity("eps", r"\varepsilon", "errors", "y - X beta", aliases=("ε", "epsilon")),
    Quantity("eps0", r"\varepsilon_0", "error of one new case", aliases=("ε0",)),
    Quantity("pi", r"\pi", "circle constant", aliases=("π",)),
    # The fit
    Quantity("b", "b", "least squares estimates", "inv(X'X) (X'y)"),
    Quantity("yhat", r"\hat{y}", "fitted values", "X b", aliases=("ŷ",)),
    Quantity("e", "e", "residuals", "y - yhat"),
    Quantity("H", "H", "hat matrix", "X inv(X'X) X'"),
    Quantity("M", "M", "residual maker", "I - H"),
    Quantity("h", "h", "leverages", "H[i, i]", "i"),
    Quantity("r", "r", "correlation of x and y", "cor(x, y)"),
    # Sums of squares and measures of fit
    Quantity("SSE", r"\mathrm{SSE}", "residual sum of squares", "sum(e[i]^2)", aliases=("RSS",)),
    Quantity("SSR", r"\mathrm{SSR}", "regression sum of squares", "sum((yhat[i] - ybar)^2)"),
    Quantity("SST", r"\mathrm{SST}", "total sum of squares", "sum((y[i] - ybar)^2)", aliases=("TSS",)),
    Quantity("df_model", r"\mathrm{df}_{\mathrm{model}}", "model degrees of freedom", "k"),
    Quantity("df_error", r"\mathrm{df}_{\mathrm{error}}", "error degrees of freedom", "n - p"),
    Quantity("MSE", r"\mathrm{MSE}", "mean squared error", "SSE/(n - p)"),
    Quantity("s", "s", "residual standard error", "sqrt(MSE)"),
    Quantity("R2", "R^2", "R-squared", "1 - SSE/SST", without_intercept="1 - SSE/sum(y[i]^2)"),
    Quantity(
        "R2adj",
        r"R^2_{\mathrm{adj}}",
        "adjusted R-squared",
        "1 - MSE/(SST/(n - 1))",
        without_intercept="1 - MSE/(sum(y[i]^2)/n)",
    ),
    Quantity(
        "MSR",
        r"\mathrm{MSR}",
        "regression mean square",
        "(SST - SSE)/k",
        without_intercept="(sum(y[i]^2) - SSE)/k",
    ),
    Quantity("F", "F", "overall F statistic", "MSR/MSE"),
    Quantity("loglik", r"\hat{\ell}", "maximised normal log-likelihood", "-(n/2) (log(2 pi SSE/n) + 1)"),
    Quantity("AIC", r"\mathrm{AIC}", "Akaike's information criterion", "-2 loglik + 2 (p + 1)"),
    Quantity("BIC", r"\mathrm{BIC}", "Bayesian information criterion", "-2 loglik + log(n) (p + 1)"),
    # Diagnostics
    Quantity("rstandard", r"e^{*}", "standardised residuals", "e[i]/(s sqrt(1 - h[i]))", "i"),
    Quantity("rstudent", r"t^{*}", "studentised residuals", "e[i]/(loo(s, i) sqrt(1 - h[i]))", "i"),
    Quantity("cook", "D", "Cook's distances", "(b - loo(b, i))' X'X (b - loo(b, i))/(p MSE)", "i"),
    Quantity(
        "dffits",
        r"\mathrm{DFFITS}",
        "scaled changes in fit",
        "X[i]' (b - loo(b, i))/(loo(s, i) sqrt(h[i]))",
        "i",
    ),
    Quantity("PRESS", r"\mathrm{PRESS}", "prediction sum of squares", "sum((y[i] - X[i]' loo(b, i))^2)"),
    # R2_others[j] is R2 of column j regressed on the other columns; the model supplies it.
    Quantity("R2_others", "R^2", "R-squared of each column on the other columns", entry="j"),
    Quantity("VIF", r"\mathrm{VIF}", "variance inflation factors", "1/(1 - R2_others[j])", "j"),
    # Model C against the model
    Quantity("PRE", r"\mathrm{PRE}", "proportional reduction in error", "(SSE_C - SSE)/SSE_C"),
    Quantity("F_partial", r"F_{\mathrm{partial}}", "partial F statistic", "((SSE_C - SSE)/(p - p_C))/MSE"),
    Quantity("Cp", "C_p", "Mallows's Cp of Model C", "SSE_C/MSE - n + 2 p_C"),
)
VOCABULARY = {name: quantity for quantity in QUANTITIES for name in (quantity.name, *quantity.aliases)}

# Names made from those of data vectors: for vectors u and v, `ubar`, `Suv` and `su`.
SUMMARIES = (
    Quantity("{u}bar", r"\bar{u}", "mean", "mean(u)"),
    Quantity("S{u}{v}", "S_{uv}", "sum of centred products", "sum((u[i] - ubar) (v[i] - vbar))"),
    Quantity("s{u}", "s_u", "sample standard deviation", "sd(u)"),
)

# Functions of vectors u and v, in which n is their length.
STATISTICS = {
    statistic.name: statistic
    for statistic in (
        Quantity("mean", r"\operatorname{mean}", "sample mean", "sum(u[i])/n"),
        Quantity("var", r"\operatorname{var}", "sample variance", "Suu/(n - 1)"),
        Quantity("sd", r"\operatorname{sd}", "sample standard deviation", "sqrt(var(u))"),
        Quantity("cov", r"\operatorname{cov}", "sample covariance", "Suv/(n - 1)"),
        Quantity("cor", r"\operatorname{cor}", "sample correlation", "Suv/sqrt(Suu Svv)"),
    )
}

# For the model y ~ factor(g), in which p is the number of groups.
OF_GROUPS = {
    quantity.name: quantity
    for quantity in (
        Quantity("X_g", "X_g", "indicators of the groups, a column for each"),
        Quantity("n_g", "n_g", "sizes of the groups", "X_g'one"),
        Quantity("ybar_g", r"\bar{y}_g", "means of the groups", "(X_g'y)/n_g"),
    )
}

# With weights w, a regression is the plain one of sqrt(w) y on sqrt(w) X, in whose names these are written.
# Three definitions change, as in R, and the data and the fit are reported on the original scale.
WEIGHTED = {
    "SST": "y'y - (sqrt(w)'y)^2/sum(w)",
    "SSR": "sum((yhat - sqrt(w) (sqrt(w)'y)/sum(w))^2)",
    "loglik": "-(n/2) (log(2 pi SSE/n) + 1) + sum(log(w))/2",
}
UNWEIGHTED = {name: f"diag(1/sqrt(w)) {name}" for name in ("y", "X", "yhat", "e")}
UNWEIGHTED |= {name: f"diag(1/sqrt(w)) {name} diag(sqrt(w))" for name in ("H", "M")}


def summary_of(name: str, vectors: Set[str]) -> tuple[Quantity, tuple[str, ...]] | None:
    """Reads `xbar`, `Sxy` and `sx` as a summary of some of the vectors."""
    mean, products, sd = SUMMARIES
    if name.endswith("bar") and name[:-3] in vectors:
        return mean, (name[:-3],)
    if name[0] == "s" and name[1:] in vectors:
        return sd, (name[1:],)
    pairs = ((name[1:cut], name[cut:]) for cut in range(2, len(name)) if name[0] == "S")
    return next(((products, pair) for pair in pairs if vectors >= set(pair)), None)


def spelled_out(name: str) -> str:
    """A name written with a hat, a bar or subscript digits, such as x̄ or β̂₁, in plain letters."""
    if name.isascii():
        return name
    marks = unicodedata.normalize("NFKD", name).replace("β\u0302", "b")
    return marks.replace("\u0302", "hat").replace("\u0304", "bar")
