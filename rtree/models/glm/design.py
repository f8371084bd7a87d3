"""The design matrix, with R's contrasts and names. It is made a block of rows at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, pairwise, product
from math import prod
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, LimitError
from rtree.base.messages import suggest
from rtree.base.threads import spans
from rtree.formulas.contrasts import Contrast, contrast_in, read_contrast
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Node, parse
from rtree.formulas.terms import Formula
from rtree.frame.schema import Predictor, node_of

if TYPE_CHECKING:
    from rtree.sql.design import Part

MAX_COEFFICIENTS = 5_000
ROWS_PER_BLOCK = 4096
INTERCEPT = "(Intercept)"


class Coding(NamedTuple):
    """How one variable enters a term."""

    # The variable's row of x; a matrix such as poly(x, 2) takes `width` rows from there.
    position: int
    style: Literal["numbers", "treatment", "contrasts", "indicators"]
    width: int
    # [column, level], for the style "contrasts".
    matrix: Floats | None = None

    def columns(self, x: Floats) -> Floats:
        if self.style == "numbers":
            return x[self.position : self.position + self.width]
        codes = x[self.position]
        is_missing = np.isnan(codes)
        if self.matrix is not None:
            columns = self.matrix[:, np.where(is_missing, 0, codes).astype(np.intp)]
        else:
            levels = np.arange(self.width) + (self.style == "treatment")
            columns = (codes == levels[:, None]).astype(np.float64)
        columns[:, is_missing] = np.nan
        return columns

    def by_level(self, n_levels: int) -> Floats:
        """Return a factor's ``columns[column, level]``."""
        return self._replace(position=0).columns(np.arange(n_levels, dtype=np.float64)[None])


@dataclass(frozen=True, eq=False)
class Design:
    intercept: bool
    terms: tuple[tuple[Coding, ...], ...]
    term_labels: tuple[str, ...]
    column_names: tuple[str, ...]

    @classmethod
    def plan(
        cls,
        formula: Formula,
        predictors: tuple[Predictor, ...],
        contrasts: Mapping[str, str] | None = None,
    ) -> Self:
        """Choose each term's columns. A factor keeps all its levels where no earlier term
        already spans the first: in ``g:h`` without ``g``, or first in a model with no intercept.
        """
        positions: dict[Node, list[int]] = defaultdict(list)
        for position, predictor in enumerate(predictors):
            positions[node_of(predictor)].append(position)
        named = _named_contrasts(contrasts, predictors)
        has_constant = formula.intercept
        terms_with: dict[Node, set[int]] = defaultdict(set)
        terms, names = [], [INTERCEPT] * formula.intercept
        for number, term in enumerate(formula.terms):
            codings, labels = [], []
            for variable in term:
                rest = [terms_with[other] for other in term if other != variable]
                is_spanned = not rest or bool(set.intersection(*rest))
                predictor = predictors[positions[variable][0]]
                if predictor.labels and not has_constant:
                    is_spanned, has_constant = False, True
                contrast = named.get(predictor.name)
                coding, suffixes = _coding(positions[variable], predictor, is_spanned, contrast)
                codings.append(coding)
                labels.append([spell(variable) + suffix for suffix in suffixes])
            if len(names) + prod(map(len, labels)) > MAX_COEFFICIENTS:
                raise LimitError(
                    f"With {':'.join(map(spell, term))}, the model has more than "
                    f"{MAX_COEFFICIENTS:,} coefficients. Leave out or group factors of many levels."
                )
            # The first variable's columns vary fastest.
            names += [":".join(parts[::-1]) for parts in product(*labels[::-1])]
            terms.append(tuple(codings))
            for variable in term:
                terms_with[variable].add(number)
        term_labels = tuple(":".join(map(spell, term)) for term in formula.terms)
        return cls(formula.intercept, tuple(terms), term_labels, tuple(names))

    @cached_property
    def term_columns(self) -> list[slice]:
        widths = (prod(coding.width for coding in term) for term in self.terms)
        return [slice(*ends) for ends in pairwise(accumulate(widths, initial=int(self.intercept)))]

    def columns_by_variable(self) -> dict[int, list[int]]:
        """Return, for each row of x, the columns that are computed from it."""
        found: dict[int, list[int]] = defaultdict(list)
        for term, place in zip(self.terms, self.term_columns, strict=True):
            for coding in term:
                n_parts = coding.width if coding.style == "numbers" else 1
                for position in range(coding.position, coding.position + n_parts):
                    found[position] += range(place.start, place.stop)
        return found

    def parts(self, predictors: Sequence[Predictor]) -> "list[list[Part]]":
        """Return the terms as SQL is written from them, with each factor's columns by level."""
        from rtree.sql.design import Part

        def part(coding: Coding) -> Part:
            n_levels = len(predictors[coding.position].labels)
            table = coding.by_level(n_levels) if n_levels else None
            return Part(coding.position, coding.width, table)

        return [list(map(part, term)) for term in self.terms]

    def blocks(self, x: Floats) -> Iterator[tuple[slice, Floats]]:
        """Yield spans of rows with their ``matrix[column, row]``, which is never held whole."""
        for span in spans(x.shape[1], ROWS_PER_BLOCK):
            rows = slice(span.start, span.stop)
            matrix = np.empty((len(self.column_names), len(span)))
            matrix[: self.intercept] = 1
            for term, place in zip(self.terms, self.term_columns, strict=True):
                matrix[place] = term_matrix(term, x[:, rows])
            yield rows, matrix

    def times(self, x: Floats, coefficients: Floats) -> Floats:
        """Return each row's sum of columns times coefficients. Aliased columns add nothing."""
        known = ~np.isnan(coefficients)
        total = np.zeros(x.shape[1])
        for rows, matrix in self.blocks(x):
            # Added in turn, because BLAS would round a row differently in another batch.
            for column in compress(matrix * coefficients[:, None], known):
                total[rows] += column
        return total


def term_matrix(term: tuple[Coding, ...], x: Floats) -> Floats:
    """Return the products of a term's codings, as ``matrix[column, row]``."""
    columns = term[0].columns(x)
    for coding in term[1:]:
        columns = (coding.columns(x)[:, None] * columns).reshape(-1, x.shape[1])
    return columns


def _named_contrasts(contrasts: object, predictors: tuple[Predictor, ...]) -> dict[str, Contrast]:
    """Read the argument ``contrasts={"g": "contr.sum"}``."""
    given = {} if contrasts is None else contrasts
    if not isinstance(given, Mapping) or not all(isinstance(own, str) for own in given.values()):
        raise ArgumentError('contrasts must be a dict of texts, such as {"plan": "contr.sum"}.')
    factors = [predictor.name for predictor in predictors if predictor.labels]
    for name in given:
        if name not in factors:
            raise ArgumentError(
                f"contrasts names {name!r}, which is not a factor of the model."
                f"{suggest(str(name), factors)}"
            )
    return {name: read_contrast(parse(text)) for name, text in given.items()}


def _coding(
    positions: list[int], predictor: Predictor, is_spanned: bool, contrast: Contrast | None
) -> tuple[Coding, Sequence[str]]:
    """Return how a variable is coded, and what each of its columns adds to its name."""
    position, width, levels = positions[0], len(positions), predictor.labels
    if not levels:
        numbers = [str(part + 1) for part in range(width)]
        return Coding(position, "numbers", width), numbers if width > 1 else [""]
    # So many levels are refused by the caller, before a matrix is made for them.
    if not is_spanned or len(levels) > MAX_COEFFICIENTS:
        return Coding(position, "indicators", len(levels)), levels
    contrast = contrast or contrast_in(node_of(predictor))
    if contrast == Contrast() and not predictor.ordered:
        return Coding(position, "treatment", len(levels) - 1), levels[1:]
    matrix, suffixes = contrast.coding(levels, predictor.ordered, predictor.name)
    return Coding(position, "contrasts", len(matrix), matrix), suffixes
