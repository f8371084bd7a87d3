"""caret's `dummyVars`."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import pandas as pd

from rtree.base.arguments import check_flag, checked
from rtree.base.errors import DataError, FormulaError
from rtree.base.messages import listing
from rtree.formulas.contrasts import contrast_in
from rtree.formulas.scope import Scope
from rtree.formulas.terms import read_formula
from rtree.frame.model_frame import Options, build, open_data
from rtree.frame.schema import Predictor, Schema, Unseen, node_of
from rtree.models.glm.design import Coding, Design
from rtree.resampling.tuned.inputs import design_columns


@dataclass(frozen=True, eq=False, repr=False)
class DummyVars:
    """The columns that `dummyVars` has planned.

    Methods:
        predict
    """

    _schema: Schema
    _design: Design
    _description: str

    @checked
    def predict(self, newdata: Any, *, unseen: Unseen = "warn") -> pd.DataFrame:
        """Return the columns, as a table of numbers.

        Args:
            newdata: The rows.
            unseen: An unseen level gives missing values, with a warning, unless this is "error".
        """
        x, index = self._schema.encode(newdata, None, unseen)
        columns = design_columns(self._design, x)
        return pd.DataFrame(columns.T, index, list(self._design.column_names))

    def __repr__(self) -> str:
        return self._description


@checked
def dummyVars(
    formula: str,
    data: Any,
    sep: str | None = ".",
    levelsOnly: bool = False,
    fullRank: bool = False,
) -> DummyVars:
    """Plan a column of 0 and 1 for each level of each factor, which `predict` makes for any rows.

    Args:
        formula: Such as ``"~ ."``. A response is left out, and new data need not have it.
        data: A table with every level.
        sep: What joins a Categorical's name to its level. As in R, text columns get nothing.
        levelsOnly: Whether a column is named by its level alone.
        fullRank: Whether each factor's first level is left out, as in `lm`.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> rt.predict(rt.dummyVars("~ Species", iris, fullRank=True), iris).columns.tolist()
    ['Species.versicolor', 'Species.virginica']
    """
    source = open_data(formula, data)
    parsed = read_formula(formula, source.names)
    if parsed.offsets or not parsed.terms:
        raise FormulaError(f"dummyVars() needs predictors and no offset, unlike {formula!r}.")
    has_response, parsed = parsed.response is not None, replace(parsed, response=None)
    options = Options(None, None, "na_pass", "as_is", "error", False)
    rows = build(parsed, Scope(source), None, options)
    predictors = rows.schema.predictors
    design = Design.plan(parsed, predictors)
    terms = design.terms
    if not check_flag("fullRank", fullRank):
        terms = tuple(tuple(map(_with_first_level, term)) for term in terms)
    factors = {own.name for own in predictors if own.levels and not own.expression} - rows.texts
    names = []
    for term in terms:
        labels = []
        for coding in term:
            name = predictors[coding.position].name
            # R parity: only a factor's own indicators get the separator.
            if len(term) == 1 and name in factors and coding.style != "contrasts":
                name = "" if check_flag("levelsOnly", levelsOnly) else name + (sep or "")
            labels.append([name + own for own in _suffixes(coding, predictors[coding.position])])
        names += [":".join(parts[::-1]) for parts in product(*labels[::-1])]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"Two dummy columns would be called {listing(repeated)}. Rename a level.")
    naming = f"Variables and levels will be separated by '{sep or ''}'"
    lines = [
        f"Dummy Variable Object\n\nFormula: {parsed.text}",
        f"{len(parsed.variables) + has_response} variables, {len(factors)} factors",
        "Factor variable names will be removed" if levelsOnly else naming,
        f"A {'' if fullRank else 'less than '}full rank encoding is used",
    ]
    planned = Design(False, terms, design.term_labels, tuple(names))
    return DummyVars(rows.schema, planned, "\n".join(lines))


def _with_first_level(coding: Coding) -> Coding:
    if coding.style != "treatment":
        return coding
    return coding._replace(style="indicators", width=coding.width + 1)


def _suffixes(coding: Coding, predictor: Predictor) -> list[str]:
    if coding.style == "numbers":
        return [str(part + 1) for part in range(coding.width)] if coding.width > 1 else [""]
    if coding.style == "contrasts":
        contrast = contrast_in(node_of(predictor))
        return list(contrast.coding(predictor.labels, predictor.ordered, predictor.name)[1])
    return list(predictor.labels[coding.style == "treatment" :])
