"""Box and Cox's and Yeo and Johnson's transformations, with the power that caret chooses."""

import numpy as np
from scipy import special

from rtree.base.arrays import Floats

# R parity: as seq(-2, 2, by = 0.1) rounds them, which decides the powers at the edge of `NEAR`.
BOX_COX_POWERS = -2 + np.arange(41) * 0.1
NEAR = 0.2  # A power this near to 0 or 1 is taken for it.
FEWEST_DISTINCT = 3
YEO_JOHNSON_LIMIT = 3
YEO_JOHNSON_MARGIN = 0.001


def box_cox_power(values: Floats) -> float:
    """Return the likeliest power, or NaN unless the values are positive and varied."""
    if not len(values) or values.min() <= 0:
        return np.nan
    logs, shares = _distinct(np.log(values))
    if len(logs) < FEWEST_DISTINCT:
        return np.nan
    # With a geometric mean of 1, the likelihood depends only on the variance.
    logs -= shares @ logs
    with np.errstate(all="ignore"):
        spreads = [_variance(_power_of(logs, power), shares) for power in BOX_COX_POWERS]
    return float(BOX_COX_POWERS[np.nanargmin(spreads)])


def box_cox(values: Floats, power: float) -> Floats:
    if abs(power - 1) < NEAR:
        return values
    return special.boxcox(values, 0 if abs(power) < NEAR else power)


def yeo_johnson_power(values: Floats) -> float:
    """Return the likeliest power, or NaN if it is extreme or the values hardly vary."""
    from scipy.optimize import fminbound

    values, shares = _distinct(values)
    if len(values) < FEWEST_DISTINCT:
        return np.nan
    below, above = np.split(np.log1p(np.abs(values)), [np.searchsorted(values, 0)])
    jacobian = shares @ np.append(-below, above)

    def loss(power: float) -> float:
        changed = np.append(-_power_of(below, 2 - power), _power_of(above, power))
        return np.log(_variance(changed, shares)) / 2 - (power - 1) * jacobian

    with np.errstate(all="ignore"):
        power = fminbound(loss, -YEO_JOHNSON_LIMIT, YEO_JOHNSON_LIMIT, xtol=1e-4)
    return float(power) if abs(power) < YEO_JOHNSON_LIMIT - YEO_JOHNSON_MARGIN else np.nan


def yeo_johnson(values: Floats, power: float) -> Floats:
    powers = np.where(values < 0, 2 - power, power)
    powers[np.abs(powers) < YEO_JOHNSON_MARGIN] = 0
    return np.sign(values) * special.boxcox1p(np.abs(values), powers)


def _distinct(values: Floats) -> tuple[Floats, Floats]:
    """Return each value once, with its share of the rows. A search then takes fewer powers."""
    distinct, counts = np.unique(values, return_counts=True)
    return distinct, counts / max(len(values), 1)


def _power_of(logs: Floats, power: float) -> Floats:
    """Return Box and Cox's transformation from logarithms, which a search takes only once."""
    return np.expm1(power * logs) / power if power else logs


def _variance(values: Floats, shares: Floats) -> float:
    return float(shares @ (values - shares @ values) ** 2)
