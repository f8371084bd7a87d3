import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rtree as rt
from rtree.models.registry import LEARNERS
from tests.cli.months import model, month
from tests.files.fits import CLASSES, customers, fit_of

REASONS = ["reason_1", "reason_2", "reason_3"]


@pytest.fixture
def march():
    rows = month(3, 400).drop(columns="churn").set_axis(np.arange(400)[::-1] * 2)
    rt.write_data(rows, "march.parquet")
    rt.save(model(), "model")
    return rows


def test_rows_are_ranked_by_their_expected_gain(march):
    calls = rt.call_list(model(), march)
    chances = model().predict_probabilities(march)["yes"]
    gains = (chances * 0.3 * march["monthly_fee"] - 5).sort_values(ascending=False, kind="stable")
    assert list(calls) == [
        "customer",
        "prob_yes",
        "flag",
        "expected_gain",
        *REASONS,
        *march.iloc[:, 1:],
    ]
    pd.testing.assert_series_equal(calls["expected_gain"], gains, check_names=False)
    pd.testing.assert_frame_equal(calls[list(march)], march.loc[gains.index])
    assert calls["flag"].tolist() == (gains > 0).tolist()
    reasons = rt.explain(model(), calls).reasons(3)
    assert calls[REASONS].fillna("").to_numpy().tolist() == reasons.fillna("").to_numpy().tolist()


def test_top_and_capacity_only_cut_the_list(march, small_batches):
    every = rt.call_list(model(), march)
    small_batches(1000)
    for fit, top, n_rows in [
        (model(), 25, 25),
        (model(capacity=40), None, 40),
        (model(capacity=40), 60, 60),
        (model(capacity=40), "all", 400),
        (model(), 10**9, 400),
    ]:
        pd.testing.assert_frame_equal(rt.call_list(fit, march, top), every.head(n_rows))


def test_only_the_rows_that_are_kept_are_explained(march, monkeypatch):
    sizes = []

    def explain(fit, rows, *others, **named):
        sizes.append(len(rows))
        return rt.explain(fit, rows, *others, **named)

    monkeypatch.setattr("rtree.scoring.columns.explain", explain)
    rt.call_list(model(), march, 7)
    assert "reason_1" not in rt.call_list(model(), march, reasons=0)
    assert sizes == [7]


@pytest.mark.parametrize("output", ["calls.csv", "calls.XLSX", "calls.parquet"])
def test_the_command_writes_the_function_s_list(run, march, output):
    result = run("score", "model", "march.parquet", "--top", "50", "-o", output)
    expected = rt.call_list(model(), march, 50).reset_index(drop=True)
    said = f"Wrote 50 rows to {output}, the best of 400 ({expected['flag'].sum()} flagged)\n"
    assert result == (0, said, "")
    for calls in (rt.read_data(output), rt.call_list(model(), "march.parquet", 50)):
        texts = dict.fromkeys(REASONS, "")
        pd.testing.assert_frame_equal(
            calls.fillna(texts), expected.fillna(texts), check_dtype=False
        )


def test_the_workbook_shows_percentages_and_money(run, march):
    march.to_csv("march.csv", index=False)
    run("score", "model", "march.csv", "--top", "5", "-o", "command.xlsx")
    rt.write_data(rt.call_list(model(), march, 5), "function.xlsx")
    for name in ("command.xlsx", "function.xlsx"):
        cells = next(openpyxl.load_workbook(name).active.iter_rows(min_row=2))
        assert [cell.number_format for cell in (*cells[:2], cells[3])] == ["@", "0.0%", "#,##0.00"]
        assert "".join(cell.data_type for cell in cells[:5] + cells[7:]) == "snbnsnnsb"


def test_a_value_column_that_is_no_predictor(march):
    fit, worth = model(value="worth"), march["monthly_fee"].mask(march["calls"] % 2 == 0)
    with pytest.warns(rt.RtreeWarning, match=r"worth is missing in \d+ rows"):
        calls = rt.call_list(fit, march.assign(worth=worth))
    gains = calls["prob_yes"] * 0.3 * calls["worth"].fillna(70) - 5
    np.testing.assert_allclose(calls["expected_gain"], gains)
    assert calls["flag"].tolist() == (gains > 0).tolist()
    with pytest.raises(rt.DataError, match="no column 'worth'"):
        rt.call_list(fit, march)
    for factor in (100, 0.01):
        with pytest.raises(rt.DataError, match=r"worth averages .*, against 70\.00 in training"):
            rt.call_list(fit, march.assign(worth=factor * march["monthly_fee"]))
    assert len(rt.call_list(fit, march.assign(worth=[1e9] + [1] * 399), 1)) == 1


@pytest.mark.parametrize("learner", [name for name, own in LEARNERS.items() if own.classifies])
def test_any_classifier_gives_its_top(run, learner):
    options = ["--set", "family=binomial"] if learner == "glm" else ["--seed", "1"]
    formula = "churn ~ calls + minutes" if learner == "glm" else CLASSES
    run("fit", "train.csv", formula, "-l", learner, "-o", "model", *options)
    every = rt.read_csv(io.StringIO(run("score", "model", "train.csv", "--sort", "yes")[1]))
    calls = rt.read_csv(io.StringIO(run("score", "model", "train.csv", "--top", "20")[1]))
    assert list(calls) == [*every, "flag", *REASONS]
    pd.testing.assert_frame_equal(calls[list(every)], every.head(20), check_dtype=False)
    assert calls["flag"].tolist() == (calls["prediction"] == "yes").tolist()
    assert calls["reason_1"].str.len().min() > 3


@pytest.mark.parametrize("labels", [("left", "stayed"), ("quit", "active")])
def test_the_event_of_a_saved_model_is_its_rarer_class(labels):
    rows = month(0).replace({"churn": dict(zip(("yes", "no"), labels, strict=True))})
    for learner in (rt.rpart, rt.gbm, rt.glm):
        settings = {"family": "binomial"} if learner is rt.glm else {"seed": 1}
        rt.save(learner("churn ~ . - customer", data=rows, **settings), "model")
        calls = rt.call_list(rt.load("model"), rows, 10)
        assert calls[f"prob_{labels[0]}"].min() > 0.5


def test_a_forest_from_r_gives_a_list_without_reasons():
    case = rt.readRDS(Path(__file__).parents[1] / "files" / "reference" / "forest_xy.RData")
    with pytest.warns(rt.RtreeWarning, match="no reasons"):
        calls = rt.call_list(case["fit"], case["newdata"], 3, positive=case["fit"].classes[0])
    assert calls["reason_1"].tolist() == [""] * 3


def test_what_cannot_be_ranked_is_refused(march):
    with pytest.raises(rt.ArgumentError, match="Only a classifier"):
        rt.call_list(fit_of("rpart_anova"), customers())
    with pytest.raises(rt.ArgumentError, match="stakes are for 'yes'"):
        rt.call_list(model(), march, positive="no")
    with pytest.raises(rt.ArgumentError, match="top must"):
        rt.call_list(model(), march, 0)


@pytest.mark.parametrize("output", [[], ["-o", "calls.xlsx"], ["--top", "5", "-o", "calls.csv"]])
def test_charges_in_cents_are_refused(run, folder, march, output):
    rt.write_data(march.assign(monthly_fee=100 * march["monthly_fee"]), "cents.csv")
    before = set(folder.iterdir())
    status, printed, errors = run("score", "model", "cents.csv", *output)
    assert (status, printed, set(folder.iterdir())) == (1, "", before)
    assert "monthly_fee is about 100 times as large" in errors
    assert "--force" in errors
    status, _, errors = run("score", "model", "cents.csv", *output, "--force")
    assert (status, errors.count("\n")) == (0, 1)
    assert "warning: Scored although monthly_fee" in errors


def test_drift_warns_and_few_rows_still_score(run, march):
    rt.write_data(march.assign(calls=march["calls"] + 1), "drifted.csv")
    status, _, errors = run("score", "model", "drifted.csv")
    assert (status, errors.count("\n")) == (0, 1)
    assert "drifted from the training rows in 'calls'. See 'rtree check'" in errors
    every = run("score", "model", "march.parquet")[1].splitlines()
    for n_rows in (1, 0):
        rt.write_data(march.head(n_rows), "few.parquet")
        status, printed, errors = run("score", "model", "few.parquet")
        assert (status, errors, printed.count("\n")) == (0, "", n_rows + 1)
        assert set(printed.splitlines()) <= set(every)


def test_a_stray_word_in_an_unused_predictor_stops_nothing(run):
    rt.save(
        rt.rpart("y ~ a + b", {"a": range(40), "b": [1, 2] * 20, "y": ["no"] * 20 + ["yes"] * 20}),
        "m",
    )
    Path("new.csv").write_text("a,b\n1,x\n30,2\n")
    assert run("score", "m", "new.csv")[::2] == (0, "")
