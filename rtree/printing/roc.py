"""pROC's printouts of a ROC curve and of a test between two."""

import math

from rtree.metrics.delong import Comparison
from rtree.printing.p_values import format_p_values
from rtree.printing.tables import format_named_vector
from rtree.rcompat.number_format import format_number, format_numbers, signif

_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


def format_roc(
    data: str, auc: float, interval: tuple[float, float] | None, level: float = 0.95
) -> str:
    lines = [f"Data: {data}.", f"Area under the curve: {_short(auc)}"]
    if interval:
        low, high = map(_short, interval)
        lines.append(f"{format_number(100 * level)}% CI: {low}-{high} (DeLong)")
    return "\n".join(lines)


def format_roc_test(
    test: Comparison, data: str, areas: tuple[float, float], alternative: str, level: float
) -> str:
    statistic = format_number(test.statistic, 5, missing="NaN")
    if test.degrees_of_freedom is None:
        curves, result = "correlated ROC curves", f"Z = {statistic}"
    else:
        df = format_number(test.degrees_of_freedom, 5, missing="NaN")
        curves, result = "ROC curves", f"D = {statistic}, df = {df}"
    (p_value,) = format_p_values([test.p_value], 4)
    lines = [
        f"\n\tDeLong's test for two {curves}\n",
        f"data:  {data}",
        f"{result}, p-value {p_value if p_value.startswith('<') else '= ' + p_value}",
        f"alternative hypothesis: true difference in AUC is {_RELATIONS[alternative]} 0",
    ]
    if test.interval:
        lines.append(f"{format_number(100 * level)} percent confidence interval:")
        lines.append(" " + " ".join(format_numbers(test.interval)))
    estimates = format_named_vector(areas, ["AUC of roc1", "AUC of roc2"])
    return "\n".join([*lines, "sample estimates:", estimates, ""])


def _short(value: float) -> str:
    return "NA" if math.isnan(value) else format_number(signif(value, 4))
