"""The pass over the rows between iterations: scores, losses, the next bag and its derivatives."""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine
from rtree.base.vectors import WORD_BITS
from rtree.growing.gradient_boosting.histogram.workspace import (
    BLOCK,
    FALL_OUTSIDE_BAG,
    HESSIANS,
    LOSS,
    SQUARED_GRADIENTS,
    VALIDATION_LOSS,
    WEIGHT_OUTSIDE_BAG,
    Growth,
    Scoring,
)
from rtree.growing.gradient_boosting.losses import (
    ADABOOST,
    BERNOULLI,
    GAUSSIAN,
    LAPLACE,
    MULTINOMIAL,
    POISSON,
    QUANTILE,
    class_probabilities,
    gradient,
    leaf_terms,
    loss,
    target,
)
from rtree.growing.gradient_boosting.plan import Plan
from rtree.growing.splitmix import random_word

CHANCE_BITS = 24


@subroutine
def update_rows(scoring: Scoring, plan: Plan, growth: Growth, share: int) -> None:
    """Add the last trees to a share of the rows, and prepare those for the job's iteration."""
    end = min(growth.first_row[share + 1], len(scoring.y))
    scratch, iteration = scoring.scratch[share], growth.job[0]["iteration"]
    losses, gradients, hessians = scratch[0], scratch[1], scratch[2]
    for start in range(growth.first_row[share], end, BLOCK):
        stop, block = min(start + BLOCK, end), start // BLOCK
        n_train = max(min(scoring.n_train, stop) - start, 0)
        weights = scoring.weights[start:stop] if len(scoring.weights) else scoring.ones_and_zeros[0]
        offset = scoring.offset[start:stop] if len(scoring.offset) else scoring.ones_and_zeros[1]
        for column in range(plan.n_columns):
            scores, steps = scoring.scores[column][start:stop], growth.steps[column]
            leaves = growth.leaf_of_row[column][start:stop]
            for i in range(len(scores)):
                scores[i] += steps[leaves[i]]
            for i in range(len(scores)):
                leaves[i] = 0
        if plan.distribution == MULTINOMIAL:
            for row in range(start, stop):
                class_probabilities(scoring.scores, row, 1.0, scoring.probabilities, True)
        for i in range(BLOCK):
            losses[i] = 0.0
        for column in range(plan.n_columns):
            y, scores = scoring.y[start:stop], scoring.probabilities[column][start:stop]
            _fill_derivatives(plan, column, y, scores, offset, weights, losses, gradients, hessians)
            derivatives = scoring.derivatives[column][2 * start :]
            for i in range(n_train):
                derivatives[2 * i], derivatives[2 * i + 1] = gradients[i], hessians[i]
            for i in range(n_train):
                gradients[i] *= gradients[i]
            scoring.derivative_sums[block, column, SQUARED_GRADIENTS] = _total(gradients[:n_train])
            scoring.derivative_sums[block, column, HESSIANS] = _total(hessians[:n_train])
        sums = scoring.loss_sums[block]
        words = slice(start // WORD_BITS, -(-stop // WORD_BITS))
        sums[LOSS] = _total(losses[:n_train])
        sums[VALIDATION_LOSS] = _total(losses[n_train : stop - start])
        if plan.bag_fraction < 1:
            bag, before = scoring.bag[words], scoring.losses[start:stop]
            for i in range(n_train):
                gradients[i], before[i] = before[i] - losses[i], losses[i]
            sums[FALL_OUTSIDE_BAG] = _total_outside(gradients[:n_train], bag, hessians)
            sums[WEIGHT_OUTSIDE_BAG] = _total_outside(weights[:n_train], bag, hessians)
            key = random_word(scoring.seed, iteration)
            for word in range(words.start, words.stop):
                drawn = _draw_from(key, scoring.n_before + word * WORD_BITS, plan.bag_fraction)
                scoring.bag[word] = scoring.fitted[word] & drawn


@subroutine
def _fill_derivatives(
    plan: Plan,
    column: int,
    y: Floats,
    scores: Floats,
    offset: Floats,
    weights: Floats,
    losses: Floats,
    gradients: Floats,
    hessians: Floats,
) -> None:
    """Give each distribution a loop of its own, which has no branch and so is vectorized."""
    code = plan.distribution
    given = (plan.alpha, column, y, scores, offset, weights)
    if code == GAUSSIAN:
        _fill_as(GAUSSIAN, given, losses, gradients, hessians)
    elif code == BERNOULLI:
        _fill_as(BERNOULLI, given, losses, gradients, hessians)
    elif code == MULTINOMIAL:
        _fill_as(MULTINOMIAL, given, losses, gradients, hessians)
    elif code == POISSON:
        _fill_as(POISSON, given, losses, gradients, hessians)
    elif code == ADABOOST:
        _fill_as(ADABOOST, given, losses, gradients, hessians)
    else:
        _fill_as(LAPLACE if code == LAPLACE else QUANTILE, given, losses, gradients, hessians)


@inlined
def _fill_as(
    code: int,
    given: tuple[float, int, Floats, Floats, Floats, Floats],
    losses: Floats,
    gradients: Floats,
    hessians: Floats,
) -> None:
    alpha, column, y, scores, offset, weights = given
    for i in range(len(y)):
        observed = target(code, y[i], column)
        score, shift, weight = scores[i], offset[i], weights[i]
        slope = gradient(code, alpha, observed, score, shift, True)
        losses[i] += loss(code, alpha, observed, score, shift, weight, True)
        gradients[i] = weight * slope
        hessians[i] = leaf_terms(code, observed, score, shift, weight, slope, True)[1]


@subroutine
def _total(values: Floats) -> float:
    """Add in four chains, which the processor runs side by side."""
    a = b = c = d = 0.0
    whole = len(values) // 4
    first, second = values[:whole], values[whole:]
    third, fourth = second[whole:], second[2 * whole :]
    for i in range(whole):
        a, b, c, d = a + first[i], b + second[i], c + third[i], d + fourth[i]
    for i in range(whole, len(fourth)):
        d += fourth[i]
    return (a + b) + (c + d)


@subroutine
def _total_outside(values: Floats, bag: Ints, scratch: Floats) -> float:
    for start in range(0, len(values), WORD_BITS):
        word, own, kept = bag[start // WORD_BITS], values[start:], scratch[start:]
        for i in range(min(len(own), WORD_BITS)):
            value = own[i]
            kept[i] = 0.0 if word >> np.uint64(i) & np.uint64(1) else value
    return _total(scratch[: len(values)])


@inlined
def _draw_from(key: np.uint64, row: int, chance: float) -> np.uint64:
    """Return the draws of 64 rows from any row on."""
    word, shift = row // WORD_BITS, row % WORD_BITS
    drawn = _draw(key, word, chance) >> np.uint64(shift)
    if shift:
        drawn |= _draw(key, word + 1, chance) << np.uint64(WORD_BITS - shift)
    return drawn


@inlined
def _draw(key: np.uint64, word: int, chance: float) -> np.uint64:
    """Return 64 bits, each of which is set with the given chance.

    If a bit is set with chance p, `&` with a random bit makes that p / 2, and `|` makes it
    p / 2 + 1 / 2. So the chance is built up from its binary digits, starting with the last.
    """
    digits, drawn = max(int(chance * 2**CHANCE_BITS), 1), np.uint64(0)
    for place in range(CHANCE_BITS):
        if digits & ((2 << place) - 1):
            fair = random_word(key, word * CHANCE_BITS + place)
            drawn = drawn | fair if digits >> place & 1 else drawn & fair
    return drawn
