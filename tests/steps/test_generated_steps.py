"""The chains of steps that `check` gives for proved claims."""

import subprocess
import sys

import pytest

import symlm
from symlm.steps import explaining, rules
from symlm.steps.rules import Rewrite
from symlm.syntax.tree import Number

# Each claim, with a line that a lecturer would put in its derivation.
KEY_LINES = {
    "model y ~ .; SST = SSR + SSE": "2 sum(e[i] (yhat[i] - ybar))",
    "model y ~ x; Var(b1) = sigma^2/Sxx": "sigma^2 sum((x[i] - xbar)^2)",
    "model y ~ x; Var(b0) = sigma^2 (1/n + xbar^2/Sxx)": "Var(ybar) - 2 xbar Cov(ybar, b1) + xbar^2 Var(b1)",
    "model y ~ x; E(b1) = beta1": "sum((x[i] - xbar) E(y[i]))",
    "model y ~ x; SSE = Syy - Sxy^2/Sxx": "sum((y[i] - ybar - b1 (x[i] - xbar))^2)",
    "model y ~ x; t(b1)^2 = F": "s/sqrt(Sxx)",
    "model y ~ x; b1 = r sy/sx": "b1 Sxx = Sxy",
    "model y ~ x; -1 <= r <= 1": "r^2 <= 1",
    "model y ~ 1; any a; sum((y[i] - a)^2) >= SST": "sum((ybar - a)^2)",
    "model y ~ .; Var(b) = sigma^2 inv(X'X)": "inv(X'X) X'Var(y) X inv(X'X)",
    "model y ~ .; E(MSE) = sigma^2": "E(eps'M eps)",
    "model y ~ .; tr(H) = p": "tr(inv(X'X) X'X)",
    "model y ~ .; H H = H": "X inv(X'X) X' (X inv(X'X) X')",
    "model y ~ .; h[i] <= 1": "sum(M[i, j]^2, j)",
    "model y ~ .; R2adj <= R2": "(p - 1) SSE/((n - p) SST)",
    "model y ~ .; any A[p, n]; assume A X = I; Var(A y) >= Var(b)": "Var(A y - b)",
    "model y ~ .; SSE/sigma^2 ~ ChiSq(n - p)": "tr(I) - tr(H)",
    "model y ~ .; independent(b, SSE)": "Cov(b, e)",
    "model y ~ x; (b1 - beta1)/se(b1) ~ StudentT(n - 2)": "~ Normal(0, 1)",
    "model y ~ .; PRE = (R2 - R2_C)/(1 - R2_C)": "1 - SSE_C/SST",
}


@pytest.fixture(autouse=True)
def _no_hurry(monkeypatch):
    monkeypatch.setattr(explaining, "_PATIENCE", 60)


@pytest.mark.parametrize(("claim", "key_line"), KEY_LINES.items())
def test_the_chain_has_the_textbooks_key_line_and_each_line_checks(claim, key_line):
    steps = symlm.check(claim).to_dict()["steps"]
    assert any(key_line in step["claim"] for step in steps)
    assert len(steps) <= 30
    assert all(step["reason"] for step in steps)
    assert {symlm.check(step["claim"]).verdict for step in steps} == {"proved"}


def test_a_claim_is_not_given_as_its_own_reason():
    reasons = [step.reason for step in symlm.check("model y ~ .; SSE = SST - SSR").steps]
    assert len(reasons) > 2
    assert not any("decomposition" in reason for reason in reasons)


def test_a_wrong_rule_cannot_put_a_false_line_on_show(monkeypatch):
    monkeypatch.setattr(rules, "trace", lambda *_: Rewrite(Number("7"), "a slip"))
    steps = symlm.check("model y ~ .; tr(H) = tr(H H)").steps
    assert {symlm.check(step.claim).verdict for step in steps} == {"proved"}


@pytest.mark.parametrize(
    "claim",
    [
        "model y ~ x; any e, s, H; e s H = H s e",
        "model dist ~ speed; SST = SSR + SSE",
        "model y ~ x; let b = 2 x; sum(b[i]) = 2 n xbar",
        "model log(y) ~ x; sum(e[i]) = 0",
        "1 = 1",
        "model y ~ x; sigma != 0",
    ],
)
def test_unusual_names_and_models_still_get_true_steps(claim):
    steps = symlm.check(claim).steps
    assert {symlm.check(step.claim).verdict for step in steps} == {"proved"}


def test_steps_need_no_sympy():
    code = "import sys, symlm; assert symlm.check('t(b1)^2 = F').steps; print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
