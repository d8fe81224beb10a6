"""How maths is laid out: symbols, brackets, alignment and line breaks."""

import re

import pytest

from symlm import InputError
from symlm.documents.grids import columns
from symlm.documents.latex import latex
from symlm.documents.model import Display, Document, Step, Steps, Table, prose
from symlm.documents.notation import Notation
from symlm.documents.terminal import plain, to_text
from symlm.syntax.parser import parse_claim
from symlm.syntax.tree import Binary, Name, Number


def maths(text):
    (node,) = prose(f"`{text}`")
    return node


@pytest.mark.parametrize(
    ("text", "unicode", "tex"),
    [
        ("b1 = Sxy/Sxx", "b₁ = Sxy/Sxx", r"b_1 = \frac{S_{xy}}{S_{xx}}"),
        ("yhat[i] - ybar", "ŷᵢ − ȳ", r"\hat{y}_i - \bar{y}"),
        ("sum(e[i]^2)", "Σeᵢ²", r"\sum_{i = 1}^n e_i^2"),
        ("sum(e[i])^2", "(Σeᵢ)²", r"\left( \sum_{i = 1}^n e_i \right)^2"),
        ("sum(x[i] - a)", "Σ(xᵢ − a)", r"\sum_{i = 1}^n (x_i - a)"),
        ("sum(x[i]) a", "(Σxᵢ) a", r"\left( \sum_{i = 1}^n x_i \right) a"),
        ("sum(b[j], j)", "Σⱼbⱼ", r"\sum_j b_j"),
        ("inv(X'X) X'y", "(X′X)⁻¹X′y", "(X' X)^{-1} X' y"),
        ("R2^2", "(R²)²", "(R^2)^2"),
        ("a - (c - d)", "a − (c − d)", "a - (c - d)"),
        ("a/(c d)", "a/(c d)", r"\frac{a}{c d}"),
        ("1/2 n", "(1/2) n", r"\frac{1}{2} \, n"),
        ("(-a)^2", "(−a)²", "(-a)^2"),
        ("a (-c)", "a(−c)", "a (-c)"),
        ("2 * 3", "2 × 3", r"2 \times 3"),
        ("2 (1/3)", "2(1/3)", r"2 \times \frac{1}{3}"),
        ("loo(b1, i)", "b₁₍ᵢ₎", "b_{1(i)}"),
        ("SSE_C", "SSE_C", r"\mathrm{SSE}_C"),
        ("lam betahat1", "λ β̂₁", r"\lambda \hat{\beta}_1"),
        ("E(b1)^2", "(E(b₁))²", r"(\operatorname{E}(b_1))^2"),
        ("a ~ ChiSq(n - p)", "a ~ χ²(n − p)", r"a \sim \chi_{n - p}^2"),
        ("limit(a, lam, 0)", "lim[λ→0] a", r"\operatorname*{lim}_{\lambda \to 0} a"),
        ("n_g[j] ybar_g[j]", "nⱼ ȳⱼ", r"n_j \bar{y}_j"),
        ("a/sqrt(c/d)", "a/√(c/d)", r"\frac{a}{\sqrt{c/d}}"),
        ("(1 + a/c)/d", "(1 + a/c)/d", r"\frac{1 + a/c}{d}"),
        ("quantile(FDist(k, d), a)", "F_(k,d,a)", "F_{k,d,a}"),
        ("novel(a, 2)", "novel(a, 2)", r"\operatorname{novel}(a, 2)"),
    ],
)
def test_maths_looks_like_a_textbooks(text, unicode, tex):
    assert (plain(maths(text)), latex(maths(text))) == (unicode, tex)


def test_computed_numbers_keep_their_meaning():
    assert plain(Binary("^", Number("-1.5"), Number("2"))) == "(−1.5)²"
    assert plain(Binary("/", Name("a"), Number("2e-08"))) == "a/(2 × 10⁻⁸)"


def test_a_notation_swaps_symbols_in_every_place():
    notation = Notation({"b": r"\hat{\beta}", "SSE": r"\mathrm{RSS}"}, transpose=r"\top")
    assert latex(maths("b1 + SSE_C + X'y"), notation) == r"\hat{\beta}_1 + \mathrm{RSS}_C + X^{\top} y"


def test_a_notation_cannot_smuggle_in_commands():
    with pytest.raises(InputError, match="out of place"):
        latex(maths("b"), Notation({"b": r"\input{x}"}))


def test_steps_align_and_do_not_repeat_a_side():
    claims = ["SST = SSR + SSE", "SSR + SSE >= SSR", "SST = Syy"]
    steps = Steps([Step(parse_claim(claim), f"reason {n}") for n, claim in enumerate(claims)])
    assert to_text(Document("", [steps]), width=80).splitlines() == [
        "  SST = SSR + SSE   reason 0",
        "      ≥ SSR         reason 1",
        "  SST = Syy         reason 2",
    ]


@pytest.mark.parametrize("width", [40, 60, 80])
def test_long_lines_are_broken_and_lose_nothing(width):
    terms = " + ".join(f"{k} xbar^{k}" for k in range(2, 20))
    claim = parse_claim(f"SSE = sqrt({terms})/({terms})")
    blocks = [Steps([Step(claim, "word " * 30)]), Display(claim), Table([], [["a", "word " * 30]], "ll")]
    text = to_text(Document("", blocks), width=width)
    assert max(map(columns, text.splitlines())) <= width
    assert (text.count("x̄"), text.count("word")) == (4 * 18, 60)


def test_matrices_are_grids_inside_equations():
    steps = [
        Step(parse_claim("b = inv([[n, a], [a, 1 + c]]) [u, v, w]"), "why"),
        Step(parse_claim("b = [[10.5, -2], [-0.25, 300]]'"), "because"),
    ]
    assert to_text(Document("", [Steps(steps)]), width=80).splitlines() == [
        "                  ⎡u⎤",
        "  b = ⎡n    a  ⎤⁻¹⎢v⎥   why",
        "      ⎣a  1 + c⎦  ⎣w⎦",
        "    = ⎡10.5    −2⎤′     because",
        "      ⎣−0.25  300⎦",
    ]


@pytest.mark.parametrize("width", [40, 60, 100])
def test_a_wide_matrix_goes_on_below_and_loses_nothing(width):
    rows = [[1000 * row + column for column in range(30)] for row in (1, 2, 3)]
    lines = to_text(Document("", [Display(parse_claim(f"H = {rows}"))]), width=width).splitlines()
    assert max(map(columns, lines)) <= width
    assert [[int(n) for line in lines[row::4] for n in re.findall(r"\d+", line)] for row in range(3)] == rows
