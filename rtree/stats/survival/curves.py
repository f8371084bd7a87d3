"""Kaplan-Meier curves by group: R's `survfit`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from rtree.base.arguments import check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.models.survival import checked_times, time_name
from rtree.plots.parameters import graphical
from rtree.printing.tables import format_dropped, format_matrix, format_text_matrix
from rtree.rcompat.number_format import format_numbers
from rtree.stats.survival.rows import grouped, timed_rows
from rtree.trees.survival import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DIGITS = 3
ESTIMATES = ["surv", "std_err", "lower", "upper"]


class CurveTable(pd.DataFrame):
    """The summary of `survfit`: a data frame that prints as R's summary does."""

    def __repr__(self) -> str:
        level = f"{100 * self.attrs['conf_int']:g}% CI"
        titles = ["time", "n.risk", "n.event", "survival", "std.err"]
        titles += [f"lower {level}", f"upper {level}"]
        parts = [self.attrs["heading"]]
        for label, rows in self.groupby("strata", sort=False):
            columns = [
                format_numbers(own, DIGITS, missing="NaN" if name == "std_err" else "NA")
                for name, own in rows.drop(columns="strata").items()
            ]
            table = format_text_matrix(columns, [""] * len(rows), titles)
            parts.append(f"{'':16}{label} \n{table}" if label else table)
        return parts[0] + "\n\n".join(parts[1:])


@dataclass(frozen=True, eq=False, repr=False)
class SurvivalCurves:
    """The result of `survfit`.

    Attributes:
        table: A row per group: `n`, `events`, and the `median` time with its limits.

    Methods:
        summary, quantile, plot
    """

    call: str
    conf_int: float
    n_dropped: int
    time_name: str
    # By group: a row per time of an event, and its rows' times and statuses.
    steps: dict[str, pd.DataFrame]
    observed: dict[str, Floats]

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            [len(y), int(y[:, 1].sum())]
            + [self._curve(label, name).median for name in ("surv", "lower", "upper")]
            for label, y in self.observed.items()
        ]
        limits = [f"{self.conf_int:g}{end}" for end in ("LCL", "UCL")]
        return pd.DataFrame(rows, list(self.steps), ["n", "events", "median", *limits])

    def _curve(self, label: str, column: str = "surv") -> Curve:
        steps, end = self.steps[label], self.observed[label][:, 0].max()
        return Curve(steps["time"].to_numpy(), steps[column].to_numpy(), end)

    def __repr__(self) -> str:
        table = self.table
        body = format_matrix(table, [own or "[1,]" for own in table.index], list(table), DIGITS)
        return self._heading + body

    @property
    def _heading(self) -> str:
        dropped = f"   {format_dropped(self.n_dropped)[1:-1]} \n" * bool(self.n_dropped)
        return f"Call: {self.call}\n\n{dropped}"

    @checked
    def summary(self, times: Any = None, *, extend: bool = False) -> CurveTable:
        """List each curve, with its standard error and limits.

        Args:
            times: When to read the curves. By default, at each event.
            extend: Whether to list times past a group's last row.

        Returns:
            The columns `strata`, `time`, `n_risk`, `n_event`, `surv`, `std_err`, `lower`, `upper`.
        """
        parts = self.steps
        if times is not None:
            wanted = np.unique(checked_times(times))
            parts = {own: self._at(own, wanted, check_flag("extend", extend)) for own in parts}
        joined = pd.concat(parts, names=["strata", None]).reset_index(0).reset_index(drop=True)
        table = CurveTable(joined)
        table.attrs = {"heading": self._heading, "conf_int": self.conf_int}
        return table

    def _at(self, label: str, times: Any, extend: bool) -> pd.DataFrame:
        steps, observed = self.steps[label], np.sort(self.observed[label][:, 0])
        times = times if extend else times[times <= observed[-1]]
        passed = steps["time"].searchsorted(times, side="right")
        table = pd.DataFrame(np.vstack([[1, 0, 1, 1], steps[ESTIMATES]])[passed], None, ESTIMATES)
        events = np.diff(np.append(0, steps["n_event"].cumsum())[passed], prepend=0)
        counts = {"n_risk": len(observed) - observed.searchsorted(times), "n_event": events}
        return pd.DataFrame({"time": times, **counts}).join(table)

    @checked
    def quantile(self, probs: Any = (0.25, 0.5, 0.75)) -> dict[str, pd.DataFrame]:
        """Return the times by which the shares `probs` have had the event: see `rtree.quantile`."""
        shares = [check_number("probs", own, 0, 1) for own in np.ravel(probs).tolist()]
        titles, labels = [f"{100 * own:g}" for own in shares], list(self.steps)

        def times(column: str) -> pd.DataFrame:
            curves = (self._curve(label, column) for label in labels)
            found = [[_time_of(own, p) for p in shares] for own in curves]
            return pd.DataFrame(found, labels, titles)

        return {"quantile": times("surv"), "lower": times("lower"), "upper": times("upper")}

    @graphical
    def plot(
        self,
        *,
        conf_int: bool | None = None,
        mark_time: bool = False,
        fun: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the curves, and return the Axes.

        Args:
            conf_int: Whether to shade the limits. By default, only those of a single curve.
            mark_time: Whether to mark the times at which rows were censored.
            fun: "event" draws the share that has had the event, "cumhaz" minus the logarithm of
                the curve, and "pct" percentages.
            ax: The Axes to draw on.
        """
        from rtree.plots.survival import plot_groups

        labels, bands, marks = list(self.steps), None, None
        if len(labels) == 1 if conf_int is None else check_flag("conf_int", conf_int):
            bands = [(self._curve(own, "lower"), self._curve(own, "upper")) for own in labels]
        if check_flag("mark_time", mark_time):
            marks = [np.unique(y[y[:, 1] == 0, 0]) for y in self.observed.values()]
        curves = list(map(self._curve, labels))
        return plot_groups(curves, labels, bands, marks, fun, self.time_name, ax)


def _time_of(curve: Curve, share: float) -> float:
    """Return when `share` has had the event: the median of the curve, once that level is a half."""
    return curve._replace(survival=curve.survival + (share - 0.5)).median if share else 0.0


@checked
def survfit(
    formula: str, data: Any = None, *, subset: Any = None, conf_int: float = 0.95
) -> SurvivalCurves:
    """Estimate a Kaplan-Meier curve for each group, with Greenwood's errors and limits by logs.

    Args:
        formula: Such as ``"Surv(time, status) ~ group"``, or ``~ 1`` for one curve.
        data: A data frame. Rows with a missing value are dropped.
        subset: The rows to use.
        conf_int: The level of the limits.

    Returns:
        The curves, which print, plot and have a summary.

    >>> import rtree as rt
    >>> rows = {"time": [1, 2, 3, 4, 5], "status": [1, 1, 1, 0, 1]}
    >>> rt.survfit("Surv(time, status) ~ 1", rows).table["median"].tolist()
    [3.0]
    """
    parsed, rows = timed_rows(formula, data, subset)
    z, groups = ndtri((1 + check_number("conf_int", conf_int, 0, 1)) / 2), grouped(rows)
    steps = {}
    for label, events, at_risk in zip(groups.labels, groups.events, groups.at_risk, strict=True):
        times, events, at_risk = (part[events > 0] for part in (groups.times, events, at_risk))
        survival = np.cumprod((at_risk - events) / at_risk)
        lasting = np.where(at_risk > events, at_risk - events, np.nan)
        spread = np.sqrt(np.cumsum(events / (at_risk * lasting)))
        limits = survival * np.exp(-z * spread), np.minimum(survival * np.exp(z * spread), 1)
        columns = times, at_risk, events, survival, survival * spread, *limits
        names = ["time", "n_risk", "n_event", *ESTIMATES]
        steps[label] = pd.DataFrame(np.transpose(columns), None, names)
    observed = {label: rows.y[groups.codes == code] for code, label in enumerate(groups.labels)}
    call, name = f"survfit(formula = {parsed.text})", time_name(rows.response)
    return SurvivalCurves(call, conf_int, rows.n_dropped, name, steps, observed)
