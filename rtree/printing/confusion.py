"""caret's printout of a confusion matrix."""

import numpy as np
import pandas as pd

from rtree.printing.p_values import format_p_values
from rtree.printing.tables import aligned, format_text_matrix
from rtree.rcompat.number_format import format_number, format_numbers, r_round

DIGITS = 4
_HIDDEN_IN_MODE = {
    "sens_spec": ["Precision", "Recall", "F1"],
    "prec_recall": ["Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"],
    "everything": [],
}
_DERIVED_FROM = {
    "Pos Pred Value": ["Sensitivity", "Specificity"],
    "Neg Pred Value": ["Sensitivity", "Specificity"],
    "F1": ["Precision", "Recall"],
}
_BLANK = ("", "")


def format_confusion(
    table: pd.DataFrame,
    overall: pd.Series,
    by_class: pd.DataFrame,
    mode: str,
    positive: str | None,
) -> str:
    """Print the counts and their statistics. `table` and `by_class` are labelled with text."""
    heading = f"Confusion Matrix and Statistics\n\n{_counts(table)}\n"
    if positive is not None:
        rates = _rates(by_class.loc[positive], mode)
        lines = [*_overall(overall), _BLANK, *rates.items(), _BLANK, ("'Positive' Class", positive)]
        return heading + _listing([*lines, _BLANK])
    columns = [_rates(rates, mode) for _, rates in by_class.iterrows()]
    per_class = format_text_matrix(
        [list(column.values()) for column in columns],
        list(columns[0]),
        [f"Class: {label}" for label in by_class.index],
    )
    return (
        f"{heading}\nOverall Statistics\n{_listing(_overall(overall))}\n\n"
        f"Statistics by Class:\n\n{per_class}"
    )


def _counts(table: pd.DataFrame) -> str:
    width = len(str(table.to_numpy().max()))
    columns = [[str(count).rjust(width) for count in column] for column in table.to_numpy().T]
    titles = (str(table.index.name), str(table.columns.name))
    return format_text_matrix(columns, list(table.index), list(table.columns), titles=titles)


def _overall(overall: pd.Series) -> list[tuple[str, str]]:
    shown = {
        name: format_number(r_round(value, DIGITS), missing="NaN")
        for name, value in overall.items()
    }
    accuracy_p, mcnemar_p = format_p_values(overall[["AccuracyPValue", "McnemarPValue"]], DIGITS)
    return [
        _BLANK,
        ("Accuracy", shown["Accuracy"]),
        ("95% CI", f"({shown['AccuracyLower']}, {shown['AccuracyUpper']})"),
        ("No Information Rate", shown["AccuracyNull"]),
        ("P-Value [Acc > NIR]", accuracy_p),
        _BLANK,
        ("Kappa", shown["Kappa"]),
        _BLANK,
        ("Mcnemar's Test P-Value", mcnemar_p),
    ]


def _rates(rates: pd.Series, mode: str) -> dict[str, str]:
    shown = rates.drop(_HIDDEN_IN_MODE[mode])
    texts = dict(zip(shown.index, format_numbers(shown, DIGITS), strict=True))
    # R parity: a rate with no rows is NA, but 0/0 between known rates is NaN.
    for name, sources in _DERIVED_FROM.items():
        if name in texts and np.isnan(rates[name]) and rates[sources].notna().all():
            texts[name] = "NaN"
    return dict(zip(texts, aligned(list(texts.values()), "left"), strict=True))


def _listing(lines: list[tuple[str, str]]) -> str:
    width = max(len(name) for name, _ in lines)
    stubs = [f" {name:>{width}} {':' if name else ' '}" for name, _ in lines]
    listing = format_text_matrix([[value for _, value in lines]], stubs, [""], right=False)
    return listing.split("\n", 1)[1]
