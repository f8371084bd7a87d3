"""pROC's printouts of a ROC curve and of a test between two."""

import math

from rtree.metrics.delong import Comparison
from rtree.printing.htest import format_htest, format_hypothesis
from rtree.rcompat.number_format import format_number, signif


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
    df = test.degrees_of_freedom
    return format_htest(
        f"DeLong's test for two {'correlated ' * (df is None)}ROC curves",
        data,
        {"Z": test.statistic} if df is None else {"D": test.statistic, "df": df},
        test.p_value,
        format_hypothesis("difference in AUC", alternative, 0),
        test.interval,
        level,
        dict(zip(["AUC of roc1", "AUC of roc2"], areas, strict=True)),
    )


def _short(value: float) -> str:
    return "NA" if math.isnan(value) else format_number(signif(value, 4))
