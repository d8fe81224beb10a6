"""Closed words as inner products.

Any vectors can be made orthogonal one after another (Gram-Schmidt), so their inner products are
polynomials in squared lengths, which are non-negative, and regression coefficients, which are free.
In those variables Cauchy-Schwarz, and that a projection is no longer than its vector, become evident.
"""

from collections.abc import Callable, Iterable, Iterator

from symlm.core.algebra import Algebra
from symlm.core.field import Atom
from symlm.core.polynomials import Scalar, factors
from symlm.core.positivity import Fact, Region
from symlm.core.words import OUTER, Matrix, rank

Metric = tuple[tuple[str, Scalar], ...]  # a positive semidefinite matrix; () for the identity
_MOST_VECTORS = 12


class Geometry:
    def __init__(self, algebra: Algebra, sign: Callable[[Scalar], int]) -> None:
        self.algebra, self.sign = algebra, sign
        self.intercept = False  # whether `one` lies in the column space of X
        self.semidefinite: list[Matrix] = []  # by hypothesis
        self.inverted: dict[str, Matrix] = {}  # what each inverse letter is the inverse of

    def halves(self, word: str) -> Iterator[tuple[Metric, Matrix]]:
        """For a word v'Av that reads the same backwards: vectors whose squared lengths make it up."""
        algebra, middle = self.algebra, len(word) // 2
        if algebra.flip(word) != word:
            yield from self._by_hypothesis(word)
            return
        vector = word[middle + len(word) % 2 :]
        letter = algebra.letters[word[middle]]
        if len(word) % 2 == 0:
            yield (), algebra.of(vector)
        elif letter.kind == "diagonal":
            if split := self.weight_and_root(word[middle]):
                yield split[0], algebra.product(split[1], algebra.of(vector))
            elif algebra.entrywise:  # as for a dummy, it may be its own square
                yield (), algebra.of(word[middle:])
        elif letter.kind == "inverse":  # v' inv(A) v is w'Aw, for w = inv(A) v
            for part in self.inverted.get(word[middle], ()):
                if not OUTER.search(part):
                    yield from self.halves(word[: middle + 1] + part + word[middle:])
        else:
            yield (), algebra.of(word[middle:])
        if len(word) % 2:
            yield from self._by_hypothesis(word)

    def _by_hypothesis(self, word: str) -> Iterator[tuple[Metric, Matrix]]:
        algebra = self.algebra
        for matrix in self.semidefinite:
            for part in filter(None, matrix):
                start = (len(word) - len(part)) // 2
                vector = word[start + len(part) :]
                if start > 0 and word == algebra.flip(vector) + part + vector:
                    yield tuple(matrix.items()), algebra.of(vector)

    def weight_and_root(self, char: str) -> tuple[Metric, Matrix] | None:
        """A diagonal letter as `+-root weight root`, with a non-negative weight."""
        algebra, field = self.algebra, self.algebra.field
        index, function = algebra.letters[char].about
        weight = root = field.one
        for poly, direction in ((function.num, 1), (function.den, -1)):
            for factor, power in factors(poly)[1]:
                half, odd = divmod(direction * power, 2)
                root *= field.number(factor) ** half
                weight *= field.number(factor) ** odd
        if not (sign := self.sign(weight)):
            return None
        metric = (
            () if weight == field.one else tuple(algebra.diagonal(index, weight * field.number(sign)).items())
        )
        return metric, algebra.diagonal(index, root)

    def spaces(self, atoms: Iterable[Atom]) -> list[tuple[Metric, list[Matrix], list[Matrix]]]:
        """For each inner product in the atoms: the vectors that it is taken of, and the unit vectors."""
        algebra, letters = self.algebra, self.algebra.letters
        found: dict[tuple[object, Metric], list[Matrix]] = {}
        units: dict[str, None] = {}
        atoms = sorted(atoms, key=lambda atom: -atom.position)
        for atom in atoms:
            if atom.kind == "entry":
                units[algebra.unit(*atom.about[1:])] = None
            if atom.kind == "word":
                ends = (algebra.flip(atom.about[0]), atom.about[-1])
                units |= dict.fromkeys(end for end in ends if letters[end].kind == "unit")
                for metric, vector in self.halves(atom.about):
                    if vector:
                        vectors = found.setdefault((letters[next(iter(vector))[0]].rows, metric), [])
                        vectors += [vector] * (vector not in vectors)
        spaces = []
        for (size, metric), vectors in sorted(found.items(), key=lambda item: not item[0][1]):
            assert isinstance(size, str)
            own_units = [algebra.of(unit) for unit in units if unit and letters[unit].rows == size]
            ones = algebra.ones(size)
            vectors = self._projections_first(metric, [v for v in vectors[:_MOST_VECTORS] if v != ones])
            products = [v for v in vectors if letters[max(v, key=rank)[0]].kind == "matrix"]
            if self.intercept and size == "n" and not metric:
                vectors.insert(0, ones)
            elif any(
                a in atoms
                for v in [ones, *vectors]
                for a in algebra.field.atoms_of(self.inner(metric, ones, v))
                if a.kind != "size"
            ):
                vectors.insert(len(products), ones)
            spaces.append((metric, vectors, own_units))
        return spaces

    def inner(self, metric: Metric, a: Matrix, b: Matrix) -> Scalar:
        algebra = self.algebra
        b = algebra.product(dict(metric), b) if metric else b
        return algebra.value(algebra.product({algebra.flip(word): scale for word, scale in a.items()}, b))

    def _projections_first(self, metric: Metric, vectors: list[Matrix]) -> list[Matrix]:
        def order(a: Matrix) -> int:
            if self.algebra.letters[max(a, key=rank)[0]].kind != "matrix":
                return 1
            length = self.inner(metric, a, a)
            return -sum(self.inner(metric, a, b) == length for b in vectors if b is not a)

        return sorted(vectors, key=order)

    def orthogonalise(self, region: Region, metric: Metric, vectors: list[Matrix]) -> None:
        """Rewrites the region's atoms in the variables of Gram-Schmidt on these vectors."""
        basis: list[tuple[Matrix, list[Scalar], Scalar]] = []  # each with its coefficients and squared length
        for vector in vectors:
            slopes: list[Scalar] = []
            unmatched: list[tuple[Scalar, Scalar]] = []
            for other, other_slopes, length in basis:
                product = self.inner(metric, vector, other)
                product = self._less(region, product, slopes, other_slopes, [item[2] for item in basis])
                slope = self._slope(region, product, region.inside(length))
                slopes.append(region.zero if slope is None else slope)
                if slope is None:
                    unmatched.append((product, length))
                    break
            square = self.inner(metric, vector, vector)
            square = self._less(region, square, slopes, slopes, [item[2] for item in basis])
            for product, length in unmatched:  # Cauchy-Schwarz is all that is left to say
                region.facts.append(Fact(region.inside(square * length - product * product)))
            length = square
            if not unmatched and self._atom_to_solve(region, square):
                length = region.new_variable(nonnegative=True)
                self._solve(region, square - length)
            else:
                region.facts.append(Fact(square))
            if not unmatched:
                basis.append((vector, slopes, length))

    def _less(
        self, region: Region, product: Scalar, a: list[Scalar], b: list[Scalar], lengths: list[Scalar]
    ) -> Scalar:
        """An inner product, less the part within the earlier basis vectors."""
        rest = Scalar(product.num, product.den, ())
        for u, v, length in zip(a, b, lengths, strict=False):
            rest -= u * v * length
        return region.inside(rest)

    def _slope(self, region: Region, product: Scalar, length: Scalar) -> Scalar | None:
        """A number with `product = slope length`. There is one even where the length is zero."""
        if not product:
            return product
        if length and (product.num % length.num).is_zero():
            return product / length
        if self._atom_to_solve(region, product):
            slope = region.new_variable()
            self._solve(region, product - slope * length)
            return slope
        if length and region.is_nonzero(product.num):
            region.not_zero(length)
        return product / length if region.is_nonzero(length.num) else None

    def _atom_to_solve(self, region: Region, equation: Scalar) -> tuple[int, Scalar] | None:
        atoms = self.algebra.field.at
        options = [
            (at, value)
            for at, value in region.solutions(equation)
            if at in atoms and atoms[at].kind in ("word", "entry") and at not in region.nonnegative
        ]
        return min(
            options, key=lambda option: (atoms[option[0]].kind != "word", len(option[1].den)), default=None
        )

    def _solve(self, region: Region, equation: Scalar) -> None:
        if solution := self._atom_to_solve(region, equation):
            region.put(*solution)
