"""Logistic regression that can score every row, whatever its missing values and levels.

Filling and pooling are written as R expressions in the fit's schema, so a saved fit does them too.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import DataError, RtreeWarning
from rtree.folds.dealing import grouped_folds
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Text
from rtree.frame.schema import Predictor, node_of
from rtree.metrics.probabilities import log_losses
from rtree.models.entry_point import with_arguments
from rtree.models.glm.entry import glm
from rtree.models.glm.fit import GlmFit
from rtree.reporting.contenders.contender import Contender, Input, Options, Tuned
from rtree.reporting.contenders.ridge import Ridge
from rtree.reporting.screening.columns import MANY_LEVELS
from rtree.reporting.screening.leaks import cross_validated_auc
from rtree.reporting.study import Study
from rtree.resampling.calibrated.fit import CalibratedFit

# A level with fewer training rows is pooled, because its coefficient would be noise.
FEWEST_ROWS_OF_A_LEVEL = 10
# Rows × coefficients. Past this, more rows cost memory and no longer change the fit.
MOST_CELLS = 10_000_000
ROWS_ALWAYS_USED = 10_000
# Time grows with the square of the coefficients, so wider data give only their best columns.
MOST_COEFFICIENTS = 500
# The squares of larger numbers overflow.
LARGEST_NUMBER = 1e100
# Of the ridge penalty, in the order in which they are tried.
STRENGTHS = (100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.02)


def tune(study: Study, options: Options) -> Tuned:
    links = []
    for _, training, held_out in study.resamples:
        inputs, rows = _prepare(study, training.astype(bool), options.seed)
        ridge, path = _ridge(inputs, study.rows.x[:, rows]), list[Floats]()
        for strength in STRENGTHS:
            path.append(ridge.solve(study.events[rows], strength, path[-1] if path else None))
        estimates, positions = np.array(path) @ ridge.unscaling.T, np.flatnonzero(held_out)
        for block in np.array_split(positions, len(positions) // ROWS_ALWAYS_USED + 1):
            links.append(estimates @ _design(inputs, study.rows.x[:, block]))
    chances = expit(np.hstack(links))
    best = log_losses(chances, study.events[study.held_out]).sum(axis=1).argmin()
    return Tuned(STRENGTHS[best], chances[best])


def fit(study: Study, rows: Flags, strength: float, options: Options) -> Contender:
    inputs, chosen = _prepare(study, rows, options.seed)
    schema, x, is_event = study.rows.schema, study.rows.x[:, chosen], study.events[chosen]
    reads = {}
    for each in inputs:
        if not (original := schema.predictors[each.variable]).expression:
            levels = tuple(level for level in each.predictor.levels if level in original.levels)
            column = schema.inputs[original.name]
            reads[original.name] = column._replace(levels=levels, ordered=False, originals=())
    shown = [_as_shown(each.predictor, study) for each in inputs]
    coded = (each.code(x[each.variable]) for each in inputs)
    arguments = {
        "family": "binomial",
        "data": study.table(shown, coded, study.rows.y[chosen]),
        "positive": study.response.levels[study.event],
    }
    # One step lays out the fit. It would warn of what the penalty cures.
    with warnings.catch_warnings(action="ignore", category=RtreeWarning):
        plain = with_arguments(
            glm(study.formula, **arguments, control={"maxit": 1}), glm, arguments
        )
    ridge = _ridge(inputs, x)
    solution = ridge.solve(is_event, strength)
    root = np.linalg.inv(np.linalg.cholesky(ridge.curvature(solution, strength))).T
    penalised = replace(
        plain,
        inverse_triangle=ridge.unscaling @ root,
        aliases=np.empty((len(root), 0)),
        df_residual=max(len(chosen) - len(root), 0),
        converged=True,
    )
    estimates = ridge.unscaling @ solution
    return Contender(_with_estimates(penalised, estimates), inputs, reads, len(chosen), study.event)


def absorbed(calibrated: CalibratedFit) -> GlmFit:
    """Return a calibrated regression as a plain one. The map is a line on its link."""
    base, mapping = calibrated.base, calibrated.map
    assert isinstance(base, GlmFit)
    estimates, slope = base.estimates * mapping.slopes[0], mapping.slopes[0]
    estimates[0] += mapping.intercepts[1] * (1 if base.class_codes[1] else -1)
    return _with_estimates(replace(base, inverse_triangle=base.inverse_triangle * slope), estimates)


def _with_estimates(fit: GlmFit, estimates: Floats) -> GlmFit:
    rows = fit.training_rows(None, "This")
    chances = expit(fit.design.times(rows.x, estimates))
    deviance = 2 * float(log_losses(chances, rows.y == fit.class_codes[1]).sum())
    return replace(
        fit,
        estimates=estimates,
        deviance=deviance,
        aic=deviance + 2 * len(estimates),
        working_weights=chances * (1 - chances),
    )


def _prepare(study: Study, within: Flags, seed: int) -> tuple[list[Input], Ints]:
    """Return the regression's inputs, and the positions of the rows that it is fitted to."""
    rng, rows, x = np.random.default_rng(seed), np.flatnonzero(within), study.rows.x
    widths, is_event = np.clip(study.rows.schema.n_levels, 1, MANY_LEVELS), study.events[rows]
    variables = np.arange(len(widths))
    most_rows = max(MOST_CELLS // min(widths.sum(), MOST_COEFFICIENTS), ROWS_ALWAYS_USED)
    if len(rows) > most_rows:
        # Evenly spaced through the rows in order of class, so the rate of events is kept.
        order = np.lexsort((rng.random(len(rows)), is_event))
        rows = rows[order[np.linspace(0, len(order) - 1, most_rows).astype(int)]]
        is_event = study.events[rows]
    if widths.sum() > MOST_COEFFICIENTS:
        folds = grouped_folds(study.groups[rows], is_event.astype(int), 5, rng)
        areas = [
            cross_validated_auc(x[at, rows], widths[at] > 1, is_event, folds) for at in variables
        ]
        ranked = np.argsort(areas)[::-1]
        variables = np.sort(ranked[np.cumsum(widths[ranked]) <= MOST_COEFFICIENTS])
    return [each for at in variables.tolist() for each in _inputs(study, at, x[at, rows])], rows


def _design(inputs: Sequence[Input], x: Floats) -> Floats:
    """Return ``matrix[coefficient, row]``, with the columns that glm makes of the inputs."""
    columns = [np.ones(x.shape[1])]
    for each in inputs:
        values, n_levels = each.code(x[each.variable]), len(each.predictor.levels)
        columns.append(values == np.arange(1, n_levels)[:, None] if n_levels else values)
    return np.vstack(columns)


def _ridge(inputs: Sequence[Input], x: Floats) -> Ridge:
    return Ridge.of(_design(inputs, x), [len(each.predictor.levels) for each in inputs])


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
