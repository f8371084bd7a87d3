"""Logistic regression that can score every row, whatever its missing values and levels.

Filling and pooling are written as R expressions in the fit's schema, so a saved fit does them too.
"""

from collections.abc import Iterator

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Text
from rtree.frame.schema import Predictor, node_of
from rtree.metrics.folds import grouped_folds
from rtree.models.glm.entry import glm
from rtree.reporting.checks import MANY_LEVELS
from rtree.reporting.contender import Contender, Input
from rtree.reporting.leaks import cross_validated_auc
from rtree.reporting.study import TRAINING, Study

# A level with fewer training rows is pooled, because its coefficient would be noise.
FEWEST_ROWS_OF_A_LEVEL = 10
# Rows × coefficients. Past this, more rows cost memory and no longer change the fit.
MOST_CELLS = 10_000_000
ROWS_ALWAYS_USED = 10_000
# Time grows with the square of the coefficients, so wider data give only their best columns.
MOST_COEFFICIENTS = 500
# The squares of larger numbers overflow.
LARGEST_NUMBER = 1e100


def fit_logistic(
    study: Study, ntree: int, n_jobs: int | None, rng: np.random.Generator
) -> Contender:
    schema, x, is_event = study.rows.schema, study.x(TRAINING), study.is_event(TRAINING)
    widths = np.clip(schema.n_levels, 1, MANY_LEVELS)
    variables = np.arange(len(widths))
    if widths.sum() > MOST_COEFFICIENTS:
        folds = grouped_folds(study.groups_in(TRAINING), is_event.astype(int), 5, rng)
        areas = [cross_validated_auc(x[at], widths[at] > 1, is_event, folds) for at in variables]
        ranked = np.argsort(areas)[::-1]
        variables = np.sort(ranked[np.cumsum(widths[ranked]) <= MOST_COEFFICIENTS])
    most_rows = max(MOST_CELLS // widths[variables].sum(), ROWS_ALWAYS_USED)
    if len(is_event) > most_rows:
        # Evenly spaced through the rows in order of class, so the rate of events is kept.
        order = np.lexsort((rng.random(len(is_event)), is_event))
        chosen = order[np.linspace(0, len(order) - 1, most_rows).astype(int)]
        x, is_event = x[:, chosen], is_event[chosen]
    inputs = [each for at in variables.tolist() for each in _inputs(study, at, x[at])]
    reads = {}
    for each in inputs:
        if not (original := schema.predictors[each.variable]).expression:
            levels = tuple(level for level in each.predictor.levels if level in original.levels)
            column = schema.inputs[original.name]
            reads[original.name] = column._replace(levels=levels, ordered=False, originals=())
    shown = [_as_shown(each.predictor, study) for each in inputs]
    y = np.where(is_event, study.event, 1 - study.event)
    training = study.table(shown, (each.code(x[each.variable]) for each in inputs), y)
    fit = glm(
        study.formula, data=training, family="binomial", positive=study.response.levels[study.event]
    )
    return Contender(fit, inputs, reads, len(is_event), study.event)


def _as_shown(predictor: Predictor, study: Study) -> Predictor:
    """Number the levels that could be people, since coefficients are named after levels."""
    if predictor.name not in study.private or not predictor.levels:
        return predictor
    return predictor._replace(levels=tuple(f" #{k + 1}" for k in range(len(predictor.levels))))


def _inputs(study: Study, variable: int, values: Floats) -> Iterator[Input]:
    schema = study.rows.schema
    predictor = schema.predictors[variable]
    if predictor.levels:
        yield _pooled(variable, predictor, values)
        return
    source, is_missing = spell(node_of(predictor), exact=True), np.isnan(values)
    known = values[~is_missing].clip(-LARGEST_NUMBER, LARGEST_NUMBER)
    median, number = float(np.median(known)) if len(known) else 0.0, source
    if any(
        each.part and each.expression == predictor.expression
        for each in schema.predictors[variable : variable + 2]
    ):
        # A column of a matrix, such as poly(x, 2), has no expression of its own to fill.
        if np.isnan(study.rows.x[variable]).any():
            raise DataError(f"{predictor.expression} has missing values. List its columns instead.")
        yield Input(variable, predictor, fill=median)
        return
    largest = np.inf
    if np.any(np.abs(study.rows.x[variable]) > LARGEST_NUMBER):
        largest = LARGEST_NUMBER
        number = f"pmin(pmax({source}, {-largest}), {largest})"
    filled = f"ifelse(is.finite({source}), {number}, {median!r})"
    yield Input(variable, Predictor(predictor.name, expression=filled), None, median, largest)
    if is_missing.any():
        name = _unused(f"{predictor.name} is missing", {*schema.names, study.response.name})
        flag = Predictor(name, expression=f"ifelse(is.finite({source}), 0, 1)")
        yield Input(variable, flag, is_flag=True)


def _pooled(variable: int, predictor: Predictor, values: Floats) -> Input:
    """Missing values form a level. Rare and unseen levels are pooled, or join the commonest."""
    labels = [*predictor.levels, _unused("(missing)", set(predictor.levels))]
    codes = np.nan_to_num(values, nan=len(labels) - 1).astype(np.intp)
    counts = np.bincount(codes, minlength=len(labels))
    commonest = np.argsort(-counts, kind="stable")[:MANY_LEVELS]
    fewest = min(FEWEST_ROWS_OF_A_LEVEL, max(len(values) // 20, 1))
    kept = np.sort(commonest[counts[commonest] >= fewest])
    levels = [labels[code] for code in kept]
    if counts.sum() - counts[kept].sum() >= fewest:
        levels.append(_unused("(other)", set(labels)))
    pool = len(kept) if len(levels) > len(kept) else int(np.argmax(counts[kept]))
    new_codes = np.full(len(labels), float(pool))
    new_codes[kept] = np.arange(len(kept))

    source, quoted = spell(node_of(predictor), exact=True), [spell(Text(each)) for each in levels]
    if len(levels) == 1:
        # glm refuses a factor of one level, and finds a constant aliased.
        constant = Predictor(predictor.name, expression=f"ifelse(is.na({source}), 0, 0)")
        return Input(variable, constant, new_codes)
    known = f"ifelse({source} %in% c({', '.join(quoted)}), as.character({source}), {quoted[pool]})"
    expression = f"ifelse(is.na({source}), {quoted[int(new_codes[-1])]}, {known})"
    pooled = Predictor(predictor.name, tuple(levels), kind="factor", expression=expression)
    return Input(variable, pooled, new_codes)


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name
