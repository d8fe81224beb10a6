import pytest

from symlm import InputError
from symlm.syntax.formula import expand
from symlm.syntax.parser import parse_claim, parse_expression, parse_formula
from symlm.syntax.printer import show, show_in_context
from symlm.syntax.script import read_script


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("1/2 n", "(1/2)*n"),
        ("-a^2", "-(a^2)"),
        ("a^b^c", "a^(b^c)"),
        ("a**2", "a^2"),
        ("(X'X)^-1 X'y", "((((X')*X)^(-1))*(X'))*y"),
        ("n (a + c)^2", "n*((a + c)^2)"),
        ("n(n - 1)", "n*(n - 1)"),
        ("2e[i]", "2*e[i]"),
        ("X [a, c]", "X*[a, c]"),
        ("x [i]", "x[i]"),
        ("σ² − 2·a⁻¹", "σ^2 - 2*a^-1"),
        ("X’X %*% b", "X'*X*b"),
    ],
)
def test_precedence_and_spellings(typed, meant):
    assert parse_expression(typed) == parse_expression(meant)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("1/2 n", "(1/2) n"),
        ("a*(b*c)", "a (b c)"),
        ("a-(b-c)", "a - (b - c)"),
        ("X[ ,j]' * X[,j]", "X[,j]'X[,j]"),
        ("n*2", "n * 2"),
        ("lm(I(a+c*y)~x*z-1).se(b1)", "lm(I(a + c * y) ~ x * z - 1).se(b1)"),
    ],
)
def test_printing_shows_the_reading(typed, shown):
    assert show(parse_expression(typed)) == shown
    assert parse_expression(shown) == parse_expression(typed)


@pytest.mark.parametrize(
    ("formula", "intercept", "labels"),
    [
        ("y ~ a*b*c", True, "a b c a:b a:c b:c a:b:c"),
        ("y ~ (a + b + c)^2 - a:c", True, "a b c a:b b:c"),
        ("y ~ a/b - 1", False, "a a:b"),
        ("y ~ b:a + a + 0", False, "a b:a"),
        ("y ~ -1 + x + x^2", False, "x"),
        ("y ~ 0 + x + 1", True, "x"),
        ("y ~ a + b %in% a", True, "a a:b"),
    ],
)
def test_formulas_expand_as_in_r(formula, intercept, labels):
    model = expand(parse_formula(formula))
    assert model.intercept == intercept
    assert [":".join(map(show, term)) for term in model.terms] == labels.split()


@pytest.mark.parametrize(
    ("text", "cause", "column"),
    [
        ("sum(x[i] = 1", "never closed", 3),
        ("a + = b", "Expected a name", 4),
        ("a) = b", "closes nothing", 1),
        ("SSE/n", "not a claim", 0),
        ("b1 ~ N(0, 1)", "Did you mean Normal", 5),
        ("(" * 60 + "a" + ")" * 60 + " = a", "nested more than", 51),
    ],
)
def test_errors_point_at_the_place(text, cause, column):
    with pytest.raises(InputError, match=cause) as caught:
        parse_claim(text)
    assert caught.value.span.start == column


def test_a_model_forgets_earlier_declarations():
    first, second = read_script("model y ~ x; any t\nt (1 - t) = 0  # a product\nmodel y ~ 1; t(b0) = 0")
    assert (first.line, second.line) == (2, 3)
    assert first.claim == parse_claim("t*(1 - t) = 0")
    assert show_in_context(second.claim, second.context) == "model y ~ 1; t(b0) = 0"


def test_a_bad_hypothesis_spoils_only_the_claims_under_it():
    entries = list(read_script("assume a >; a = 1; a = 2\nmodel y ~ x; n = = 1; n = n\nlet = 3"))
    assert [isinstance(entry.claim, InputError) for entry in entries] == [True, True, True, False, True]
