"""gbm after `set_seed`, against what reference/record_fits.R recorded."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.rcompat.loess import loess_of_sequence
from tests.models.gbm import defects
from tests.models.gbm.describe_gbm import agrees, describe_gbm, fit_gbm
from tests.reference.datasets import load

RECORDED = json.loads(
    gzip.decompress((Path(__file__).parent / "reference/fits.json.gz").read_bytes())
)
CASES, PRINTED = RECORDED["cases"], RECORDED["printed"]
DEFECTS = {
    "adaboost_monotone": defects.REVERSED_MONOTONE,
    "weighted_folds": defects.FOLD_WEIGHTS,
    "bare_trees": defects.BARE_TREES,
    "multinomial": defects.MULTINOMIAL_RESULTS,
}


def case_of(name):
    case = CASES[name]
    return {"data": load(case["dataset"])} | {k: case[k] for k in ("formula", "options", "seed")}


def kept_values(name):
    return {part: np.array(own["from_last"], float) for part, own in CASES[name]["parts"].items()}


def differing(name, ours):
    def is_equal(part, kept):
        recorded = CASES[name]["parts"][part]
        has_total = np.nansum(np.abs(ours[part])) == pytest.approx(recorded["total"], rel=1e-10)
        return has_total and agrees(part, ours[part][:: -recorded["step"]], kept)

    return [part for part, kept in kept_values(name).items() if not is_equal(part, kept)]


@pytest.mark.parametrize("name", [name for name in CASES if name not in DEFECTS])
def test_every_number_is_rs(name):
    assert differing(name, describe_gbm(**case_of(name), names=CASES[name]["parts"])) == []


@pytest.mark.parametrize("name", DEFECTS)
def test_only_rs_defects_part_us_from_r(name):
    case, theirs = case_of(name), {part: own[::-1] for part, own in kept_values(name).items()}
    assert differing(name, describe_gbm(**case, names=theirs))
    imitation, met = defects.imitated(case, theirs)
    assert (differing(name, imitation), met[0]) == ([], DEFECTS[name])


def test_the_boston_lab_of_islr():
    boston = load("Boston").drop(columns="black")  # as ISLR2 has it
    rt.set_seed(1)
    train = rt.sample(506, 253) - 1
    rt.set_seed(1)
    fit = rt.gbm("medv ~ .", "gaussian", boston.iloc[train], n_trees=5000, interaction_depth=4)
    test = boston.drop(boston.index[train])
    assert ((fit.predict(test) - test["medv"]) ** 2).mean() == pytest.approx(18.3905671346, 1e-11)
    influence = rt.summary(fit, plotit=False)["rel.inf"].head(2).to_dict()
    assert influence == pytest.approx({"rm": 44.48249588, "lstat": 32.7028122293}, 1e-10)


def test_the_printouts_and_tables(capsys):
    boston = load("Boston")
    options = {"n_trees": 45, "train_fraction": 0.8, "cv_folds": 2, "n_cores": 1, "verbose": True}
    fit = fit_gbm(boston, "medv ~ .", options, 1)
    assert capsys.readouterr().out.splitlines() == PRINTED["verbose"]
    assert repr(fit).splitlines()[1:] == PRINTED["fit"]
    table = fit.summary(plotit=False)
    assert table.index.tolist() == table["var"].tolist() == PRINTED["summary"]["var"]
    np.testing.assert_allclose(table["rel.inf"], PRINTED["summary"]["rel.inf"], 1e-13)
    assert rt.relative_influence(fit, 10, sort_=True).index.tolist() == PRINTED["sorted"]
    assert fit.predict(boston.head(6), 7, single_tree=True).tolist() == PRINTED["single_tree"]
    grid = fit.plot(["rm", "lstat"], continuous_resolution=4, return_grid=True)
    pd.testing.assert_frame_equal(grid, pd.DataFrame(PRINTED["grid"]), rtol=1e-15)


@pytest.mark.parametrize(("case", "n"), list(enumerate([4, 5, 10, 31, 120, 700])))
def test_loess(case, n):
    x = np.arange(1.0, n + 1)
    smooth = loess_of_sequence(np.sin(x) / x, 3.6 / min(max(4, n / 10), 50))
    np.testing.assert_allclose(smooth[:40], RECORDED["smoothed"][case], atol=1e-12)
