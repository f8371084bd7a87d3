"""Reasons in words, and the plots."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import rtree as rt
from tests.contract.learners import customers

pytestmark = pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")

ROWS = customers(missing=0)
FIT = rt.glm("y ~ age + calls + plan + paper", "binomial", ROWS)
THREE = pd.DataFrame(
    {
        "age": [41.5, 20, np.nan],
        "calls": [9, 0, 9],
        "plan": ["Gold", "basic", "Gold"],
        "paper": [False, False, True],
    },
    ["keen", "calm", "unknown"],
)


def first_reasons(fit, rows, positive=None):
    return rt.explain(fit, rows, positive).reasons(1)["reason_1"].tolist()


def test_reasons_are_the_largest_pushes_towards_the_event():
    assert rt.explain(FIT, THREE).reasons(4).to_numpy().tolist() == [
        ["9 calls", "plan is Gold", "age is 41.5", ""],
        ["", "", "", ""],
        ["", "", "", ""],
    ]
    assert "no paper" in rt.explain(FIT, THREE, "no").reasons(4).loc["calm"].tolist()


def test_reasons_follow_the_values_over_many_rows():
    rows = customers(9000, seed=2, missing=0)
    explanation = rt.explain(FIT, rows)
    reasons, values = explanation.reasons(2), explanation.values
    assert list(reasons) == ["reason_1", "reason_2"]
    assert (reasons["reason_2"] != "").equals((values > 0).sum(axis=1) > 1)
    by_age = (values.idxmax(axis=1) == "age") & (values["age"] > 0)
    assert reasons["reason_1"][by_age].tolist() == [
        f"age is {own:g}" for own in rows["age"][by_age]
    ]


def test_a_rounding_error_is_no_reason():
    rows = pd.DataFrame({"x": [0.1, 0.2, 0.3] * 5}).eval("y = 3 * x + 7")
    assert first_reasons(rt.lm("y ~ x", rows), rows[:3]) == ["", "", "x is 0.3"]


@pytest.mark.parametrize("learner", [rt.rpart, rt.gbm, rt.glm])
def test_zeros_and_ones_are_a_yes_or_no_only_if_they_were_in_training(learner, tmp_path):
    rows = ROWS.assign(vip=(ROWS["amount"] > 4) * 1, rank=np.digitize(ROWS["amount"], [4, 9]))
    rows.loc["row 0", "rank"] = 2
    one = pd.DataFrame({"vip": [1], "rank": [1]})
    for name, expected in (("vip", "vip"), ("rank", "rank is 1")):
        fit = learner(f"amount ~ {name}", data=rows)
        rt.save(fit, tmp_path / name)
        assert first_reasons(fit, one) == first_reasons(rt.load(tmp_path / name), one) == [expected]


def test_reasons_quote_the_users_value_and_not_the_terms():
    rows = customers(missing=0.2)
    rows.loc[rows["age"].isna(), "amount"] += 9
    terms = "ifelse(is.na(age), 40, age) + is.na(age) + log(calls + 1) + I(plan %in% c('Gold'))"
    new = pd.DataFrame(
        {"age": [np.nan, 20, 20], "calls": [0, 12, 0], "plan": [None, "new", "Gold"]}
    )
    assert first_reasons(rt.lm(f"amount ~ {terms}", rows), new) == [
        "age is missing",
        "12 calls",
        "plan is Gold",
    ]


def test_an_unseen_level_is_quoted_and_a_blank_is_missing():
    rows = ROWS.assign(plan=ROWS["plan"].where(ROWS["y"] == "no"))
    fit = rt.gbm("y ~ plan", data=rows, seed=1)
    new = pd.DataFrame({"plan": ["Platinum", None, " "]})
    assert first_reasons(fit, new) == ["plan is Platinum", "plan is missing", "plan is missing"]


def test_a_level_that_was_not_saved_is_quoted(tmp_path):
    rt.save(rt.train("y ~ plan", ROWS, "rpart", tuneGrid={"cp": [0.1]}, seed=1), tmp_path / "model")
    new = pd.DataFrame({"plan": ["basic", "it's"]})
    assert first_reasons(rt.load(tmp_path / "model"), new, "no") == [
        "plan is basic",
        "plan is it's",
    ]


def test_later_changes_to_the_table_change_no_reason():
    rows = THREE.astype({"calls": float})
    explanation = rt.explain(rt.lm("amount ~ sqrt(calls)", ROWS), rows)
    rows.loc["keen", "calls"] = 2.0
    assert explanation.reasons(1).iloc[0, 0] == "9 calls"


def test_it_prints_its_scale_and_baseline():
    assert repr(rt.explain(FIT, THREE)).startswith(
        "Shapley values of 3 rows, in log-odds of y = yes\nBaseline: "
    )


def labels(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_a_waterfall_runs_from_the_baseline_to_the_prediction():
    explanation, ax = rt.explain(FIT, THREE), Figure().subplots()
    assert explanation.plot("keen", n_var=2, ax=ax) is ax
    assert labels(ax) == ["baseline", "9 calls", "plan is Gold", "2 other variables", "prediction"]
    assert ax.get_xlabel() == "log-odds of y = yes"
    first, *_, last = ax.patches
    assert first.get_x() == pytest.approx(explanation.baseline)
    assert last.get_x() + last.get_width() == pytest.approx(explanation.prediction["keen"])
    assert labels(rt.explain(FIT, THREE[:1]).plot())[1] == "9 calls"


def test_a_beeswarm_has_a_dot_for_each_value_with_the_strongest_variable_on_top():
    explanation = rt.explain(FIT, ROWS)
    ax, order = explanation.plot(), explanation.values.abs().mean().nlargest(4).index
    assert labels(ax) == list(order)
    for name, dots in zip(order, ax.collections, strict=True):
        np.testing.assert_array_equal(dots.get_offsets()[:, 0], explanation.values[name])


def test_a_tree_without_splits_and_dollar_signs_can_be_drawn():
    rows = ROWS.assign(plan=ROWS["plan"].replace("Gold", "$5^ to $"))
    for cp in (1, 0.01):
        explanation = rt.explain(rt.rpart("y ~ plan", rows, cp=cp), rows)
        for row in (None, rows.index[rows["plan"].str.contains("5")][0]):
            explanation.plot(row).figure.canvas.draw()
        assert (explanation.reasons() == "").all(axis=None) == (cp == 1)


def test_a_row_that_cannot_be_drawn_is_refused():
    explanation = rt.explain(FIT, THREE)
    with pytest.raises(rt.ArgumentError, match="0 rows have 0"):
        explanation.plot(0)
    with pytest.raises(rt.ArgumentError, match="2 rows have 'keen'"):
        rt.explain(FIT, pd.concat([THREE] * 2)).plot("keen")
    with pytest.raises(rt.ArgumentError, match="no prediction"):
        explanation.plot("unknown")
    with pytest.raises(rt.ArgumentError, match="k must"):
        explanation.reasons(0)
