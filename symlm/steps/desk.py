"""One claim's context, set up once, so that many expressions can be worked out in it."""

from functools import cached_property, lru_cache, reduce

from symlm.core.normal_form import NormalForms
from symlm.core.outcomes import Impossible, Stuck
from symlm.core.premises import Premises
from symlm.core.prover import prove, prove_lemmas
from symlm.core.words import Matrix
from symlm.errors import InputError
from symlm.meaning import shapes
from symlm.meaning.posing import pose, with_model
from symlm.meaning.reader import Reader
from symlm.meaning.scope import Scope
from symlm.meaning.terms import Misfit, Term
from symlm.steps.trees import ONE, I, at, call, is_call, mapped
from symlm.syntax import tree
from symlm.syntax.formula import expand
from symlm.syntax.script import Context
from symlm.syntax.tree import Binary, Name, Node

# What a proposal can run into. None of it is the user's fault.
SETBACKS = (InputError, Misfit, Stuck, Impossible)


@lru_cache(maxsize=1024)  # the claims of a batch share many lines
def is_proved(claim: tree.Claim, context: Context) -> bool:
    try:
        problem = pose(claim, context)
        return prove_lemmas(problem).is_proof and prove(problem).is_proof
    except SETBACKS:
        return False


class Desk:
    def __init__(self, claim: tree.Claim, context: Context, capacity: int) -> None:
        self.context = context = with_model(claim, context)
        assert context.model
        self.problem = problem = pose(claim, context)
        self.reader = Reader(context)
        self.reader.covariance = problem.covariance
        self.scope = Scope({index.name: index for index in problem.indices}, len(context.declarations))
        self.forms = NormalForms(capacity, problem.covariance)
        self.field, self.algebra = self.forms.field, self.forms.algebra
        self.algebra.distinct |= {
            frozenset([r.subject, r.other]) for r in problem.restrictions if not r.equal
        }
        Premises(problem, self.forms, lambda _: 0).establish()
        self._terms: dict[Node, Term] = {}

        model = expand(context.model)
        self.intercept, self.is_general = model.intercept, isinstance(problem.design.columns.size, str)
        self.response = _unwrapped(model.response)
        products = [] if self.is_general else [map(_unwrapped, term) for term in model.terms]
        self.columns: list[Node] = [reduce(lambda a, b: Binary("*", a, b), parts) for parts in products]

    def term(self, node: Node) -> Term:
        if (term := self._terms.get(node)) is None:
            term = self._terms[node] = self.reader.read(node, self.scope)
        return term

    def value(self, node: Node) -> Matrix:
        return self.algebra.current(self.forms.matrix(shapes.settled(self.term(node))))

    def are_equal(self, left: Node, right: Node) -> bool:
        """A quick look, for choosing between proposals."""
        try:
            sides = shapes.aligned(self.term(left), self.term(right), "compare")
            a, b = (self.forms.matrix(shapes.settled(side)) for side in sides)
            return not self.algebra.current(self.algebra.subtract(a, b))
        except SETBACKS:
            return False

    def is_number(self, node: Node) -> bool:
        return isinstance(node, tree.Number) or self.term(node).is_number

    def is_random(self, node: Node) -> bool:
        return not isinstance(node, tree.Number) and not self.term(node).free.isdisjoint(self._random)

    @cached_property
    def _random(self) -> frozenset[object]:
        return self.reader.names.model().y.free | {"eps0"}

    @cached_property
    def error_covariance(self) -> Node | None:
        """As the user stated it, if it is not the usual one."""
        conditions = (item.condition for item in self.context.declarations if isinstance(item, tree.Assume))
        stated = (chain.sides[-1] for chain in conditions if is_call(chain.sides[0], "Var", "Cov"))
        return next(stated, None)

    def is_built_in(self, node: Node) -> bool:
        """Whether its names have their usual meanings here."""
        hidden = self._hidden
        return not hidden or not any(isinstance(n, Name) and n.name in hidden for n in tree.walk(node))

    @cached_property
    def _hidden(self) -> set[str]:
        return self.context.names | self.reader.names.data.keys() - {"x", "y", "z"}

    def entry(self, vector: Node, index: Node = I) -> Node:
        """One entry of an expression that works entry by entry, as `x[i]^2` is of `x^2`."""
        if self.is_number(vector):
            return vector
        if vector == Name("one"):
            return ONE
        operands = (vector.left, vector.right) if isinstance(vector, Binary) else ()
        by_entry = bool(operands) and all(self.term(part).columns.size == 1 for part in operands)
        is_function = isinstance(vector, tree.Call) and vector.function in ("log", "exp", "sqrt", "abs")
        if by_entry or is_function or isinstance(vector, tree.Negative):
            return mapped(vector, lambda part: self.entry(part, index))
        return at(vector, index)

    # Summaries of the data. Only one-letter names have the short forms.

    def mean(self, u: Node) -> Node:
        return Name(f"{u.name}bar") if isinstance(u, Name) and len(u.name) == 1 else call("mean", u)

    def products(self, u: Node, v: Node) -> Node:
        """`Sxy`; or `cov(u, v)`, which differs by the factor n - 1, if some column has no letter."""
        if self.is_lettered and isinstance(u, Name) and isinstance(v, Name):
            return Name(f"S{u.name}{v.name}")
        return call("var", u) if u == v else call("cov", u, v)

    @cached_property
    def is_lettered(self) -> bool:
        return all(isinstance(u, Name) and len(u.name) == 1 for u in [*self.columns, self.response])

    def coefficients(self, letter: str = "b") -> list[Node]:
        """Of a model with named predictors, the intercept first if there is one."""
        return [Name(f"{letter}{j}") for j in range(not self.intercept, len(self.columns) + 1)]


def _unwrapped(node: Node) -> Node:
    return node.arguments[0] if isinstance(node, tree.Call) and node.function == "I" else node
