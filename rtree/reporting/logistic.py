"""Logistic regression that can score every row, whatever its gaps and levels."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.frame.schema import Predictor
from rtree.models.glm.entry import glm
from rtree.reporting.checks import MANY_LEVELS
from rtree.reporting.study import TRAINING, Study

# A level with fewer training rows is pooled, because its coefficient would be noise.
FEWEST_ROWS_OF_A_LEVEL = 10
# Rows × coefficients. Past this, more rows cost memory and no longer change the fit.
MOST_CELLS = 10_000_000
ROWS_ALWAYS_USED = 10_000
# The squares of larger numbers overflow.
LARGEST_NUMBER = 1e100


class NumberCoding(NamedTuple):
    """Gaps get the training median, and a flag if the training rows had any."""

    name: str
    median: float
    flag_name: str | None

    def apply(self, values: Floats) -> dict[str, Any]:
        gaps = ~np.isfinite(values)
        filled = np.where(gaps, self.median, values.clip(-LARGEST_NUMBER, LARGEST_NUMBER))
        return {self.name: filled} | ({self.flag_name: gaps * 1.0} if self.flag_name else {})


class LevelCoding(NamedTuple):
    """A gap is a level. Rare and unseen levels are pooled, or failing that join the commonest."""

    name: str
    levels: list[str]
    # The new code of each old one, and last of a gap.
    codes: Ints

    def apply(self, values: Floats) -> dict[str, Any]:
        codes = self.codes[np.nan_to_num(values, nan=-1).astype(np.intp)]
        pooled = pd.Categorical.from_codes(codes, self.levels)
        return {self.name: pooled} if len(self.levels) > 1 else {}


Coding = NumberCoding | LevelCoding


@dataclass(frozen=True, eq=False)
class Logistic:
    fit: Any
    codings: list[Coding]
    n_rows: int

    def probabilities(self, x: Floats) -> Floats:
        return np.asarray(self.fit.predict(_inputs(self.codings, x), type="response"))


def fit_logistic(study: Study, rng: np.random.Generator) -> Logistic:
    x, is_event, response = study.x(TRAINING), study.is_event(TRAINING), study.response
    predictors = study.rows.schema.predictors
    width = sum(min(len(predictor.levels), MANY_LEVELS) or 1 for predictor in predictors)
    most_rows = max(MOST_CELLS // width, ROWS_ALWAYS_USED)
    if len(is_event) > most_rows:
        # Evenly spaced through the rows in order of class, so the rate of events is kept.
        order = np.lexsort((rng.random(len(is_event)), is_event))
        chosen = order[np.linspace(0, len(order) - 1, most_rows).astype(int)]
        x, is_event = x[:, chosen], is_event[chosen]
    taken = {*study.rows.schema.names, response.name}
    codings = [_coding(p, values, taken) for p, values in zip(predictors, x, strict=True)]
    # glm models the second class.
    classes = response.dtype.categories[[1 - study.event, study.event]]
    outcome = pd.Categorical.from_codes(is_event.astype(np.int8), classes)
    training = pd.concat(
        [_inputs(codings, x), pd.Series(outcome, name=response.name)], axis="columns"
    )
    return Logistic(glm(study.formula, data=training, family="binomial"), codings, len(is_event))


def _inputs(codings: list[Coding], x: Floats) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for coding, values in zip(codings, x, strict=True):
        columns |= coding.apply(values)
    return pd.DataFrame(columns, pd.RangeIndex(x.shape[1]))


def _coding(predictor: Predictor, values: Floats, taken: set[str]) -> Coding:
    name, gaps = predictor.name, np.isnan(values)
    if not predictor.levels:
        known = values[~gaps].clip(-LARGEST_NUMBER, LARGEST_NUMBER)
        flag_name = _unused(f"{name} is missing", taken) if gaps.any() else None
        return NumberCoding(name, float(np.median(known)) if len(known) else 0.0, flag_name)
    labels = [*predictor.levels, _unused("(missing)", set(predictor.levels))]
    counts = np.bincount(np.where(gaps, len(labels) - 1, values).astype(int), minlength=len(labels))
    commonest = np.argsort(-counts, kind="stable")[:MANY_LEVELS]
    fewest = min(FEWEST_ROWS_OF_A_LEVEL, max(len(values) // 20, 1))
    kept = np.sort(commonest[counts[commonest] >= fewest])
    levels = [labels[code] for code in kept]
    if counts.sum() - counts[kept].sum() >= fewest:
        levels.append(_unused("(other)", set(labels)))
    pool = len(kept) if len(levels) > len(kept) else np.argmax(counts[kept])
    codes = np.full(len(labels), pool)
    codes[kept] = np.arange(len(kept))
    return LevelCoding(name, levels, codes)


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name
