import gzip
import json
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import rtree as rt

PATH = Path(__file__).parent / "reference" / "rocr.json.gz"
SCORES, LABELS = [0.1, 0.4, 0.35, 0.8], ["no", "no", "yes", "yes"]


def area(*args, **kwargs):
    return rt.performance(rt.prediction(*args, **kwargs), "auc").y_values[0]


def assert_close(found, recorded):

    for own, theirs in zip(found, recorded, strict=True):
        np.testing.assert_allclose(own, np.array(theirs, float), rtol=1e-13, atol=1e-15)


@pytest.mark.filterwarnings("ignore:High scores")
@pytest.mark.parametrize("case", json.loads(gzip.decompress(PATH.read_bytes())))
def test_measures_equal_rocrs(case):
    labels = case["labels"]
    if case["type"] != "plain":
        labels = [pd.Categorical(y, case["classes"], case["type"] == "ordered") for y in labels]
    pred = rt.prediction(case["scores"], labels, case["ordering"])
    event = f"\n  positive class: labels = {case['positive']}"
    assert repr(pred) == case["text"] + event
    for slot, values in case["slots"].items():
        assert_close(getattr(pred, slot), values)
    for result in case["results"]:
        perf = rt.performance(pred, **{k.replace(".", "_"): v for k, v in result["call"].items()})
        assert repr(perf) == result["text"] + event
        for slot in ("x_values", "y_values", "alpha_values"):
            assert_close(getattr(perf, slot), result[slot])


def test_the_event_is_never_reversed_silently():
    churn = rt.data("mlc_churn").head(500)  # Its levels are yes, no.
    y, fit = churn["churn"], rt.glm("churn ~ total_day_minutes", "binomial", churn)
    probabilities = fit.predict(churn, type="prob")
    with warnings.catch_warnings(action="error"):
        right = area(churn["total_day_minutes"], y)
        assert right > 0.5
        assert rt.prediction(probabilities.iloc[:, 1], y).positive == "no"
        for scores in (probabilities, probabilities["yes"], probabilities["no"]):
            assert area(scores, y) == pytest.approx(right)
        assert area(fit.predict(churn, type="response"), y, ["yes", "no"]) == pytest.approx(right)
    with pytest.warns(rt.RtreeWarning, match="'yes', but rows of 'no' score higher"):
        rt.prediction(probabilities["no"].to_numpy(), y)


def test_infinite_scores_are_ranked():
    assert area([-np.inf, 0.4, 0.35, np.inf], LABELS) == area(SCORES, LABELS) == 0.75


def test_runs_can_be_columns():
    scores, labels = np.c_[SCORES, [1, 2, 3, 4]], np.c_[[0, 0, 1, 1], [0, 0, 1, 1]]
    for convert in (np.asarray, pd.DataFrame):
        pred = rt.prediction(convert(scores), convert(labels))
        assert rt.performance(pred, "auc").y_values == [0.75, 1]


def test_a_curve_can_be_coloured_marked_and_added_to():
    perf = rt.performance(rt.prediction(SCORES, LABELS), "tpr", "fpr")
    ax = rt.plot(perf, colorize=True, print_cutoffs_at=[0.5, 0.2], main="$5 and $6")
    assert [(text.get_text(), text.xy) for text in ax.texts] == [
        ("0.5", (0, 0.5)),
        ("0.2", (0.5, 1)),
    ]
    assert rt.plot(perf, add=True, col=2, lty=2) is ax
    assert ax.lines[-1].get_color() == "#df536b"
    assert ax.get_legend().get_texts()[0].get_text() == "labels = yes"
    assert ax.get_title() == r"\$5 and \$6"
    rt.plot(perf, add=True, colorize=True)
    assert len(ax.figure.axes) == 2


def test_proc_draws_as_it_builds():
    rt.roc(LABELS, SCORES, plot=True, print_auc=True, legacy_axes=False)
    ax = rt.plot(rt.roc(LABELS, [1, 2, 3, 4]), add=True, print_auc=True, print_thres=True)
    assert len(plt.get_fignums()) == 1
    texts = [text.get_text() for text in ax.texts]
    assert texts == ["AUC: 0.750", "AUC: 1.000", "2.500 (1.000, 1.000)"]
    assert (ax.get_xlabel(), ax.xaxis.get_major_formatter()(0.2)) == ("Specificity", "80%")


@pytest.mark.parametrize("y", [LABELS, [0, 0, 1, 1], [False, False, True, True]])
def test_roc_takes_a_formula(y):
    frame = pd.DataFrame({"y": y, "score": SCORES})
    expected = rt.roc(frame["y"], frame["score"])
    for curve in (rt.roc("y ~ score", frame), rt.roc("y ~ score", data=frame)):
        assert (repr(curve), curve.positive) == (repr(expected), y[-1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: rt.prediction(LABELS, SCORES), "observed classes second"),
        (lambda _: rt.prediction([0.1, np.nan, 0.3, 0.4], LABELS), "missing in 1 row"),
        (lambda _: rt.prediction(SCORES, list("abca")), "two classes, but has 3"),
        (lambda _: rt.prediction(SCORES, LABELS, "yes"), "negative class, then"),
        (lambda _: rt.prediction([SCORES, SCORES], LABELS), "2 runs and labels has 1"),
        (lambda _: rt.prediction([SCORES, SCORES], [LABELS, [0, 0, 1, 1]]), "runs differ"),
        (lambda _: rt.prediction(pd.Series(SCORES)[::-1], pd.Series(LABELS)), "indexes"),
        (lambda _: rt.performance(SCORES, "auc"), "result of prediction"),
        (lambda pred: rt.performance(pred, "AUC"), "Did you mean 'auc'"),
        (lambda pred: rt.performance(pred, "auc", "fpr"), "no x_measure"),
        (lambda pred: rt.performance(pred, "acc", fpr_stop=0.5), "only to the measure 'auc'"),
        (lambda pred: rt.performance(pred, "auc").plot(), "one number"),
        (lambda pred: rt.performance(pred, "acc").plot(add=True), "no plot to add to"),
        (lambda pred: rt.performance(pred, "acc").plot(col="reddish"), "not a colour"),
        (lambda _: rt.roc("y ~ 1", {"y": LABELS}), "one variable a side"),
        (lambda _: rt.roc(LABELS), "classes and scores"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call(rt.prediction(SCORES, LABELS))
