"""The printouts of R's randomForest package."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.messages import listing
from rtree.frame.schema import Predictor
from rtree.printing.tables import format_matrix, format_text_matrix
from rtree.rcompat.number_format import format_number, r_round

MOST_VARIABLES_IN_A_SUMMARY = 20
# Past this many, R's search among a factor's subsets finds much that is only noise.
MANY_LEVELS = 10


def format_heading(call: str, kind: str, ntree: int, mtry: int) -> list[str]:
    return [
        "",
        "Call:",
        f" {call} ",
        _entry("Type of random forest", kind),
        _entry("Number of trees", ntree),
        _entry("No. of variables tried at each split", mtry),
        "",
    ]


def note_on_stream(obstacle: str, seed: int | None) -> str:
    return f"Note: not R's forest, since R takes no {obstacle}. It was grown with seed={seed}."


def note_on_levels(predictors: Sequence[Predictor]) -> list[str]:
    names = [own.name for own in predictors if len(own.levels) > MANY_LEVELS and not own.ordered]
    if not names:
        return []
    return [f"Note: R's forest favours factors of many levels ({listing(names)}); seed= is fairer."]


def format_class_errors(error: float, confusion: pd.DataFrame, is_test: bool) -> list[str]:
    label = "Test set error rate" if is_test else "OOB estimate of  error rate"
    table = format_matrix(confusion, list(confusion.index), list(confusion.columns), missing="NaN")
    return [_entry(label, f"{_percent(error)}%", 35), "Confusion matrix:", table]


def format_squared_errors(mse: float, rsq: float, is_test: bool) -> list[str]:
    label, shown = (
        ("Test set MSE", r_round(mse, 2)) if is_test else ("Mean of squared residuals", mse)
    )
    return [_entry(label, _number(shown), 35), _entry("% Var explained", _percent(rsq), 35)]


def format_bias_line(intercept: float, slope: float) -> list[str]:
    return [
        "  Bias correction applied:",
        f"  Intercept:  {_number(intercept)} ",
        f"      Slope:  {_number(slope)} ",
    ]


def format_details(facts: dict[str, object], importance: pd.DataFrame) -> str:
    """Spell what a summary adds to the printout. `importance` comes most important first."""
    shown = importance.head(MOST_VARIABLES_IN_A_SUMMARY)
    part = f" (the first {len(shown)} of {len(importance)})" if len(shown) < len(importance) else ""
    lines = [_entry(label, value) for label, value in facts.items()]
    columns = [_to_scale_of_largest(column) for column in shown.to_numpy().T]
    table = format_text_matrix(columns, list(shown.index), list(shown.columns))
    return "\n".join([*lines, "", f"Variable importance, not scaled{part}:", table])


def format_trace_heading(n_classes: int, has_test: bool) -> str:
    """Return the lines above those of `format_trace_line`."""
    if n_classes:
        numbers = "".join(f"{number:7d}" for number in range(1, n_classes + 1))
        return f"ntree      OOB{numbers}" + f"|    Test{numbers}" * has_test
    above = "     |      Out-of-bag   |" + "       Test set    |" * has_test
    return f"{above}\nTree |" + "      MSE  %Var(y) |" * (1 + has_test)


def format_trace_line(tree: int, errors: Sequence[Floats], variances: Sequence[float]) -> str:
    """Spell the out-of-bag errors after one tree, then any test errors.

    `variances` are those of the same responses, and empty for a classifier.
    """
    if not variances:
        groups = ("".join(f"{100 * rate:6.2f}%" for rate in rates) for rates in errors)
        return f"{tree:5d}: " + "| ".join(groups)
    with np.errstate(divide="ignore", invalid="ignore"):
        pairs = zip(errors, variances, strict=True)
        cells = [f" {mse:8.4g} {100 * mse / variance:8.2f} |" for (mse,), variance in pairs]
    return f"{tree:4d} |" + "".join(cells)


def format_trial(mtry: int, error: float, is_rate: bool, is_first: bool) -> str:
    """Spell one step of `tuneRF`."""
    shown = f"{_percent(error)}%" if is_rate else _number(error)
    gap = " " if is_first else "\t"
    return f"mtry = {mtry} {gap}OOB error = {shown} "


def format_improvement(achieved: float, needed: float) -> str:
    return f"{_number(achieved)} {_number(needed)} "


def _entry(label: str, value: object, width: int = 36) -> str:
    return f"{label:>{width}}: {value}"


def _number(value: float) -> str:
    return format_number(value, missing="NaN")


def _percent(share: float) -> str:
    return _number(r_round(share * 100, 2))


def _to_scale_of_largest(values: Floats) -> list[str]:
    """Give the largest value four digits and the others as many decimals, so that they compare."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1.0
    decimals = max(3 - int(np.floor(np.log10(largest))), 0)
    return [f"{value:z.{decimals}f}" for value in values]
