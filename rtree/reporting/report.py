"""`report`: from a table of customers to a page that explains a two-class outcome."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.compile_workers import compiling_ahead
from rtree.base.errors import RtreeWarning
from rtree.base.threads import progress, thread_count
from rtree.files.atomic import PathLike, atomic_write, check_writable
from rtree.frame.schema import Schema
from rtree.metrics.ranking import rank_scores
from rtree.models.fit import Fit
from rtree.models.limits import check_tree_count
from rtree.rcompat.random import independent_seed
from rtree.reporting import checks
from rtree.reporting.comparison import compare
from rtree.reporting.contender import Contender
from rtree.reporting.contenders import FITTERS, TITLES, probabilities
from rtree.reporting.drivers import dependence_curves, permutation_importance
from rtree.reporting.figures import draw_figures
from rtree.reporting.page import render_page
from rtree.reporting.segments import segment_table
from rtree.reporting.stakes import read_stakes
from rtree.reporting.study import PARTS, TEST, Study, prepare_study

# Checks, three fits, the comparison, importance, dependence and the page.
N_STEPS = 8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report:
    """The result of `report`. Models are keyed "tree", "glm" and "forest" throughout."""

    html: str
    # The event class, and the model that ranked the tuning rows best.
    positive: Any
    best: str
    # The part that each row is in: "training", "tuning" or "test".
    split: pd.Series
    checks: pd.DataFrame
    comparison: pd.DataFrame
    # Each model's probability of the event for the test rows.
    predictions: pd.DataFrame
    calibration: pd.DataFrame
    importance: pd.DataFrame
    partial_dependence: dict[str, pd.Series]
    segments: pd.DataFrame
    # Per 1,000 test rows. None without a cost and a benefit.
    profit: pd.DataFrame | None
    seed: int
    # Ordinary fits, which score and save like any other.
    models: dict[str, Fit]
    # The test AUC of the chosen kind of model with the likely leaks put back. None without any.
    auc_with_leaks: float | None
    _schema: Schema
    _contenders: dict[str, Contender]

    @property
    def cutoff(self) -> float:
        """The probability at or above which the best model flags a row."""
        return float(self.comparison.loc[self.best, "cutoff"])

    @checked
    def predict(self, newdata: Any) -> pd.DataFrame:
        """Return each model's probability of the event, for rows like the report's own."""
        x, index = self._schema.encode(newdata)
        with _collected_warnings():
            return probabilities(self._contenders, x).set_axis(index)

    def __repr__(self) -> str:
        response = self._schema.response
        assert response is not None
        lines = [
            f"Report on {response.name} = {response.levels[self._contenders[self.best].event]}: "
            f"{len(self.split):,} rows, {len(self.predictions):,} held out for testing"
        ]
        for model, row in self.comparison.iterrows():
            interval = f" ({row['auc_low']:.3f} to {row['auc_high']:.3f})"
            lines.append(
                f"  {TITLES[model]:<20} AUC {row['auc']:.3f}"
                + interval * pd.notna(row["auc_low"])
                + "  <- chosen" * (model == self.best)
            )
        if drivers := self.importance.index[self.importance["low"] > 0].tolist():
            lines.append(f"Main drivers: {', '.join(drivers[:3])}")
        if leaks := self.checks.loc[self.checks["check"] == checks.LEAK, "column"].tolist():
            lines.append(f"Likely leaks: {', '.join(leaks)}")
        if self.auc_with_leaks is not None:
            lines.append(
                f"  With those that were left out, the AUC would be {self.auc_with_leaks:.3f}"
            )
        lines += self.checks.loc[self.checks["check"] == checks.REPEATS, "detail"].tolist()
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        style = "width: 100%; height: 720px; border: 0"
        return (
            f'<iframe sandbox title="Report" style="{style}" srcdoc="{escape(self.html)}"></iframe>'
        )


@checked
def report(
    formula: str,
    data: Any,
    path: PathLike | None = None,
    *,
    positive: object = None,
    keep: str | Sequence[str] | None = None,
    cost: float | None = None,
    benefit: float | None = None,
    title: str | None = None,
    ntree: int = 500,
    seed: int | None = None,
    n_jobs: int | None = None,
) -> Report:
    """Explain a two-class outcome, such as churn, on one self-contained HTML page.

    The data are checked and dealt into three parts. A pruned tree, a logistic regression and a
    random forest are fitted on 60% of the rows; the best model and the cutoffs are chosen on 20%;
    every figure of merit comes from the last 20%. A customer's rows stay in one part.

    The result holds the page as `html`, the
    `models`, and the tables `checks`, `comparison`, `predictions`, `calibration`, `importance`,
    `partial_dependence`, `segments` and `profit`. Its `predict` scores new rows.

    Args:
        formula: The outcome and its predictors, as in "churn ~ .". Columns that identify rows or
            people, give the outcome away, are constant or repeat another are left out.
        data: The table of rows.
        path: Where to write the page. With None, nothing is written.
        positive: The event. By default yes, true or 1, and otherwise the rarer class.
        keep: Predictors to use although they look like leaks, identifiers or people's names.
        cost: What acting on one row costs, such as the price of an offer.
        benefit: What acting on a row with the event gains on average, before that cost. With both,
            the cutoffs maximise profit.
        title: The page's heading.
        ntree: The number of trees in the forest.
        seed: Repeats the report exactly. The page records the seed that was used.
        n_jobs: The number of threads; all cores by default.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn").head(1000)
    >>> result = rt.report("churn ~ .", churn, cost=10, benefit=60, ntree=50, seed=1)
    >>> result.positive, result.comparison.index.tolist()
    ('yes', ['tree', 'glm', 'forest'])
    """
    if path is not None:
        check_writable(path)
    stakes, ntree = read_stakes(cost, benefit), check_tree_count("ntree", ntree)
    n_jobs, seed = thread_count(n_jobs), independent_seed(seed)
    rng = np.random.default_rng(seed)
    kept = list(
        map(str, [] if keep is None else keep if np.ndim(keep) or isinstance(keep, set) else [keep])
    )

    with progress(N_STEPS, "step") as advance, compiling_ahead(("forests",), n_jobs):
        with _collected_warnings() as notes:
            study = prepare_study(formula, data, positive, kept, rng)
            advance(1)
            models = {}
            for key, fit in FITTERS.items():
                models[key] = fit(study, ntree, n_jobs, rng)
                advance(1)
        # Scoring warns only of unseen levels, which the checks have counted.
        with _collected_warnings():
            comparison = compare(study, models, stakes)
            segments = segment_table(study, models["tree"].fit)
            advance(1)
            importance = permutation_importance(study, models[comparison.best], rng)
            advance(1)
            dependence = dependence_curves(study, models[comparison.best], importance, rng)
            auc_with_leaks = _auc_with_leaks(study, comparison.best, ntree, n_jobs, rng)
            advance(1)
        event = study.response.value(study.event)
        options = {"cost": cost, "benefit": benefit, "title": title, "ntree": ntree, "seed": seed}
        html = render_page(
            title=title,
            call=_spell_call(formula, positive=event, keep=kept or None, **options),
            study=study,
            models=models,
            titles=TITLES,
            comparison=comparison,
            importance=importance,
            segments=segments,
            stakes=stakes,
            notes=[_without_people(note, study) for note in notes],
            auc_with_leaks=auc_with_leaks,
            figures=draw_figures(study, comparison, dependence, models["tree"].fit, stakes),
        )
    if path is not None:
        with atomic_write(path) as file:
            file.write(html.encode(errors="replace"))
    index = study.rows.index
    return Report(
        html=html,
        positive=event,
        best=comparison.best,
        split=pd.Series(pd.Categorical.from_codes(study.parts, list(PARTS)), index, name="part"),
        checks=pd.DataFrame(study.findings, columns=list(checks.Finding._fields)),
        comparison=comparison.table,
        predictions=comparison.probabilities.set_axis(index[study.within(TEST)]),
        calibration=comparison.calibration,
        importance=importance,
        partial_dependence=dependence,
        segments=segments,
        profit=comparison.profit,
        seed=seed,
        models={key: model.standalone(study) for key, model in models.items()},
        auc_with_leaks=auc_with_leaks,
        _schema=study.rows.schema,
        _contenders=models,
    )


def _auc_with_leaks(
    study: Study, best: str, ntree: int, n_jobs: int | None, rng: np.random.Generator
) -> float | None:
    if study.rows_with_leaks is None:
        return None
    leaky = replace(study, rows=study.rows_with_leaks, private=frozenset())
    model = FITTERS[best](leaky, ntree, n_jobs, rng)
    return rank_scores(model.probabilities(model.code(leaky.x(TEST))), leaky.is_event(TEST)).auc()


def _without_people(note: str, study: Study) -> str:
    """Blank the values that a warning quotes, where they could be people."""
    hidden = set(map(repr, study.private_levels))
    return re.sub(
        r"""(?<!\w)('.*?'|".*?")(?!\w)""", lambda m: "…" if m[0] in hidden else m[0], note
    )


def _spell_call(formula: str, **options: object) -> str:
    plain = {
        name: np.asarray(value).tolist() for name, value in options.items() if value is not None
    }
    spelled = ", ".join(f"{name}={value!r}" for name, value in plain.items())
    return f"rtree.report({formula!r}, data, {spelled})"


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
