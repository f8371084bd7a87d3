"""`call_list` and `check`, on a table or on a file of any size."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import pandas as pd
import pyarrow as pa

from rtree.base.arguments import check_flag, checked
from rtree.base.repeated_warnings import warnings_once
from rtree.columns.source import as_pandas
from rtree.files.expected import expected_by
from rtree.files.reading import open_table
from rtree.files.spelling import as_series
from rtree.files.table_file import TableFile, TableInMemory, places
from rtree.files.writing import NUMBER_FORMATS
from rtree.frame.schema import Unseen
from rtree.models.fit import Fit, check_fit
from rtree.scoring.check_result import Check
from rtree.scoring.checking import check_table
from rtree.scoring.scores import N_REASONS, Scores


@checked
def call_list(
    fit: Fit,
    newdata: Any,
    top: int | Literal["all"] | None = None,
    *,
    positive: object = None,
    reasons: int = N_REASONS,
    unseen: Unseen = "warn",
    force: bool = False,
) -> pd.DataFrame:
    """Rank rows by what acting on them is expected to gain, or else by their probability.

    Args:
        fit: Any classifier. A report's model brings its cutoff, stakes and capacity.
        newdata: A table, or the path of a file, which is read in batches as by `rtree score`.
        top: How many rows to keep. By default the model's capacity, or else "all".
        positive: The event. By default the model's own, or yes, true or 1, or the rarer class.
        reasons: How many reasons to give for each row. Only the rows that are kept are explained.
        unseen: "error" refuses a level that the model never saw.
        force: Score although a predictor that matters is plainly broken: see `drift`.

    Returns:
        The rows, best first and with their own index, with the event's probability
        `prob_<class>`, the `flag`, with stakes the `expected_gain`, and `reason_1` and so on.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn")
    >>> fit = rt.rpart("churn ~ .", data=churn.iloc[:3333])
    >>> calls = rt.call_list(fit, churn.iloc[3333:], top=100)
    >>> len(calls), bool(calls["flag"].all())
    (100, True)
    """
    policy = check_fit("call_list", fit).policy
    stakes = policy.stakes if policy else None
    top = top if top is not None or (stakes and stakes.capacity is not None) else "all"
    options: Any = {"reasons": reasons, "unseen": unseen, "force": check_flag("force", force)}
    with _opened(fit, newdata) as table:
        scores = Scores(fit, table, top=top, positive=positive, **options)
        with scores.inputs.reported():
            if isinstance(table, TableInMemory):
                batches, added = zip(*scores.batches(), strict=True)
                own = table.data.iloc[places(pa.concat_tables(batches))]
                names, order = scores.layout(list(added[0]))
                parts = own.reset_index(drop=True), pd.concat(added, ignore_index=True)
                calls = pd.concat(parts, axis=1).set_axis(names, axis=1).iloc[:, order]
                calls = calls.set_axis(own.index)
            else:
                rows = pa.concat_tables(scores.tables(True))
                calls = pd.DataFrame({name: as_series(rows[name]) for name in rows.column_names})
    calls.attrs = {NUMBER_FORMATS: scores.number_formats}
    return calls


@checked
def check(fit: Fit, newdata: Any, *, positive: object = None, unseen: Unseen = "warn") -> Check:
    """Compare new rows with a model's training rows, and its predictions with their outcomes.

    Args:
        fit: Any fit. Only a report's model has made a promise to be held to.
        newdata: A table, or the path of a file, which is read in batches as by `rtree check`.
            Rows without an outcome are counted, and left out of the measures.
        positive: The event. By default the model's own, or yes, true or 1, or the rarer class.
        unseen: "error" refuses a level that the model never saw.

    Returns:
        The tables `drift`, `measures` and `calibration`, the `problems` in words, and `ok`.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn")
    >>> found = rt.check(rt.rpart("churn ~ .", data=churn.iloc[:3333]), churn.iloc[3333:])
    >>> found.ok, found.measures.index.tolist()
    (True, ['auc', 'log_loss', 'brier', 'event_rate'])
    """
    with _opened(check_fit("check", fit), newdata) as table:
        return check_table(fit, table, positive, unseen)


@contextmanager
def _opened(fit: Fit, newdata: Any) -> Iterator[TableFile]:
    with warnings_once():
        if isinstance(newdata, str | os.PathLike):
            with open_table(newdata, expected_by(fit)) as table:
                yield table
        else:
            yield TableInMemory(as_pandas(newdata, "newdata"))
