"""From scores to means and probabilities: inverse links, the softmax and calibration."""

import math
import sys

import numpy as np

from rtree.metrics.calibration_map import PADDING, CalibrationMap
from rtree.sql.arithmetic import Arithmetic
from rtree.sql.layouts import Layout
from rtree.sql.syntax import Sql, Syntax, chain

EPSILON = sys.float_info.epsilon
# EXP of a difference between two such scores is within the range of doubles.
LARGEST_PLAIN_SCORE = 300
# Outside these, a glm's probability is `EPSILON` from 0 or 1.
LIMITS = {"logit": (-30, 30), "probit": (-8.13, 8.13), "cloglog": (-36.05, 3.585)}
NORMAL_DEGREE = 17


def softmax(layout: Layout, scores: list[Sql], reach: float = math.inf) -> list[Sql]:
    """No score is further than `reach` from 0."""
    sql, is_plain = layout.sql, reach < LARGEST_PLAIN_SCORE
    one, limit = sql.number(1), sql.number(2 * LARGEST_PLAIN_SCORE)

    def odds(score: Sql, own: Sql) -> Sql:
        gap = _difference(sql, score, own)
        clipped = [(f"{gap} > {limit}", limit), (f"{gap} < -{limit}", f"-{limit}")]
        return f"EXP({gap if is_plain else sql.case(clipped, gap)})"

    sql.check_length(len(scores) * sum(map(len, scores)))
    terms = [
        [one if j == k else odds(score, own) for j, score in enumerate(scores)]
        for k, own in enumerate(scores)
    ]
    return [f"({one} / {chain('+', own)})" for own in terms]


def _difference(sql: Syntax, a: Sql, b: Sql) -> Sql:
    return a if b == sql.number(0) else f"({a} - {b})"


def glm_mean(layout: Layout, link: str, eta: Sql) -> Sql:
    """Write `Family.mean`."""
    sql, compute, number = layout.sql, Arithmetic(layout), layout.sql.number
    if link == "identity":
        return eta
    eta, one = layout.define(eta, "link"), number(1)
    if link == "inverse":
        return compute.divide(one, eta)
    if link == "sqrt":
        return compute.multiply(eta, eta)
    if link == "log":
        return sql.case(
            [(f"{eta} < {number(math.log(EPSILON))}", number(EPSILON))], compute.exp(eta)
        )
    low, high = LIMITS.get(link, (-1 / EPSILON, 1 / EPSILON))
    branches = [
        (f"{eta} < {number(low)}", number(EPSILON)),
        (f"{eta} > {number(high)}", number(1 - EPSILON)),
    ]
    if link == "logit":
        return sql.case(branches, f"{one} / ({one} + EXP(-{eta}))")
    if link == "cloglog":
        return sql.case(branches, f"{one} - EXP(-EXP({eta}))")
    # PostgreSQL would stop at the underflow.
    branches.append((f"ABS({eta}) < {number(EPSILON**2)}", number(0.5)))
    if link == "cauchit":
        return sql.case(branches, f"{number(0.5)} + ATAN({eta}) / {number(math.pi)}")
    tail = _normal_tail(layout, eta)
    return sql.case([*branches, (f"{eta} < {number(0)}", tail)], f"{one} - {tail}")


def _normal_tail(layout: Layout, z: Sql) -> Sql:
    """Few databases have erf. The tail over the density is smooth in ``(4 - |z|) / (4 + |z|)``."""
    from scipy import special

    number, largest = layout.sql.number, LIMITS["probit"][1]
    series = np.polynomial.Chebyshev.interpolate(
        lambda t: special.erfcx(4 * (1 - t) / (1 + t) / math.sqrt(2)) / 2,
        NORMAL_DEGREE,
        [(4 - largest) / (4 + largest), 1],
    )
    *coefficients, last = series.convert(kind=np.polynomial.Polynomial).coef.astype(float)
    t = layout.define(f"({number(8)} / ({number(4)} + ABS({z})) - {number(1)})")
    total = number(last)
    for coefficient in reversed(coefficients):
        total = f"({total} * {t} + {number(coefficient)})"
    return f"EXP({number(-0.5)} * {z} * {z}) * {total}"


def calibrated(
    layout: Layout, mapping: CalibrationMap, outputs: list[Sql], reach: float, name: str
) -> list[Sql]:
    """Write `CalibrationMap.probabilities`. No link is further than `reach` from 0."""
    sql, number, codes = layout.sql, layout.sql.number, mapping.codes.tolist()
    scores, is_pair = [outputs[code] for code in codes], len(codes) == 2
    if mapping.on_link:
        slope, compute = float(mapping.slopes[0]), Arithmetic(layout)
        scores = [_difference(sql, scores[1], scores[0])] if is_pair else scores
        shifts = mapping.intercepts[is_pair:] - slope * mapping.knots[0]
        pairs = zip(shifts.tolist(), scores, strict=True)
        links = [compute.linear(shift, [(slope, layout.define(own))]) for shift, own in pairs]
        reach = reach * slope + np.abs(mapping.intercepts).max()
    else:
        log, padding = sql.dialect.logarithm, number(PADDING)
        held = layout.hold(scores[is_pair:], name)
        logs = [f"{log}({own} + {padding})" for own in held]
        if is_pair:  # so that the trees are written once
            logs = [f"({logs[0]} - {log}({number(1 + PADDING)} - {held[0]}))"]
        pairs = zip(mapping.intercepts[is_pair:].tolist(), logs, strict=True)
        links = [f"({number(shift)} + {_curve(layout, mapping, own)})" for shift, own in pairs]
        reach = np.abs(mapping.pieces[:, 1:]).max() * 3 + np.abs(mapping.intercepts).max()
    links = [number(mapping.intercepts[0])] * is_pair + [
        layout.define(own, "link") for own in links
    ]
    found = dict(zip(codes, softmax(layout, links, reach), strict=True))
    nothing = sql.case([(f"{links[-1]} IS NOT NULL", number(0))])
    return [found.get(code, nothing) for code in range(len(outputs))]


def _curve(layout: Layout, mapping: CalibrationMap, score: Sql) -> Sql:
    score, number = layout.define(score, "score"), layout.sql.number

    def piece(knot: float, height: float, slope: float, bend: float) -> Sql:
        past = f"({score} - {number(knot)})"
        rise = f"({number(slope)} + {number(bend)} * {past})" if bend else number(slope)
        return f"{number(height)} + {past} * {rise}"

    pieces = mapping.pieces.tolist()
    branches = [(f"{score} >= {number(own[0])}", piece(*own)) for own in reversed(pieces)]
    return layout.sql.case(branches, piece(*[*pieces[0][:3], 0]))
