import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.cli import main
from rtree.columns.column import read_column
from rtree.reporting.screening.leaks import Sample, find_leaks
from rtree.reporting.screening.people import could_name_people, names_people
from tests.reference.datasets import load
from tests.reporting.panels import regions
from tests.reporting.test_report import Page, customers, findings, quick

pytestmark = pytest.mark.slow


def column(values):
    return read_column(pd.Series(values).array if isinstance(values[0], str) else values, "x")


def words(count):
    rng = np.random.default_rng(0)
    return np.array(["Q" + "".join(rng.choice(list("abcdefgh"), 7)) for _ in range(count)])


def everything_on(result):
    page = Page(result.html)
    return page.text + " ".join(text for each in page.pictures() for text in each.itertext())


def test_telcos_leaks_are_left_out_with_their_auc_beside():
    data, rng = load("wa_churn"), np.random.default_rng(0)
    gone, n = data["churn"] == "Yes", len(data)
    data["Churn Value"] = gone.astype(int)
    data["Churn Score"] = np.where(gone, rng.integers(65, 101, n), rng.integers(5, 81, n))
    data["Churn Reason"] = pd.Series(rng.choice(list("abcdefghij"), n)).where(gone)
    result, leaks = quick(data), {"Churn Value", "Churn Score", "Churn Reason"}
    assert {name for check, name in findings(result) if check == "Likely leak"} == leaks
    assert all(not leaks & set(fit.schema.inputs) for fit in result.models.values())
    assert result.comparison.loc[result.best, "auc"] == pytest.approx(0.85, abs=0.025)
    assert result.auc_with_leaks > 0.999
    assert "With them the AUC would be 1.00" in Page(result.html).text
    name, curve = next(iter(result.partial_dependence.items()))
    test = data[result.split == "test"].assign(**{name: curve.index[-1]})
    assert curve.iloc[-1] == pytest.approx(result.predict(test)[result.best].mean(), abs=0.03)


def test_keep_overrules_and_separation_is_survived():
    data = customers().assign(closed=lambda rows: rows["churn"] == "yes")
    result = quick(data, keep="closed")
    assert result.comparison["auc"].min() == 1
    assert result.auc_with_leaks is None
    assert "too good to be true" in result.html
    assert "keep=['closed']" in Page(result.html).text
    with pytest.raises(rt.RtreeError, match="Did you mean 'closed'"):
        quick(data, keep=["close"])


def test_the_command_keeps_a_leak_when_told_to(tmp_path):
    file, page = tmp_path / "data.csv", tmp_path / "page.html"
    customers().assign(closed=lambda rows: rows["churn"] == "yes").to_csv(file, index=False)
    options = ["-o", str(page), "--ntree", "5", "--keep", "closed"]
    assert not main(["report", str(file), "churn ~ .", *options])
    assert "Kept, as asked" in page.read_text("utf-8")


def test_many_strong_measurements_are_not_leaks():
    result = quick(load("BreastCancer"), "Class ~ .")
    assert result.auc_with_leaks is None


def test_the_test_rows_do_not_decide_what_leaks():
    data = customers()
    is_test, gone = quick(data).split == "test", data["churn"] == "yes"
    result = quick(data.assign(closed=gone ^ is_test, late=gone & is_test))
    assert {name for check, name in findings(result) if check == "Likely leak"} == {"closed"}


@pytest.mark.parametrize("n", [600, 5000])
@pytest.mark.parametrize("rate", [0.15, 0.5])
def test_leaks_are_told_from_strong_predictors(n, rate):
    rng = np.random.default_rng(0)
    gone, noise, chance = rng.random(n) < rate, rng.normal(size=n), rng.random(n)
    sample = Sample(gone, np.arange(n), np.arange(n) % 4)
    leaks = [
        np.where(gone, rng.integers(65, 101, n), rng.integers(20, 81, n)),
        np.where(gone & (chance < 0.35), noise, np.nan),
        np.where(gone & (chance < 0.5), -np.abs(noise), 0),
        np.where(gone & (chance < 0.5), rng.choice(words(15), n), "none"),
    ]
    assert all(find_leaks({"x": column(each)}, sample) for each in leaks)
    honest = [noise + 2 * gone, np.round(noise - 2 * gone), gone ^ (chance < 0.1)]
    honest.append(np.round(noise + 2 * gone).astype(str))
    assert not any(find_leaks({"x": column(each)}, sample) for each in honest)


@pytest.mark.parametrize(
    ("name", "levels", "plainly", "possibly"),
    [
        ("Surname", words(30), True, True),
        ("accountManager", words(6), True, False),
        ("x", ["a@example.com", "b@example.com"], True, False),
        ("x", ["Mary Qabc", "Qdef, John", "Qghi"], True, False),
        ("x", words(30), False, True),
        ("plan_name", words(30), False, False),
        ("customer_type", words(6), False, False),
        ("phone_service", ["yes", "no"], False, False),
        ("x", [f"A{k}" for k in range(50)], False, False),
    ],
)
def test_people_are_told_from_things(name, levels, plainly, possibly):
    assert names_people(name, column(levels)) == plainly
    assert could_name_people(name, column(levels)) == possibly


@pytest.mark.parametrize(("name", "count"), [("who", 150), ("Surname", 48), ("x7", 48)])
def test_the_page_and_the_models_name_no_one(name, count):
    people, rng = words(count), np.random.default_rng(0)
    who, data = rng.integers(0, count, 1200), customers(1200)
    if name == "who":
        data["churn"] = np.where(who % 3, "no", "yes")
    result = quick(data.assign(**{name: people[who]}))
    assert not any(person in everything_on(result) for person in people)
    assert all(name not in fit.schema.inputs for fit in result.models.values())


def test_levels_that_could_be_people_keep_their_effect_but_are_not_shown():
    data, labels = regions(), words(40)
    named = quick(data)
    unnamed = data.assign(region=labels[pd.factorize(data["region"])[0]])
    result = quick(unnamed.rename(columns={"region": "x7"}))
    assert "Area 1" in everything_on(named)
    assert not any(label in everything_on(result) for label in labels)
    assert result.importance.index[0] == "x7"
    assert result.comparison.loc["glm", "auc"] == pytest.approx(named.comparison.loc["glm", "auc"])


@pytest.mark.parametrize("seed", range(3))
def test_certain_values_are_honest_if_another_column_picks_out_the_same_rows(seed):
    rng, n = np.random.default_rng(seed), 1000
    size = rng.normal(size=n)
    is_large = size > 0.9
    costly = is_large | (rng.random(n) < 0.25)
    columns = {
        "large": column(is_large),
        "weight": column(size + rng.normal(size=n) / 2),
        "refunded": column(costly & (rng.random(n) < 0.4)),
    }
    assert set(find_leaks(columns, Sample(costly, np.arange(n), np.arange(n) % 4))) == {"refunded"}
