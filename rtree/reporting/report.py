"""`report`: from a table of customers to a page that explains a two-class outcome."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.compile_workers import compiling_ahead
from rtree.base.errors import RtreeWarning
from rtree.base.threads import progress, thread_count
from rtree.files.atomic import PathLike, atomic_write, check_writable
from rtree.models.fit import REPORT_CALL
from rtree.models.limits import check_tree_count
from rtree.rcompat.random import independent_seed
from rtree.reporting.analysis import refits
from rtree.reporting.analysis.comparison import compare
from rtree.reporting.analysis.drivers import (
    describe_drivers,
    permutation_importance,
    rate_table,
    with_directions,
)
from rtree.reporting.analysis.profit import plan_of
from rtree.reporting.analysis.segments import segment_table
from rtree.reporting.arguments.stakes import read_stakes, with_average_value
from rtree.reporting.arguments.tables import read_tables
from rtree.reporting.contenders.contender import Options
from rtree.reporting.contenders.learners import LEARNERS, TITLES, tune_and_fit
from rtree.reporting.page.figures import draw_figures
from rtree.reporting.page.rendering import render_page
from rtree.reporting.page.vocabulary import Vocabulary
from rtree.reporting.preparation import prepare_study
from rtree.reporting.result import Report
from rtree.reporting.screening.findings import (
    Finding,
)
from rtree.reporting.study import Study
from rtree.reporting.validation import PARTS, TEST

# Checks, the fits, the comparison, the drivers, the model to keep and the page.
N_STEPS = 5 + len(LEARNERS)


@checked
def report(
    formula: str,
    data: Any,
    path: PathLike | None = None,
    *,
    positive: object = None,
    group: Any = None,
    time: Any = None,
    test: Any = None,
    keep: str | Sequence[str] | None = None,
    cost: float | None = None,
    benefit: float | None = None,
    value: str | None = None,
    save_rate: float | None = None,
    capacity: int | None = None,
    title: str | None = None,
    unit: str | None = None,
    currency: str | None = None,
    ntree: int = 500,
    memory: int | str | None = None,
    seed: int | None = None,
    n_jobs: int | None = None,
) -> Report:
    """Explain a two-class outcome, such as churn, on one self-contained HTML page.

    The data are checked, and test rows are set aside: a random fifth, the latest periods or a
    second table. On the others, cross-validation tunes, calibrates and chooses among a pruned tree,
    a logistic regression, boosted trees and a random forest. Every figure of merit comes from the
    test rows, and no tested customer is trained on.

    The result holds the page as `html`, the `model` to keep, the `models` that were tested, and the
    tables `checks`, `comparison`, `predictions`, `calibration`, `importance`, `partial_dependence`,
    `driver_rates`, `segments` and `profit`.

    Args:
        formula: The outcome and its predictors, as in "churn ~ .". Columns that identify rows or
            people, give the outcome away, are constant or repeat another are left out.
        data: The table of rows.
        path: Where to write the page. With None, nothing is written.
        positive: The event. By default yes, true or 1, and otherwise the rarer class.
        group: Whose each row is, such as the customer: a column's name, or a value for each row.
        time: Each row's period, given in the same way. The latest periods are tested. Neither
            column is among the predictors that "." stands for.
        test: A second table, to test on. No model is fitted to it.
        keep: Predictors to use although they look like leaks, identifiers or people's names.
        cost: What acting on one row costs, such as the price of an offer.
        benefit: What acting on a row with the event gains on average, before that cost. With both,
            the cutoffs maximise profit.
        value: In place of `benefit`, the column that holds what averting each row's event is worth.
        save_rate: The share of the events acted on that are averted; by default all.
        capacity: The most rows that can be acted on in a period.
        title: The page's heading.
        unit: What the page calls the rows, such as "customers".
        currency: What it writes beside amounts, such as "$".
        ntree: The number of trees in the forest.
        memory: The most to load of a file or query; by default 1GB. Of a larger one, a sample of
            whole customers is taken.
        seed: Repeats the report exactly. The page records the seed that was used.
        n_jobs: The number of threads; all cores by default.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn").head(1000)
    >>> result = rt.report("churn ~ .", churn, cost=10, benefit=60, ntree=50, seed=1)
    >>> result.positive, result.comparison.index.tolist()
    ('yes', ['tree', 'glm', 'gbm', 'forest'])
    """
    if path is not None:
        check_writable(path)
    stakes = read_stakes(cost, benefit, value, save_rate, capacity)
    words = Vocabulary.of(unit, currency)
    ntree = check_tree_count("ntree", ntree)
    n_jobs, seed = thread_count(n_jobs), independent_seed(seed)
    rng = np.random.default_rng(seed)
    options = Options(ntree, n_jobs, int(rng.integers(2**31)))
    kept = list(
        map(str, [] if keep is None else keep if np.ndim(keep) or isinstance(keep, set) else [keep])
    )

    with progress(N_STEPS, "step") as advance, compiling_ahead(("forests",), n_jobs):
        with _collected_warnings() as notes:
            tables = read_tables(formula, data, group, time, test, value, memory)
            study = prepare_study(formula, tables, positive, kept, rng)
            if study.values is not None:
                stakes = with_average_value(stakes, study.values[~study.within(TEST)])
            advance(1)
            entries = {}
            for key in LEARNERS:
                entries[key] = tune_and_fit(key, study, options)
                advance(1)
        models = {key: entry.model for key, entry in entries.items()}
        event = study.response.value(study.event)
        call = _spell_call(
            formula,
            {"group": group, "time": time, "test": test},
            **{"positive": event, "keep": kept or None, "cost": cost, "benefit": benefit},
            **{"value": value, "save_rate": save_rate, "capacity": capacity, "title": title},
            **{"unit": unit, "currency": currency, "ntree": ntree, "memory": memory, "seed": seed},
        )
        # Scoring warns only of unseen levels, which the checks have counted.
        with _collected_warnings():
            comparison = compare(study, entries, stakes)
            best, tuned = comparison.best, entries[comparison.best].tuned
            segments = segment_table(study, models["tree"].fit)
            advance(1)
            importance = permutation_importance(study, models[best], rng)
            chances = comparison.probabilities[best].to_numpy()
            drivers = describe_drivers(study, models[best], chances, importance, rng)
            importance = with_directions(importance, drivers)
            auc_with_leaks = refits.auc_with_leaks(study, best, options)
            top_driver, auc_without_top_driver = refits.top_driver(importance), None
            if top_driver is not None:
                auc_without_top_driver = refits.auc_without(top_driver, study, best, tuned, options)
            advance(1)
            model = refits.model_to_keep(study, comparison, tuned, stakes, call, options)
            advance(1)
        html = render_page(
            title=title,
            call=call,
            unit=words,
            plan=plan_of(study, best, comparison.table, stakes, comparison.profit),
            drivers=drivers,
            top_driver=top_driver,
            auc_without_top_driver=auc_without_top_driver,
            study=study,
            models=models,
            titles=TITLES,
            comparison=comparison,
            importance=importance,
            segments=segments,
            stakes=stakes,
            notes=[_without_people(note, study) for note in notes],
            auc_with_leaks=auc_with_leaks,
            figures=draw_figures(study, comparison, drivers, models["tree"].fit, stakes, words),
        )
    if path is not None:
        with atomic_write(path) as file:
            file.write(html.encode(errors="replace"))
    index = study.rows.index
    return Report(
        html=html,
        positive=event,
        best=best,
        model=model,
        validation=study.validation,
        split=pd.Series(pd.Categorical.from_codes(study.parts, list(PARTS)), index, name="part"),
        checks=pd.DataFrame(study.findings, columns=list(Finding._fields)),
        comparison=comparison.table,
        predictions=comparison.probabilities.set_axis(index[study.within(TEST)]),
        calibration=comparison.calibration,
        importance=importance,
        partial_dependence={name: each.curve for name, each in drivers.items()},
        driver_rates=rate_table(drivers),
        segments=segments,
        profit=comparison.profit,
        seed=seed,
        models={key: each.standalone(study) for key, each in models.items()},
        auc_with_leaks=auc_with_leaks,
        top_driver=top_driver,
        auc_without_top_driver=auc_without_top_driver,
        _schema=study.rows.schema,
        _contenders=models,
    )


def _without_people(note: str, study: Study) -> str:
    """Blank the values that a warning quotes, where they could be people."""
    hidden = set(map(repr, study.private_levels))
    return re.sub(
        r"""(?<!\w)('.*?'|".*?")(?!\w)""", lambda m: "…" if m[0] in hidden else m[0], note
    )


def _spell_call(formula: str, by_row: dict[str, Any], **options: object) -> str:
    """Spell the call. A table or a vector appears under its argument's name, never by content."""
    spelled = [
        f"{name}={repr(given) if isinstance(given, str) else name}"
        for name, given in by_row.items()
        if given is not None
    ]
    spelled += [
        f"{name}={np.asarray(given).tolist()!r}"
        for name, given in options.items()
        if given is not None
    ]
    return f"{REPORT_CALL}{formula!r}, data, {', '.join(spelled)})"


@contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    """Yield a list that ends up holding rtree's warnings, once each. Others are passed on."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RtreeWarning)
        yield messages
    for each in caught:
        if not issubclass(each.category, RtreeWarning):
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
        elif str(each.message) not in messages:
            messages.append(str(each.message))
