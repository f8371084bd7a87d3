"""The four steps in which the methods differ, chosen at compile time by the method's type."""

from collections.abc import Callable
from typing import Any

from rtree.base.jit import by_class
from rtree.growing.cart.class_levels import group_classes
from rtree.growing.cart.classes import Classes, class_error, cut_classes, describe_class
from rtree.growing.cart.means import Means, cut_means, describe_mean, group_means, squared_error
from rtree.growing.cart.rates import Rates, count_error, cut_rates, describe_rate, group_rates

Method = Classes | Means | Rates
Step = Callable[..., Any]


def _by_method(for_classes: Step, for_means: Step, for_rates: Step) -> Step:
    return by_class({Classes: for_classes, Means: for_means, Rates: for_rates})


# (method, scratch, rows, node, totals): set the node's value, weight and risk, and fill `totals`.
describe_node = _by_method(describe_class, describe_mean, describe_rate)

# (method, scratch, entries, totals, context): return the best cut's improvement, the position of
# the last entry below it, and whether the rows below it go left.
best_cut = _by_method(cut_classes, cut_means, cut_rates)

# (method, scratch, entries, sides, context): give each level its side, and return the improvement.
best_grouping = _by_method(group_classes, group_means, group_rates)

# (method, row, value): return the error of predicting `value` for the row.
prediction_error = _by_method(class_error, squared_error, count_error)
