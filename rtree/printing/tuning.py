"""caret's printouts of a tuned model, in pieces that each return lines."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.printing.tables import LINE_WIDTH, format_text_matrix
from rtree.rcompat.number_format import format_number, format_numbers, r_round

RULES = {"best": "the {} value", "oneSE": " the one SE rule", "tolerance": " a tolerance rule"}
RULES["custom"] = " a custom selection rule"  # of a fit from R
ENTRIES = {
    "overall": "percentual average cell counts across resamples",
    "average": "average cell counts across resamples",
    "none": "un-normalized aggregated counts",
}


def format_heading(label: str, n_rows: int, n_inputs: int, classes: Sequence[str]) -> list[str]:
    width = len(str(max(n_rows, n_inputs, len(classes))))
    # R parity: a count that is padded never makes a plural.
    plural = "s" * (n_inputs > 1 and len(str(n_inputs)) == width)
    lines = [f"{label} ", "", f"{n_rows:{width}} samples", f"{n_inputs:{width}} predictor{plural}"]
    if classes:
        labels = ", ".join(f"'{level}'" for level in classes)
        lines.append(f"{len(classes):{width}} classes: {labels} ")
    return [*lines, ""]


def format_preprocessing(counts: dict[str, int]) -> list[str]:
    steps = [f"{step} ({count})" for step, count in counts.items() if count]
    return [f"{_wrap('Pre-processing: ' + ', '.join(steps))} " if steps else "No pre-processing"]


def format_sizes(sizes: Sequence[int], most: int) -> str:
    shown = [*map(str, sizes[:most]), *["..."] * (len(sizes) >= most)]
    return f"Summary of sample sizes: {', '.join(shown)} "


def format_sampling(sampling: str, is_preprocessed: bool) -> list[str]:
    order = " prior to pre-processing" * is_preprocessed
    return [f"Addtional sampling using {sampling}-sampling{order}", ""]  # caret's spelling


def format_results(table: pd.DataFrame, best: dict[str, Any]) -> list[str]:
    constant = [name for name in best if table[name].nunique() == 1]
    shown = table.drop(columns=constant)
    columns = [
        [f" {text}" for text in format_numbers(shown[name], missing="NaN")] for name in shown
    ]
    matrix = format_text_matrix(
        columns, [""] * len(shown), [f" {name}" for name in shown], right=False
    )
    held = [
        f"Tuning parameter '{name}' was held constant at a value of {_spell(best[name])}"
        for name in constant
    ]
    title = f"Resampling results{' across tuning parameters' * (len(table) > 1)}:"
    return [title, "", matrix, "", *held]


def format_choice(
    metric: str, maximize: bool, rule: str, best: Sequence[tuple[str, Any]]
) -> list[str]:
    *others, last = (f"{name} = {_spell(value)}" for name, value in best)
    chosen = f"were {', '.join(others)} and {last}" if others else f"was {last}"
    using = RULES[rule].format("largest" if maximize else "smallest")
    return [
        _wrap(f"{metric} was used to select the optimal model using {using}."),
        _wrap(f"The final value{'s' * bool(others)} used for the model {chosen}."),
    ]


def format_resampled_confusion(
    resampling: str, norm: str, cells: Floats, levels: Sequence[str], accuracy: float
) -> str:
    texts = np.reshape(format_numbers(r_round(cells, 1)), cells.shape).T.tolist()
    table = format_text_matrix(texts, levels, levels, titles=("Prediction", "Reference"))
    total = f" Accuracy (average) : {format_number(r_round(accuracy, 4))}"
    heading = f"{resampling} Confusion Matrix \n\n(entries are {ENTRIES[norm]})\n "
    return "\n".join([heading, table, " " * len(total), total, ""])


def _spell(value: Any) -> str:
    return str(value).upper() if isinstance(value, bool) else format_number(value)


def _wrap(line: str) -> str:
    return "\n ".join(textwrap.wrap(line, LINE_WIDTH - 2)) if len(line) > LINE_WIDTH else line
