import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.reporting.panels import snapshots


@pytest.fixture(scope="module")
def panel():
    return snapshots(400, 8, extra=("text_key", "month"))[0]


def watched(data, formula="churn ~ .", **options):
    """Return the result, and each fold's training rows, test rows and predictors."""
    fits = []

    def learner(formula, data):
        fits.append((data.index, rt.rpart(formula, data=data, cp=0, minsplit=2, xval=0)))
        return fits[-1][1]

    result = rt.cross_validate(formula, data, learner, seed=1, **options)
    return result, [
        (data.loc[index], data.loc[result.folds.index[result.folds == fold]], fit.schema.names)
        for fold, (index, fit) in enumerate(fits, 1)
    ]


def test_groups_stay_whole_and_are_no_predictors(panel):
    ungrouped = range(len(panel))
    assert watched(panel, "churn ~ age + fee", folds=4, group=ungrouped)[0].best["auc"] > 0.9
    result, folds = watched(panel, group="text_key", folds=4)
    assert result.best["auc"] == pytest.approx(0.5, abs=0.07)
    for training, test, names in folds:
        assert len(training) + len(test) == len(panel)
        assert not set(training["text_key"]) & set(test["text_key"])
        assert "text_key" not in names
    assert watched(panel, group=panel["text_key"], folds=4)[0].scores.equals(result.scores)


def test_time_rolls_forward(panel):
    result, folds = watched(panel, "churn ~ . - text_key", time="month")
    assert [set(test["month"]) for _, test, _ in folds] == [{4}, {5}, {6}, {7}]
    for training, test, names in folds:
        assert training.index.equals(panel.index[panel["month"] < test["month"].min()])
        assert "month" not in names
    assert "4-fold cross-validation on 3,200 rows, forward in time" in repr(result)


def test_with_both_the_test_is_of_later_rows_of_other_groups(panel):
    result, folds = watched(panel, group="text_key", time="month")
    assert result.best["auc"] == pytest.approx(0.5, abs=0.07)
    for training, test, _ in folds:
        assert training["month"].max() < test["month"].min()
        assert not set(training["text_key"]) & set(test["text_key"])


@pytest.mark.parametrize("term", ["month", "sqrt(month)"])
def test_the_formula_can_name_the_time(panel, term):
    _, folds = watched(panel, f"churn ~ . + {term}", group="text_key", time="month", folds=2)
    assert set(folds[0][2]) == {"age", "fee", "usage", term}


def test_two_periods_give_one_fold_and_numbers_can_be_predicted(panel):
    result, _ = watched(panel[panel["month"] < 2], "usage ~ age", time="month")
    assert len(result.scores) == 1
    assert np.isnan(result.best["rmse_se"])


def test_rows_without_a_group_are_left_out(panel):
    data = panel.assign(text_key=panel["text_key"].mask(panel.index < 5))
    with pytest.warns(rt.RtreeWarning, match="group is missing in 5 rows"):
        result, _ = watched(data, group="text_key", folds=2)
    assert result.folds.index.equals(data.index[5:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "text_kye"}, "Did you mean 'text_key'"),
        ({"group": "month"}, "10 folds need as many groups"),
        ({"group": "text_key", "folds": "month"}, "folds must be a number"),
        ({"time": [1, 2]}, "one for each row"),
    ],
)
def test_bad_input_is_explained(panel, options, message):
    with pytest.raises(rt.RtreeError, match=message):
        watched(panel, **options)


@pytest.mark.parametrize("response", ["churn", "grade", "amount"])
def test_customers_are_kept_together_without_being_named(response):
    rows, who = snapshots(150)
    outcomes = {"grade": np.array(list("abc"))[who % 3], "amount": np.sin(who * 1.0)}
    rows = rows.assign(**{response: outcomes.get(response, rows.pop("churn"))})
    found = rt.cross_validate(f"{response} ~ .", rows, rt.rpart, folds=3, seed=1)
    assert found.folds.groupby(who).nunique().max() == 1
    assert f"900 rows in {rows['fee'].nunique()} groups" in repr(found)  # The fee tells them apart.
    ignored = rt.cross_validate(f"{response} ~ .", rows, rt.rpart, folds=3, group=range(900))
    assert ignored.folds.groupby(who).nunique().max() == 3


def test_copies_share_a_fold_and_each_fold_gets_every_class():
    iris = rt.data("iris")
    assert rt.cross_validate("Species ~ .", iris, rt.rpart, folds=2).n_groups is None
    doubled = pd.concat([iris, iris], ignore_index=True)
    folds = rt.cross_validate("Species ~ .", doubled, rt.rpart, folds=5, seed=1).folds
    assert folds[:150].tolist() == folds[150:].tolist()
    assert pd.crosstab(folds, doubled["Species"]).isin(range(18, 23)).all(axis=None)
