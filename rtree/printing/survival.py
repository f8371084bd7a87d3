"""The printouts of Cox's model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rtree.printing.coefficients import DIGITS, with_stars
from rtree.printing.p_values import format_p_values
from rtree.printing.tables import format_dropped, format_matrix, format_text_matrix
from rtree.rcompat.number_format import format_number, format_numbers, r_round

Sizes = tuple[int, int, int]  # rows, events, rows dropped
Test = tuple[float, int, float]  # statistic, degrees of freedom, p-value


def format_cox(call: str, sizes: Sizes, tests: pd.DataFrame, ratio: Test) -> str:
    table = format_text_matrix(_cells(tests), list(tests.index), [*tests.columns[:-1], "p"])
    statistic, df, p = ratio
    last = f"test={_rounded(statistic, 2)}  on {df} df, p={format_p_values(p, DIGITS)[0]}"
    return f"Call:\n{call}\n\n{table}\n\nLikelihood ratio {last}\n{_sizes(sizes)}"


def format_cox_summary(
    call: str,
    sizes: Sizes,
    tests: pd.DataFrame,
    ratios: pd.DataFrame,
    concordance: pd.Series,
    whole: Sequence[Test],
) -> str:
    names = ("Likelihood ratio test", "Wald test            ", "Score (logrank) test ")
    lines = ["Concordance= {}  (se = {} )".format(*(_rounded(own, 3) for own in concordance))]
    lines += [
        f"{name}= {_rounded(statistic, 2)}  on {df} df,   p={format_p_values(p, 1)[0]}"
        for name, (statistic, df, p) in zip(names, whole, strict=True)
    ]
    parts = [
        f"Call:\n{call}",
        f"  {_sizes(sizes)}",
        with_stars(_cells(tests), tests, tests.iloc[:, -1].to_numpy()),
        format_matrix(ratios, list(ratios.index), list(ratios), DIGITS),
        "\n".join(lines),
    ]
    return "\n\n".join(parts)


def _cells(tests: pd.DataFrame) -> list[list[str]]:
    table = tests.to_numpy()
    sizes = np.abs(table[:, :3])
    decimals = max(1, DIGITS - 1 - int(np.floor(np.log10(sizes[sizes > 0].min()))))
    shared = np.reshape(format_numbers(r_round(table[:, :3], decimals), DIGITS), (-1, 3))
    z = format_numbers(r_round(table[:, 3], DIGITS - 1), DIGITS)
    return [*shared.T.tolist(), z, format_p_values(table[:, 4], DIGITS - 1)]


def _sizes(sizes: Sizes) -> str:
    n, events, n_dropped = sizes
    dropped = f"\n   {format_dropped(n_dropped)}" * bool(n_dropped)
    return f"n= {n}, number of events= {events} {dropped}"


def _rounded(value: float, decimals: int) -> str:
    return format_number(r_round(float(value), decimals), DIGITS)
