from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, log_loss

import rtree as rt
from rtree.metrics.score_tally import ScoreTally
from tests.cli.months import model, month
from tests.files.fits import customers, fit_of


@pytest.fixture
def check(run):
    def check(rows, fit=None, name="new.csv"):
        rt.save(fit or model(), "model")
        rt.write_data(rows, name)
        return run("check", "model", name)

    return check


def pending(rows):
    return rows.assign(churn=rows["churn"].mask(rows.index % 5 == 0))


@pytest.mark.parametrize("capacity", [None, 100])
def test_the_measures_are_those_of_the_rows_with_an_outcome(capacity):
    rows, fit = pending(month(3)), model(capacity=capacity)
    found, known = rt.check(fit, rows), rows.dropna()
    chances, is_event = fit.predict_probabilities(known)["yes"], known["churn"] == "yes"
    calls = rt.call_list(fit, rows, reasons=0)
    is_called = known.index.isin(calls.index[calls["flag"]])
    gains = 1000 * is_called * (is_event * 0.3 * known["monthly_fee"] - 5)
    low, auc, high = rt.ci_auc(rt.roc(known["churn"], chances, positive="yes"))
    expected = [auc, log_loss(is_event, chances), brier_score_loss(is_event, chances)]
    expected += [is_event.mean(), is_called.mean(), gains.mean()]
    assert (found.n_rows, found.n_outcomes, found.n_pending) == (1500, 1200, 300)
    np.testing.assert_allclose(found.measures["observed"], expected)
    np.testing.assert_allclose(found.measures.loc["auc", ["low", "high"]].tolist(), [low, high])
    margin = found.measures.loc["profit_per_1000", "high"] - gains.mean()
    assert margin == pytest.approx(1.959964 * gains.sem())
    assert found.calibration["n"] @ found.calibration["predicted"] == pytest.approx(chances.sum())
    pd.testing.assert_frame_equal(found.drift, rt.drift(fit, rows))


@pytest.mark.parametrize("name", ["new.csv", "new.xlsx", "new.parquet"])
def test_the_command_prints_the_same_whatever_the_format_and_batches(check, small_batches, name):
    rows, fit = pending(month(3, 600)), model(capacity=50)
    expected = repr(rt.check(fit, rows))
    assert "in 480 rows with an outcome; 120 more have none yet" in expected
    small_batches(2000)
    assert check(rows.rename(columns=str.upper), fit, name)[1:] == (expected + "\n", "")


def test_months_like_the_test_s_seldom_raise_an_alarm():
    assert (
        sum(not rt.check(model(), month(seed, 300 * (seed % 9 + 1))).ok for seed in range(40)) <= 1
    )


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        (month(3, signal=0.3), "Problem: AUC is 0.6"),
        (month(3, shift=1), "Problem: The probabilities foretold"),
        (month(3, shift=-1.5), "Problem: Profit per 1,000 is"),
        (
            month(3).eval("monthly_fee = 100 * monthly_fee"),
            "Problem: monthly_fee is about 100 times",
        ),
    ],
)
def test_a_problem_has_its_own_exit_status(check, rows, problem):
    status, output, _ = check(rows)
    assert status == 3
    assert problem in output


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        (month(3).drop(columns="churn"), "There is no column 'churn'"),
        (month(3).assign(churn=None), "No row has an outcome yet"),
        (month(3).assign(churn="no"), "needs 10 rows of each outcome"),
        (month(3).head(1), "needs 10 rows of each outcome"),
        (month(3).drop(columns="churn").eval("calls = calls + 1"), "drifted"),
    ],
)
def test_what_cannot_be_judged_is_no_problem(check, rows, note):
    status, output, errors = check(rows)
    assert (status, errors) == (0, "")
    assert note in output
    assert "nan" not in output


def test_outcomes_that_are_no_class_are_not_guessed(check):
    status, output, errors = check(pending(month(3)).fillna("open"))
    assert (status, errors.count("\n")) == (0, 1)
    assert "'open' in 300 rows" in errors
    assert "300 more have none yet" in output
    status, _, errors = check(month(3).replace({"churn": {"yes": "left", "no": "stayed"}}))
    assert status == 1
    assert "Recode the outcome" in errors


@pytest.mark.parametrize("outcome", ["churn", "factor(churn)"])
@pytest.mark.parametrize("values", [(True, False), (1, 0)])
def test_outcomes_may_be_booleans_or_numbers(check, outcome, values):
    rows = month(0).assign(churn=lambda own: np.where(own["churn"] == "yes", *values))
    fit = rt.rpart(f"{outcome} ~ calls + monthly_fee", rows, method="class")
    output = check(pending(rows.convert_dtypes()), fit)[1]
    assert "in 1,200 rows with an outcome" in output
    assert f"{rows['churn'][rows.index % 5 > 0].mean():.1%}" in output


def test_other_models_and_no_rows(check):
    assert "Only a classifier's" in check(customers(), fit_of("rpart_anova"))[1]
    assert "made no promise" in check(customers(), fit_of("forest"))[1]
    assert "no rows to check" in check(month(3).head(0))[2]
    rt.save(fit_of("rpart"), "model")
    bare = replace(rt.load("model"), kept_summary=None)
    assert rt.check(bare, customers()).drift is None
    with pytest.raises(rt.ArgumentError, match="nothing to check"):
        rt.check(bare, customers().drop(columns="churn"))


def test_a_long_tally_is_rounded_alike_however_it_is_cut(monkeypatch):
    rng = np.random.default_rng(0)
    chances = rng.random(20_000)
    is_event, tallies = rng.random(20_000) < chances, []
    for limit, n_parts in ((10**6, 1), (1000, 1), (1000, 37)):
        monkeypatch.setattr("rtree.metrics.score_tally.MOST_EXACT", limit)
        tallies.append(ScoreTally())
        for rows in np.array_split(np.arange(20_000), n_parts):
            tallies[-1].add(chances[rows], is_event[rows])
    exact, whole, cut = ((*own.auc(), *own.log_loss()) for own in tallies)
    assert cut == whole != exact
    np.testing.assert_allclose(cut, exact, atol=1e-6)
