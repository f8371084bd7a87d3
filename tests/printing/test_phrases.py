import numpy as np
import pandas as pd
import pytest

from rtree.columns.column import as_array, read_column
from rtree.printing.phrases import ShownColumn, phrases, readable


def said(name, values, **known):
    shown = ShownColumn(read_column(as_array(values, name), name), **known)
    positions, texts = phrases(name, shown, np.arange(len(values)))
    return [texts[at] for at in positions]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("total_day_minutes", "total day minutes"),
        ("TotalCharges", "total charges"),
        ("Petal.Length", "petal length"),
        ("StreamingTV", "streaming TV"),
        ("customerID", "customer ID"),
        ("ARPUChange", "ARPU change"),
        ("PM2.5", "PM2.5"),
        ("pH", "pH"),
        ("月费", "月费"),
        ("I(a_b/c)", "I(a_b/c)"),
        ("__", "__"),
    ],
)
def test_a_name_reads_as_words(name, words):
    assert readable(name) == words


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        (
            "number_service_calls",
            [5, 1, 0],
            ["5 service calls", "1 service call", "no service calls"],
        ),
        ("NumOfProducts", [2], ["2 products"]),
        ("n_enquiries", [1], ["1 enquiry"]),
        ("days_since_login", [30, 1], ["30 days since login", "1 day since login"]),
        ("total_day_minutes", [265.1], ["265.1 total day minutes"]),
        ("TotalCharges", [1889.5, np.nan], ["total charges is 1889.5", "total charges is missing"]),
        ("balance", [125510.824, -0.00012346], ["balance is 125,510.82", "balance is -0.0001235"]),
        ("year", [2019, np.inf, -0.0], ["year is 2019", "year is inf", "year is 0"]),
        ("fee", np.float32([70.7]), ["fee is 70.7"]),
        ("Contract", ["One year", None], ["contract is One year", "contract is missing"]),
        ("international_plan", ["yes", "No"], ["international plan", "no international plan"]),
        ("is_active", [True, False], ["active", "not active"]),
        ("HasCrCard", [True, False], ["has cr card", "no cr card"]),
        ("married", [True, False], ["married", "not married"]),
        ("joined", pd.to_datetime(["2020-01-31"]), ["joined is 2020-01-31"]),
        ("seen", pd.to_datetime(["2020-01-31 12:30"]), ["seen is 2020-01-31 12:30:00"]),
        ("seen", pd.to_datetime(["2020-01-31 12:30+01:00"]), ["seen is 2020-01-31 11:30:00 UTC"]),
        ("wait", pd.to_timedelta(["1 day", "36h"]), ["wait is 1 day", "wait is 1.5 days"]),
    ],
)  # fmt: skip
def test_a_value_reads_as_a_phrase(name, values, expected):
    assert said(name, values, is_yes_or_no=isinstance(values[0], bool)) == expected


def test_a_letter_or_digit_is_a_yes_or_no_only_beside_its_opposite():
    assert said("sex", ["F"], known_levels=("F", "M")) == ["sex is F"]
    assert said("paper", ["F"], known_levels=("F", "T")) == ["no paper"]
    assert said("tier", ["0"], known_levels=("0", "1", "2")) == ["tier is 0"]
    assert said("paper", [0, 1, 2], is_yes_or_no=True) == ["no paper", "paper", "paper is 2"]
