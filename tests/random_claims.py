"""Random well-shaped expressions and mutated claims. `choose` picks one item of a list."""

import re
from dataclasses import replace
from pathlib import Path

from symlm.syntax import tree
from symlm.syntax.parser import parse_expression
from symlm.syntax.printer import show_in_context
from symlm.syntax.script import read_script

CLAIMS = Path(__file__).parent / "claims"
MODELS = ["y ~ .", "y ~ 0 + .", "y ~ x", "y ~ 0 + x", "y ~ x + z", "y ~ 1"]
DECLARATIONS = "any a, v[n], w[n], c[p], A[n, n], B[p, p], D[p, n]"

# Each shape's leaves, and its ways to be built from the shapes in braces.
_LEAVES = {
    "s": "a; n; p; 2; sigma; ybar; SSE; SST; y[i]; v[j]; e[i]; h[i]; H[i, j]; SSE_C",
    "v": "y; v; w; one; e; yhat; h; eps; e_C; H[,i]",
    "u": "b; c; beta; X[i]; loo(b, i)",
    "N": "H; M; A; J; I_n; H_C",
    "P": "B; X'X; inv(X'X); I_p",
}
_RULES = {
    "s": "{s} + {s}; {s} - {s}; {s} * {s}; {s}/{s}; {s}^2; {v}' * {v}; {u}' * {u}; tr({N}); tr({P}); {v}[i]; "
    "{N}[i, j]; sum({s} * y[i]); sum({s} * v[j], j); sum({v}); mean({v}); cov({v}, {v}); sqrt({s}^2); "
    "sqrt({s}); abs({s}); log({s}); exp({s}/100); det({P}); rank({N}); sd({v}); loo(sum({v}), i); E({s}); "
    "Cov({s}, {s}); diff({s}, a)",
    "v": "{v} + {v}; {v} - {s}; {s} * {v}; {N} * {v}; X * {u}; D' * {u}; {v} * {v}; {v}^2; {v}/{v}; "
    "abs({v}); diag({N}); E({v}); diff({s}, v)",
    "u": "{u} + {u}; {s} * {u}; {P} * {u}; X' * {v}; D * {v}; sum(X[i] * {s})",
    "N": "{N} + {N}; {N} * {N}; {N}'; {s} * {N}; diag({v}); {v} * {v}'; X * {P} * D; inv({N}); Var({v})",
    "P": "{P} - {P}; {P} * {P}; {P}'; inv({P}); X' * {N} * X; {u} * {u}'; inv({P} + {u} * {u}')",
}
SHAPES = list(_RULES)


def expression(choose, shape, depth):
    if depth == 0 or choose([False, False, False, True]):
        return choose(_LEAVES[shape].split("; "))
    return re.sub(
        r"\{(\w)\}",
        lambda hole: f"({expression(choose, hole[1], depth - 1)})",
        choose(_RULES[shape].split("; ")),
    )


def lines(*names):
    """The claims of the named files, one self-contained line each."""
    texts = (
        path.read_text(encoding="utf-8") for name in names for path in sorted(CLAIMS.glob(f"{name}.claims"))
    )
    return [line for text in texts for line in text.splitlines() if line.startswith("model ")]


_ALIKE = (
    "n p k 1 2 3; SSE SSR SST SSE_C MSE; e eps y yhat; x y z; xbar ybar; Sxx Sxy Syy; b0 b1 beta0 beta1; "
    "b beta; H M I H_C; i j; s sigma; R2 R2adj r PRE; rstandard rstudent"
)


def _variants(node):
    match node:
        case tree.Name(text) | tree.Number(text):
            yield from (
                parse_expression(o)
                for group in _ALIKE.split("; ")
                if text in group.split()
                for o in group.split()
            )
        case tree.Binary(operator, left, right):
            yield from (tree.Binary(other, left, right) for other in "+-*/")
            yield from (tree.Binary(operator, right, left), left, right)
        case tree.Call(_, (argument, *_)) | tree.Transpose(argument) | tree.Negative(argument):
            yield argument
        case tree.Chain(sides, relations):
            yield from (
                tree.Chain(sides, (other, *relations[1:])) for other in ("=", "<=", ">=", "<", ">", "!=")
            )
    if isinstance(node, tree.Name | tree.Binary | tree.Subscript):
        yield from (tree.Negative(node), tree.Call("abs", (node,)), tree.Binary("^", node, tree.Number("2")))
        yield tree.Call("sqrt", (tree.Binary("^", node, tree.Number("2")),))


def mutated(choose, line):
    """The claim with one part of it changed, or in another model, or with one declaration changed or lost."""
    (entry,) = read_script(line)
    _, *declarations, claim = show_in_context(entry.claim, entry.context).split("; ")
    change = choose(["claim", "claim", "claim", "model", "hypothesis"])
    hypotheses = [item for item in entry.context.declarations if isinstance(item, tree.Assume)]
    if change == "model":
        return "; ".join([f"model {choose(MODELS)}", *declarations, claim])
    root = choose(hypotheses).condition if change == "hypothesis" and hypotheses else entry.claim
    target, variant = choose([(node, variant) for node in tree.walk(root) for variant in _variants(node)])

    def swapped(node):
        return variant if node is target else tree.rebuilt(node, swapped)

    context = replace(entry.context, declarations=tuple(map(swapped, entry.context.declarations)))
    return show_in_context(swapped(entry.claim), context)
