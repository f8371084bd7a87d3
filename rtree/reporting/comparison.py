"""The models side by side: choices are made on the tuning rows, and judged on the test rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.metrics.clusters import group_deviations, rate_intervals
from rtree.metrics.cutoffs import Stakes, best_cutoff
from rtree.metrics.delong import auc_interval, paired_test
from rtree.metrics.probabilities import brier_score, calibration
from rtree.metrics.ranking import Ranking, rank_scores
from rtree.reporting import contenders
from rtree.reporting.contender import Contender
from rtree.reporting.study import TEST, TUNING, Study

TOP_SHARE = 0.1
PROFIT_ROWS = 1000
Z_95 = 1.959964
ROWS_PER_CALIBRATION_BIN = 25


@dataclass(frozen=True, eq=False)
class Comparison:
    # A column per model, for the test rows.
    probabilities: pd.DataFrame
    rankings: dict[str, Ranking]
    best: str
    # A row per model.
    table: pd.DataFrame
    calibration: pd.DataFrame
    # A row per policy, if there are stakes.
    profit: pd.DataFrame | None


def compare(study: Study, models: Mapping[str, Contender], stakes: Stakes | None) -> Comparison:
    tuning = _rankings(contenders.probabilities(models, study.x(TUNING)), study.is_event(TUNING))
    best = max(tuning, key=lambda model: tuning[model].auc())
    cutoffs = {model: best_cutoff(ranking, stakes) for model, ranking in tuning.items()}

    probabilities, is_event = contenders.probabilities(models, study.x(TEST)), study.is_event(TEST)
    rankings, groups = _rankings(probabilities, is_event, study.clusters()), study.groups_in(TEST)
    rows = {
        model: {
            "tuning_auc": tuning[model].auc(),
            **_ranking_measures(rankings[model], rankings[best]),
            "brier": brier_score(chances.to_numpy(), is_event),
            **_decision_measures(chances.to_numpy(), is_event, cutoffs[model]),
        }
        for model, chances in probabilities.items()
    }
    n_bins = int(np.clip(len(is_event) // ROWS_PER_CALIBRATION_BIN, 2, 10))
    bins = {
        model: pd.DataFrame(calibration(chances.to_numpy(), is_event, n_bins, groups))
        for model, chances in probabilities.items()
    }
    acts = {model: probabilities[model].to_numpy() >= cutoffs[model] for model in cutoffs}
    return Comparison(
        probabilities,
        rankings,
        best,
        pd.DataFrame.from_dict(rows, orient="index").rename_axis("model"),
        pd.concat(bins, names=["model", "bin"]),
        _profits(acts, is_event, groups, stakes) if stakes else None,
    )


def segment_table(study: Study, tree: Any) -> pd.DataFrame:
    """Return the tree's leaves, riskiest in training first, with their rate in the test rows."""
    nodes = tree.predict(study.labelled(TEST), type="node")
    is_event, rules = pd.Series(study.is_event(TEST)), tree.rules()
    expected = rules[f"P({study.response.levels[study.event]})"]
    table = pd.DataFrame(
        {"rule": rules["rule"], "training_n": rules["n"], "training_rate": expected}
    )
    table = table.sort_values("training_rate", ascending=False, kind="stable")
    # A row with missing values stops short of the leaves where both ways are equally likely.
    for node in nodes[~nodes.isin(table.index)].unique():
        table.loc[node, "rule"] = f"stopped at node {node} by a missing value"
    tally = (
        is_event.groupby(nodes.to_numpy()).agg(["size", "sum"]).reindex(table.index, fill_value=0)
    )
    n, events = tally["size"], tally["sum"]
    low, high = rate_intervals(
        table.index.get_indexer(nodes), study.is_event(TEST), study.groups_in(TEST), len(table)
    )
    return table.assign(n=n, share=n / n.sum(), events=events, rate=events / n, low=low, high=high)


def _rankings(
    probabilities: pd.DataFrame, is_event: Flags, groups: Ints | None = None
) -> dict[str, Ranking]:
    return {
        model: rank_scores(each.to_numpy(), is_event, groups)
        for model, each in probabilities.items()
    }


def _ranking_measures(ranking: Ranking, best: Ranking) -> dict[str, float]:
    low, high = auc_interval(ranking)
    taken, found = ranking.gains()
    return {
        "auc": ranking.auc(),
        "auc_low": low,
        "auc_high": high,
        "p_value": np.nan if ranking is best else paired_test(ranking, best).p_value,
        "top_decile_gain": float(np.interp(TOP_SHARE * taken[-1], taken, found) / found[-1]),
    }


def _decision_measures(chances: Floats, is_event: Flags, cutoff: float) -> dict[str, float]:
    flagged = chances >= cutoff
    found, false_alarms = int((flagged & is_event).sum()), int((flagged & ~is_event).sum())
    return {
        "cutoff": cutoff,
        "found": found,
        "missed": int(is_event.sum()) - found,
        "false_alarms": false_alarms,
        "cleared": int((~is_event).sum()) - false_alarms,
        "sensitivity": found / is_event.sum(),
        "precision": found / flagged.sum() if flagged.any() else np.nan,
    }


def _profits(acts: dict[str, Flags], is_event: Flags, groups: Ints, stakes: Stakes) -> pd.DataFrame:
    """Return the profit per 1,000 test rows of acting on each model's choice, and on everyone."""
    worth = PROFIT_ROWS * (is_event * stakes.benefit - stakes.cost)
    rows = {}
    for policy, acted_on in (acts | {"everyone": np.ones(len(worth), bool)}).items():
        earned = np.where(acted_on, worth, 0)
        profit, margin = earned.mean(), Z_95 * np.linalg.norm(group_deviations(earned, groups))
        rows[policy] = [acted_on.mean(), profit, profit - margin, profit + margin]
    columns = ["share", "profit", "low", "high"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("policy")
