"""The steps for claims about distributions: each law from the facts that characterise it."""

from symlm.steps import trees
from symlm.steps.desk import is_proved
from symlm.steps.equations import Equations
from symlm.steps.trees import ZERO, call, equation, multiplied, parsed
from symlm.syntax import tree
from symlm.syntax.tree import Binary, Call, Name, Node

_SCALED_SSE, _ERROR_DF, _SIGMA2 = parsed("SSE/sigma^2"), parsed("n - p"), parsed("sigma^2")
_PROJECTORS = ("M", "H - J/n", "H", "I - J/n", "M_C", "H - H_C", "I")
_CHI_SQUARED = "a quadratic form in normal errors, whose matrix is symmetric and idempotent, with this trace"


def show_law(work: Equations, claim: tree.Distributed) -> None:
    subject, parameters = claim.subject, claim.law.arguments
    match claim.law.function:
        case "Normal":
            work.show(call("E", subject), parameters[0], depth=1)
            work.show(call("Var", subject), parameters[1], depth=1)
            work.add(claim, "it is linear in the normal errors, with this mean and variance")
        case "ChiSq":
            _projection(work, subject, parameters[0])
            work.add(claim, _CHI_SQUARED)
        case "StudentT":
            top: Node = Binary("/", multiplied([subject, Name("s")]), Name("sigma"))
            if trees.is_call(subject, "t") or (isinstance(subject, Binary) and subject.operator == "/"):
                miss = trees.parts(subject)[0]
                plainer = Binary("/", miss, call("sqrt", call("Var", miss)))
                top = plainer if is_proved(equation(top, plainer), work.desk.context) else top
            ratio = Binary("/", top, call("sqrt", Binary("/", _SCALED_SSE, _ERROR_DF)))
            standard = tree.Distributed(top, call("Normal", ZERO, trees.ONE))
            _ratio(work, claim, standard, "it is linear in the normal errors, and standardised", ratio)
            work.add(
                claim, "a standard normal over the root of an independent chi-squared per degree of freedom"
            )
        case _:
            top = _numerator(work, subject, parameters[0])
            ratio = Binary("/", Binary("/", top, parameters[0]), Binary("/", _SCALED_SSE, _ERROR_DF))
            _ratio(work, claim, tree.Distributed(top, call("ChiSq", parameters[0])), _CHI_SQUARED, ratio)
            work.add(claim, "a ratio of independent chi-squared variables, each per degree of freedom")


def _numerator(work: Equations, subject: Node, df: Node) -> Node:
    top = multiplied([df, subject, Name("MSE")])
    named = (
        parsed(text)
        for text in ("SSR", "SSE_C - SSE")
        if "_C" not in text or "partial" in trees.shown(subject)
    )
    return Binary("/", next((name for name in named if work.desk.are_equal(top, name)), top), _SIGMA2)


def _ratio(work: Equations, claim: tree.Distributed, top: tree.Distributed, why: str, ratio: Node) -> None:
    lines: list[tuple[tree.Claim, str]] = [
        (top, why),
        (
            tree.Distributed(_SCALED_SSE, call("ChiSq", _ERROR_DF)),
            "`SSE = eps'M eps`, and `M` is a projection of rank `n - p`",
        ),
        (tree.Independent(top.subject, Name("SSE")), "the fit is independent of the residuals"),
        (equation(claim.subject, ratio), "`sigma` cancels"),
    ]
    if all(is_proved(line, work.desk.context) for line, _ in lines):
        for line, reason in lines:
            work.add(line, reason)


def _projection(work: Equations, subject: Node, df: Node) -> None:
    desk = work.desk
    for matrix in map(parsed, _PROJECTORS):
        if "_C" in trees.shown(matrix) and "_C" not in trees.shown(subject):
            continue
        form = Binary("/", Binary("*", Binary("*", parsed("eps'"), matrix), Name("eps")), _SIGMA2)
        if desk.is_built_in(form) and desk.are_equal(subject, form):
            work.show(subject, form, depth=1)
            work.show(Binary("*", matrix, matrix), matrix, depth=1)
            work.show(call("tr", matrix), df, depth=1)
            return


def show_independence(work: Equations, claim: tree.Independent) -> None:
    def linear_source(node: Node) -> Node:
        of_residuals = trees.shown(node) in ("SSE", "MSE", "s")
        return Name("e") if of_residuals else Name("yhat") if node in (Name("SSR"), Name("MSR")) else node

    first, second = linear_source(claim.first), linear_source(claim.second)
    uncorrelated = equation(Call("Cov", (first, second)), ZERO)
    if not is_proved(uncorrelated, work.desk.context):
        return work.add(claim, "they depend on orthogonal parts of the normal errors")
    work.show(uncorrelated.sides[0], ZERO, depth=1)
    if (first, second) != (claim.first, claim.second):
        work.add(tree.Independent(first, second), "jointly normal and uncorrelated")
        return work.add(claim, "functions of independent variables are independent")
    return work.add(claim, "jointly normal and uncorrelated")
