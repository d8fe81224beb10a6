"""Correct digits of `symlm fit` on NIST's Statistical Reference Datasets, beside R and statsmodels.

    python benchmarks/fit_accuracy.py FOLDER

The folder holds NAME.csv for each set, and certified.json: NAME to its formula, coef, se and F, as strings.
The exit status is 1 if symlm has fewer than 13 digits anywhere.
"""

import json
import math
import shutil
import subprocess
import sys
import warnings
from fractions import Fraction
from pathlib import Path

WANTED, CERTIFIED = 13, 15


def digits(found, certified):
    """NIST's log relative error, which is absolute where the certified value is zero."""
    if found is None or not math.isfinite(found):
        return 0.0
    truth = Fraction(certified)
    error = abs(Fraction(found) - truth) / (abs(truth) or 1)
    return max(0.0, min(CERTIFIED, -math.log10(error))) if error else CERTIFIED


def worst(result, certified):
    b, se, F = result
    pairs = [] if certified["F"] == "Infinity" else [(F, certified["F"])]
    if certified["coef"]:
        if len(b) != len(certified["coef"]):
            return 0.0
        pairs += [*zip(b, certified["coef"], strict=True), *zip(se, certified["se"], strict=True)]
    return min(digits(*pair) for pair in pairs)


def by_symlm(path, formula):
    command = [sys.executable, "-m", "symlm", "fit", str(path), formula, "--json"]
    fit = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    rows = [row for row in fit["coefficients"].values() if row]
    return [row["estimate"] for row in rows], [row["se"] for row in rows], fit["F"]


def by_r(path, formula):
    script = """given <- commandArgs(TRUE); s <- summary(lm(as.formula(given[2]), read.csv(given[1])))
        for (v in list(coef(s)[, 1], coef(s)[, 2], s$fstatistic[1])) cat(sprintf("%.17g", v), "\\n")"""
    printed = subprocess.run(
        ["Rscript", "-e", script, path, formula], capture_output=True, text=True, check=True
    )
    b, se, (F,) = (list(map(float, line.split())) for line in printed.stdout.splitlines())
    return b, se, F


def by_statsmodels(path, formula):
    import pandas
    from statsmodels.formula.api import ols

    with warnings.catch_warnings(action="ignore"):
        fit = ols(
            formula.replace("^", "**").replace("factor", "C"), pandas.read_csv(path).astype(float)
        ).fit()
        return list(fit.params), list(fit.bse), float(fit.fvalue)


def main(folder):
    fitters = {"symlm": by_symlm, "R": by_r, "statsmodels": by_statsmodels}
    if not shutil.which("Rscript"):
        del fitters["R"]
    print("| set |", " | ".join(fitters), "|\n|---|" + "---:|" * len(fitters))
    least = CERTIFIED
    for name, certified in json.loads((folder / "certified.json").read_text()).items():
        scores = [
            worst(fit(folder / f"{name}.csv", certified["formula"]), certified) for fit in fitters.values()
        ]
        least = min(least, scores[0])
        print(f"| {name} |", " | ".join(f"{score:.1f}" for score in scores), "|", flush=True)
    return least < WANTED


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
