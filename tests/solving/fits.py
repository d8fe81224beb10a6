"""Random fits worked out with NumPy and SciPy alone, as the expected values."""

import numpy as np
from scipy import stats


def measures(X, y, intercept=True):
    n, p = X.shape
    inverse = np.linalg.inv(X.T @ X)
    b = np.linalg.lstsq(X, y, rcond=None)[0]
    SSE, SST = ((y - X @ b) ** 2).sum(), ((y - y.mean() * intercept) ** 2).sum()
    k, MSE = p - intercept, SSE / (n - p)
    loglik = stats.norm.logpdf(y, X @ b, np.sqrt(SSE / n)).sum()
    found = {"n": n, "p": p, "k": k, "df_error": n - p, "SSE": SSE, "MSE": MSE, "s": np.sqrt(MSE)}
    found |= {"loglik": loglik, "AIC": 2 * (p + 1) - 2 * loglik, "BIC": np.log(n) * (p + 1) - 2 * loglik}
    found |= {"R2": 1 - SSE / SST, "R2adj": 1 - MSE * (n - intercept) / SST}
    if intercept:
        found |= {"SST": SST, "SSR": SST - SSE, "sy": y.std(ddof=1)}
    if k:
        found |= {"MSR": (SST - SSE) / k, "F": (SST - SSE) / k / MSE}
        found["pvalue(F)"] = stats.f.sf(found["F"], k, n - p)
    for j, (estimate, error) in enumerate(
        zip(b, np.sqrt(MSE * inverse.diagonal()), strict=True), not intercept
    ):
        found |= inference(f"b{j:d}", estimate, error, n - p)
    return found


def inference(name, estimate, error, df, level=0.95):
    low, high = stats.t.interval(level, df, estimate, error)
    found = {"se": error, "t": estimate / error, "lower": low, "upper": high}
    found["pvalue"] = 2 * stats.t.sf(abs(estimate / error), df)
    return {name: estimate} | {f"{function}({name})": value for function, value in found.items()}


def sample(rng, k):
    n = int(rng.integers(k + 5, 40))
    X = np.column_stack([np.ones(n), (rng.normal(rng.uniform(-5, 5, k), 3, (n, k))).round(1)])
    return X, (X @ rng.normal(0, 1, k + 1) + rng.normal(0, 4, n)).round(1)


def simple(rng):
    X, y = sample(rng, 1)
    x = X[:, 1]
    dx, dy = x - x.mean(), y - y.mean()
    found = {"xbar": x.mean(), "ybar": y.mean(), "Sxx": dx @ dx, "Sxy": dx @ dy, "Syy": dy @ dy}
    found |= {"sx": x.std(ddof=1), "r": np.corrcoef(x, y)[0, 1], "cov(x, y)": np.cov(x, y)[0, 1]}
    found |= {"sum(x[i])": x.sum(), "sum(y[i])": y.sum(), "sum(x[i]^2)": x @ x, "sum(y[i]^2)": y @ y}
    return measures(X, y) | found | {"sum(x[i] y[i])": x @ y}


def nested(rng):
    X, y = sample(rng, k := int(rng.integers(3, 7)))
    full, compact = measures(X, y), measures(X[:, : int(rng.integers(2, k + 1))], y)
    found = {
        name: value for name, value in full.items() if not any(c.isdigit() for c in name.replace("R2", ""))
    }
    found |= {f"{name}_C": compact[name] for name in ("p", "SSE", "MSE", "R2", "R2adj", "AIC")}
    gain, added = compact["SSE"] - full["SSE"], full["p"] - compact["p"]
    found |= {"PRE": gain / compact["SSE"], "F_partial": gain / added / full["MSE"]}
    return found | {"Cp": compact["SSE"] / full["MSE"] - full["n"] + 2 * compact["p"]}
