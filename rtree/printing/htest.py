"""R's printout of a hypothesis test."""

from collections.abc import Mapping

from rtree.printing.p_values import format_p_values
from rtree.printing.tables import format_named_vector
from rtree.rcompat.number_format import format_number, format_numbers

RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


def format_htest(
    method: str,
    data: str,
    statistics: Mapping[str, float],
    p_value: float,
    hypothesis: str | None = None,
    interval: tuple[float, float] | None = None,
    level: float = 0.95,
    estimates: Mapping[str, float] | None = None,
) -> str:
    results = [f"{name} = {format_number(x, 5, missing='NaN')}" for name, x in statistics.items()]
    (p,) = format_p_values([p_value], 4)
    results.append(f"p-value {p if p.startswith('<') else '= ' + p}")
    lines = [f"\n\t{method}\n", f"data:  {data}", ", ".join(results)]
    if hypothesis:
        lines.append(f"alternative hypothesis: {hypothesis}")
    if interval:
        lines.append(f"{format_number(100 * level)} percent confidence interval:")
        lines.append(" " + " ".join(format_numbers(interval)))
    if estimates:
        lines.append("sample estimates:")
        lines.append(format_named_vector(list(estimates.values()), list(estimates)))
    return "\n".join([*lines, ""])


def format_hypothesis(quantity: str, alternative: str, null_value: float) -> str:
    return f"true {quantity} is {RELATIONS[alternative]} {format_number(null_value)}"
