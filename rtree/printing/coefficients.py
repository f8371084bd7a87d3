"""What the printouts of linear models share: coefficients, their tests, and stars."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.printing.p_values import format_p_values
from rtree.printing.tables import aligned, format_dropped, format_named_texts, format_text_matrix
from rtree.rcompat.number_format import format_numbers, r_round

DIGITS = 4
MOST_DECIMALS = 300
STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
STAR_LEGEND = "---\nSignif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


def format_estimates(estimates: Floats, names: Sequence[str]) -> str:
    # The added space makes R's gap of two.
    texts = [f"{text} " for text in format_numbers(estimates, DIGITS)]
    return "Coefficients:\n" + format_named_texts(texts, [f"{name} " for name in names])


def format_tests(tests: pd.DataFrame) -> str:
    """`tests` has a row for each coefficient, all NaN if it is aliased."""
    if not len(tests):
        return "No Coefficients"
    table = tests.to_numpy()
    # Estimates and errors share a layout, in which the smallest keeps its digits.
    sizes = np.abs(table[:, :2])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    decimals = max(1, DIGITS - 1 - int(np.floor(np.log10(sizes.min())))) if len(sizes) else DIGITS
    cells = np.empty(table.shape, dtype=object)
    rounded = r_round(table[:, :2], min(decimals, MOST_DECIMALS))
    cells[:, :2] = np.reshape(format_numbers(rounded, DIGITS), (-1, 2))
    cells[:, 2] = format_numbers(r_round(table[:, 2], DIGITS - 1), DIGITS)
    cells[:, 3] = format_p_values(table[:, 3], DIGITS - 1)
    cells[np.isnan(table) & ~np.isnan(table[:, :1])] = "NaN"
    n_aliased = np.isnan(table[:, 0]).sum()
    note = f" ({n_aliased} not defined because of singularities)" if n_aliased else ""
    return f"Coefficients:{note}\n{with_stars(cells.T.tolist(), tests, table[:, 3])}"


def with_stars(columns: list[list[str]], table: pd.DataFrame, p_values: Floats) -> str:
    """Print `columns` under the labels of `table`, with stars if any p-value is below 0.1."""
    names, titles = list(map(str, table.index)), list(map(str, table.columns))
    if not np.any(p_values < STARS[-1][0]):
        return format_text_matrix(columns, names, titles)
    stars = [next((mark for level, mark in STARS if p <= level), "") for p in p_values]
    starred = format_text_matrix([*columns, aligned(stars)], names, [*titles, ""])
    return f"{starred}\n{STAR_LEGEND}"


def zap_small(values: Floats, digits: int) -> Floats:
    """Return R's ``zapsmall``: all values rounded where the largest has `digits` digits."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    decimals = max(0, np.floor(digits - np.log10(largest) + 0.5)) if largest else digits
    return r_round(values, min(int(decimals), MOST_DECIMALS))


def deleted(n_rows: int) -> list[str]:
    return [f"  {format_dropped(n_rows)}"] if n_rows else []
