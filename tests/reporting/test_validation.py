import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.reporting.arguments.tables import read_tables
from rtree.reporting.preparation import prepare_study
from tests.reporting.panels import snapshots
from tests.reporting.test_report import Page, customers, findings, quick

LABELS = pd.date_range("2023-09-01", periods=10, freq="MS").strftime("%b %Y")


def studied(data, formula="churn ~ .", group=None, time=None, test=None):
    tables = read_tables(formula, data, group, time, test, None, None)
    return prepare_study(formula, tables, None, [], np.random.default_rng(1))


def splits(study):
    """The masks of every fit's rows, and of the rows that judge it."""
    return [(study.within("training"), study.within("test"))] + [r[1:] for r in study.resamples]


@pytest.fixture(scope="module")
def panel():
    data, _ = snapshots(600, 10, extra=("text_key", "month"))
    return data.rename(columns={"text_key": "who"})


def test_snapshots_with_a_random_outcome_are_not_flattered(panel):
    result = quick(panel.assign(month=LABELS[panel["month"]]), group="who", time="month")
    assert result.comparison["auc"].between(0.38, 0.62).all()
    assert result.comparison["tuning_auc"].between(0.38, 0.62).all()
    assert result.validation.tested_periods == ("Apr 2024", "Jun 2024")
    assert "Apr 2024" in Page(result.html).text
    assert "no tested customer was trained on" in repr(result)
    assert set(result.importance.index) == {"age", "fee", "usage"}
    assert len(result.model.training.y) == len(panel)


@pytest.mark.parametrize("group", ["who", None])
def test_every_fit_is_judged_on_later_rows_of_other_customers(panel, group):
    study = studied(panel, group=group, time=panel["month"])
    for fitted, judged in splits(study):
        assert panel["month"][fitted].max() < panel["month"][judged].min()
        assert not set(panel["who"][fitted]) & set(panel["who"][judged])
    assert study.validation.n_shared == 600
    assert not study.within("test")[study.held_out].any()


def test_leavers_are_as_common_in_training_as_in_their_periods():
    data, _ = snapshots(
        3000, 10, outcome="last", unbalanced=True, rate=1, extra=("text_key", "month")
    )
    study = studied(data, group="text_key", time="month")
    early = data["month"] <= data["month"][study.within("training")].max()
    assert study.is_event("training").mean() == pytest.approx(study.events[early].mean(), rel=0.1)


def test_without_repeats_no_row_is_set_aside():
    data = customers(1000).assign(
        month=np.arange(1000) % 10, key=np.random.default_rng(0).permutation(1000)
    )
    study = studied(data, group="key", time="month")
    assert np.array_equal(study.within("test"), data["month"] >= 8)
    assert not study.within("unused").any()
    for fitted, judged in splits(study):
        assert np.array_equal(fitted, data["month"] < data["month"][judged].min())


def test_a_given_group_is_kept_whole_whatever_its_spelling():
    store = np.arange(600) % 40
    spelled = [f"{'Ss'[row % 7 == 0]}{number}" for row, number in enumerate(store)]
    study = studied(customers().assign(store=spelled), group="store")
    assert all(not set(store[fitted]) & set(store[judged]) for fitted, judged in splits(study))
    assert "store" not in study.rows.schema.names


def test_rows_without_a_time_are_set_aside_until_the_last_fit():
    data = customers().assign(month=np.where(np.arange(600) < 30, np.nan, np.arange(600) % 2))
    result = quick(data, time="month")
    assert (result.split == "unused").equals(data["month"].isna())
    assert ("Missing values", "month") in findings(result)
    assert len(result.model.training.y) == 600


def test_a_second_table_is_tested_and_never_fitted():
    data, second = customers().astype({"plan": "category"}), customers(300, seed=1)
    result = quick(data, test=second)
    assert result.predictions.index.equals(second.index)
    expected = rt.roc(second["churn"] == "yes", result.predict(second)[result.best]).auc
    assert result.model.policy.promised.auc == pytest.approx(expected)
    other = second.assign(churn=second["churn"].str.upper().array[::-1], plan="GOLD")
    changed = quick(data, test=other[other.columns[::-1]].assign(extra=1))
    assert changed.model.predict_probabilities(data).equals(
        result.model.predict_probabilities(data)
    )


@pytest.mark.parametrize("group", ["who", None])
def test_customers_in_both_tables_are_kept_apart(panel, group):
    early, late = panel[panel["month"] < 8], panel[panel["month"] >= 8]
    study, who = studied(early, group=group, test=late), pd.concat([early, late])["who"]
    assert all(not set(who[fitted]) & set(who[judged]) for fitted, judged in splits(study))
    assert "in both tables: 600" in " ".join(study.describe_validation())


def test_many_rows_have_one_tuning_part(monkeypatch):
    monkeypatch.setattr("rtree.reporting.validation.MANY_ROWS", 400)
    monkeypatch.setattr("rtree.reporting.validation.MANY_OF_A_CLASS", 50)
    result = quick(customers())
    assert result.split.value_counts().tolist() == [384, 120, 96, 0]
    assert result.comparison["auc"].min() > 0.75


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "plna"}, "group names 'plna'.*Did you mean 'plan'"),
        ({"group": "plan"}, "5 different values of plan"),
        ({"time": "plan"}, "not certain"),
        ({"time": (customers()["churn"] == "no").to_numpy()}, "both classes in the latest periods"),
        ({"test": customers().drop(columns="calls")}, "test lacks 'calls'"),
        ({"test": customers().assign(calls="many")}, "numbers in data, but text in test"),
        ({"test": customers(seed=1).assign(churn=None)}, "both classes in the second table"),
        ({"test": customers(), "group": np.arange(600)}, "a column of both tables"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(rt.RtreeError, match=message):
        studied(customers(), **options)
