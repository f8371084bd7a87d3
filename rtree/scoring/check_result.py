"""What `check` returns, and how it prints."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rtree.base.messages import counted
from rtree.printing.tables import format_text_matrix

# Each measure's name, and how it is spelled.
MEASURES = {
    "auc": ("AUC", ".3f"),
    "log_loss": ("Log loss", ".4f"),
    "brier": ("Brier score", ".4f"),
    "event_rate": ("Event rate", ".1%"),
    "share_flagged": ("Share flagged", ".1%"),
    "profit_per_1000": ("Profit per 1,000", ",.0f"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """The result of `check`.

    Attributes:
        ok: Whether no problem was found.
        problems: Each problem, in words.
        notes: What else is worth knowing, in words.
        drift: The table of `rtree.drift`, or None if the model holds no summary of its training
            rows.
        measures: How well the model did on the rows with an outcome. None if there are none.
        calibration: Its predictions beside their outcomes, in bins. None without outcomes.
        n_rows, n_outcomes, n_pending: The number of rows, of those with an outcome, and of those
            still without one.
    """

    n_rows: int
    n_outcomes: int
    n_pending: int  # the rows whose outcome is not known yet
    outcome: str
    drift: pd.DataFrame | None  # None if the model holds no summary of its training rows
    measures: pd.DataFrame | None
    calibration: pd.DataFrame | None
    problems: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        parts = []
        if self.drift is not None:
            parts.append(f"Drift of {counted(self.n_rows, 'row')} from the training rows")
            parts.append(_spell_drift(self.drift))
        if self.measures is not None and self.calibration is not None:
            pending = f"; {self.n_pending:,} more have none yet" * bool(self.n_pending)
            parts.append(
                f"{self.outcome}, in {counted(self.n_outcomes, 'row')} with an outcome{pending}"
            )
            parts += [_spell_measures(self.measures), "Calibration"]
            parts.append(_spell_calibration(self.calibration))
        verdict = [f"Problem: {problem}" for problem in self.problems] or ["No problem was found."]
        return "\n\n".join([*parts, *filter(None, ["\n".join(self.notes), "\n".join(verdict)])])


def _spell_drift(drift: pd.DataFrame) -> str:
    verdicts = np.where(drift["broken"] != "", "broken", np.where(drift["drifted"], "drifted", ""))
    shares = [_spelled(drift[n], ".1%") for n in ("missing_training", "missing_new", "unseen")]
    titles = ["PSI", "Missing then", "now", "Unseen", ""]
    return _table([_spelled(drift["psi"], ".3f"), *shares, list(verdicts)], drift.index, titles)


def _spell_measures(measures: pd.DataFrame) -> str:
    rows = [
        [*_spelled(own[:2], spec), _interval(own, spec), "worse" * bool(own.worse)]
        for name, own in measures.iterrows()
        for spec in [MEASURES[name][1]]
    ]
    titles, names = ["Promised", "Observed", "95% interval", ""], measures.index
    return _table(list(zip(*rows, strict=True)), [MEASURES[name][0] for name in names], titles)


def _spell_calibration(bins: pd.DataFrame) -> str:
    rates = [_spelled(bins[name], ".1%") for name in ("predicted", "observed")]
    columns = [
        _spelled(bins["n"], ",.0f"),
        *rates,
        [_interval(own, ".1%") for _, own in bins.iterrows()],
    ]
    return _table(columns, bins.index + 1, ["Rows", "Predicted", "Observed", "95% interval"])


def _interval(own: pd.Series, spec: str) -> str:
    return "" if np.isnan(own.low) else f"{own.low:{spec}} to {own.high:{spec}}"


def _spelled(numbers: pd.Series, spec: str) -> list[str]:
    return ["" if np.isnan(number) else format(number, spec) for number in numbers]


def _table(columns: list, names: Iterable[object], titles: list[str]) -> str:
    text = format_text_matrix(columns, list(map(str, names)), [f" {title}" for title in titles])
    return "\n".join(line.rstrip() for line in text.splitlines())
