"""The models side by side: chosen by held-out predictions, and judged on the test rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Ints
from rtree.metrics.cutoffs import Stakes, best_cutoff
from rtree.metrics.delong import auc_interval, paired_test
from rtree.metrics.policy import Policy
from rtree.metrics.probabilities import brier_score, calibration, log_losses
from rtree.metrics.ranking import Ranking, rank_scores
from rtree.reporting.analysis.profit import profit_table, tested_rows
from rtree.reporting.contenders import learners
from rtree.reporting.contenders.choice import Choice, choose
from rtree.reporting.study import Study
from rtree.reporting.validation import TEST

TOP_SHARE = 0.1
ROWS_PER_CALIBRATION_BIN = 25


@dataclass(frozen=True, eq=False)
class Comparison:
    # A column per model, for the test rows.
    probabilities: pd.DataFrame
    rankings: dict[str, Ranking]
    choice: Choice
    # A row per model.
    table: pd.DataFrame
    calibration: pd.DataFrame
    # A row per policy, if there are stakes.
    profit: pd.DataFrame | None

    @property
    def best(self) -> str:
        return self.choice.best


def compare(
    study: Study, entries: Mapping[str, learners.Entry], stakes: Stakes | None
) -> Comparison:
    held_out = {key: own.held_out for key, own in entries.items()}
    outcomes = study.events[study.held_out]
    choice = choose(held_out, outcomes, study.groups[study.held_out])
    # The tree is tested by its leaves' own rates, so its cutoff is set among those.
    tuning = _rankings(pd.DataFrame(held_out | {"tree": entries["tree"].tuned.held_out}), outcomes)
    cutoffs = {model: best_cutoff(ranking, stakes) for model, ranking in tuning.items()}

    models, best = {key: entry.model for key, entry in entries.items()}, choice.best
    values = None if study.values is None else study.values[study.within(TEST)]
    probabilities, is_event = learners.probabilities(models, study.x(TEST)), study.is_event(TEST)
    rankings, groups = _rankings(probabilities, is_event, study.clusters()), study.groups_in(TEST)
    rows = {
        model: {
            "tuning_auc": tuning[model].auc(),
            "tuning_log_loss": choice.losses[model],
            **_ranking_measures(rankings[model], rankings[best]),
            "brier": brier_score(chances.to_numpy(), is_event),
            "log_loss": log_losses(chances.to_numpy(), is_event).mean(),
            "cutoff": cutoffs[model],
            **_decision_measures(
                Policy(study.event, cutoffs[model], stakes).flags(chances.to_numpy(), values),
                is_event,
            ),
        }
        for model, chances in probabilities.items()
    }
    n_bins = int(np.clip(len(is_event) // ROWS_PER_CALIBRATION_BIN, 2, 10))
    bins = {
        model: pd.DataFrame(calibration(chances.to_numpy(), is_event, n_bins, groups))
        for model, chances in probabilities.items()
    }
    return Comparison(
        probabilities,
        rankings,
        choice,
        pd.DataFrame.from_dict(rows, orient="index").rename_axis("model"),
        pd.concat(bins, names=["model", "bin"]),
        profit_table(tested_rows(study, stakes), probabilities, cutoffs) if stakes else None,
    )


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


def _decision_measures(flagged: Flags, is_event: Flags) -> dict[str, float]:
    found, false_alarms = int((flagged & is_event).sum()), int((flagged & ~is_event).sum())
    return {
        "found": found,
        "missed": int(is_event.sum()) - found,
        "false_alarms": false_alarms,
        "cleared": int((~is_event).sum()) - false_alarms,
        "sensitivity": found / is_event.sum(),
        "precision": found / flagged.sum() if flagged.any() else np.nan,
    }
