import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rtree as rt
from rtree.reporting.page.rendering import verdict
from rtree.reporting.page.vocabulary import Vocabulary
from tests.reporting.test_report import DOLLARS, TAG, Page, customers, quick


def drawn(result):
    return [[text.strip() for text in each.itertext()] for each in Page(result.html).pictures()]


def tree_text(result):
    return next(texts for texts in drawn(result) if "segment number" in texts)


@pytest.fixture(scope="module")
def data():
    rng, n = np.random.default_rng(0), 2000
    table = pd.DataFrame(
        {
            "service_calls": rng.poisson(2, n),
            "is_senior": rng.integers(0, 2, n),
            "autopay": rng.random(n) < 0.5,
            "usage": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
        }
    )
    link = 2.5 * (table["service_calls"] > 3) + 1.5 * (table["is_senior"] - table["autopay"])
    link += 2.0 * (table["usage"].abs() > 1.2) - 3
    return table.assign(churn=np.where(rng.random(n) < 1 / (1 + np.exp(-link)), "yes", "no"))


@pytest.fixture(scope="module")
def result(data):
    return quick(data, cost=10, benefit=200, save_rate=0.3, unit="customer", currency="$")


def test_the_page_opens_with_whom_to_call_and_what_that_earns(result):
    text, chosen = Page(result.html).text, result.profit.loc[result.best]
    advice = text[text.index("What to do") : text.index("Who is likely")]
    assert f"Call the customers whose score is {100 * result.cutoff:.3g}% or more." in advice
    assert f"about {round(2000 * chosen['share'])} of 2,000 customers" in advice
    assert f"${chosen['profit']:,.0f} profit per 1,000 customers" in advice
    assert "Tested at random." in text
    assert f"Without it the AUC is {result.auc_without_top_driver:.2f}" in text


def test_drivers_have_a_direction(result):
    assert result.importance["direction"].to_dict() == {
        "service_calls": "higher",
        "is_senior": "yes",
        "autopay": "no",
        "usage": "at either end",
    }


def test_a_driver_may_count_only_by_being_missing():
    data = customers()
    result = quick(data.assign(calls=np.where(data["calls"] > 2, np.nan, 1)))
    assert result.importance.loc["calls", "direction"] == "missing"


def test_segments_name_no_level_that_no_row_has():
    data = customers()
    plans = pd.Categorical(data["plan"], ["trial", "basic", "gold", "plus"], ordered=True)
    sentences = " ".join(quick(data.assign(plan=plans)).segments["description"])
    assert "plan is “basic”" in sentences
    assert "trial" not in sentences


def test_observed_rates_are_those_of_the_test_rows(result, data):
    test = data[result.split == "test"].assign(chance=result.predictions[result.best])
    bands = {
        ("service_calls", "2"): test["service_calls"] == 2,
        ("is_senior", "yes"): test["is_senior"] == 1,
        ("autopay", "no"): ~test["autopay"],
        ("usage", "(missing)"): test["usage"].isna(),
    }
    for band, rows in bands.items():
        expected = [rows.sum(), (test["churn"][rows] == "yes").mean(), test["chance"][rows].mean()]
        assert_allclose(result.driver_rates.loc[band, ["n", "observed", "predicted"]], expected)
    assert (result.driver_rates["n"].groupby("predictor").sum() == len(test)).all()
    assert result.driver_rates["n"].min() >= 10


def test_segments_and_the_tree_never_cut_a_yes_or_no_at_a_half(result):
    sentences = ". ".join(result.segments["description"])
    assert all(
        own in sentences for own in ("calls are 4 or more", "senior is yes", "autopay is no")
    )
    assert all(own in Page(result.html).text for own in result.segments["description"])
    assert {"4 or more", "3 or less", "yes", "no"} <= set(tree_text(result))
    assert not re.search(r"[≥<>] |\b[03]\.5\b|TRUE", sentences + " ".join(tree_text(result)))


def test_the_trees_boxes_follow_the_cutoff(result):
    texts, rates = tree_text(result), result.segments["training_rate"]
    assert rates.between(result.cutoff, 0.5).any()
    for node, rate in rates.items():
        at = texts.index(f"#{node}")
        flag = [text for text in texts[:at] if text][-2]
        assert flag == ("flagged" if rate >= result.cutoff else "not flagged")


def test_unit_and_currency_stay_text():
    result = quick(customers(), cost=1, benefit=5, unit=f"<i>$a^$/{DOLLARS}", currency=TAG)
    page = Page(result.html)
    assert "script" not in page.tags
    assert f"profit per 1,000 {DOLLARS}" in page.text
    assert f"costs {TAG}1." in page.text
    assert any(f"share of {DOLLARS}" in texts for texts in drawn(result))


@pytest.mark.parametrize(
    ("given", "one", "many"),
    [
        (None, "row", "rows"),
        ("customers", "customer", "customers"),
        ("policy", "policy", "policies"),
        ("companies", "company", "companies"),
        ("business", "business", "businesses"),
        ("people", "person", "people"),
        ("Kunde / Kunden", "Kunde", "Kunden"),
        ("客户", "客户", "客户"),
    ],
)
def test_a_unit_has_a_singular_and_a_plural(given, one, many):
    assert Vocabulary.of(given, None)[:2] == (one, many)


@pytest.mark.parametrize(
    ("currency", "amount", "text"),
    [
        ("$", -1234.4, "−\u2060$1,234"),
        ("€", 12.5, "€12.50"),
        ("kr", 10, "10\u00a0kr"),
        (None, 0.004, "0.004"),
    ],
)
def test_money(currency, amount, text):
    assert Vocabulary.of(None, currency).money(amount) == text


@pytest.mark.parametrize("options", [{"unit": " "}, {"unit": "/s"}, {"unit": 3}, {"currency": 1}])
def test_bad_words_are_refused(options):
    with pytest.raises(rt.RtreeError, match=f"{next(iter(options))} must be"):
        quick(customers(), **options)


def test_wording_is_graded_by_the_evidence():
    assert [verdict(-0.1, p) for p in (0.0004, 0.004, 0.048, 0.06, np.nan)] == [
        "clearly less",
        "very likely less",
        "probably less",
        "within chance of it",
        "within chance of it",
    ]
    assert verdict(0.1, 0.048) == "probably more"
