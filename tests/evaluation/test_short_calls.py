"""The short calls with which scripts read a curve, a table or a fit of `train`."""

import gzip
import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import rtree as rt

FILE = Path(__file__).parent / "reference" / "short_calls.json.gz"
R = json.loads(gzip.decompress(FILE.read_bytes()))
IRIS = rt.data("iris")
FLOWERS = IRIS.tail(100).assign(Species=lambda rows: rows.Species.cat.remove_unused_categories())
CURVE = rt.roc(FLOWERS["Species"], FLOWERS["Sepal.Length"])
CHURN = rt.data("wa_churn").head(300)  # Its levels are Yes and No, so glm models "No".


@pytest.mark.parametrize(("case", "sign", "direction"), [("up", 1, "<"), ("down", -1, ">")])
def test_coords_and_intervals_equal_procs(case, sign, direction):
    curve = rt.roc(FLOWERS["Species"], sign * FLOWERS["Sepal.Length"], direction=direction)
    for name, arguments in {
        "all": {},
        "youden": {"x": "best"},
        "closest.topleft": {"x": "best", "best_method": "closest.topleft"},
        "given": {"x": sign * np.array([6.3, 5.52, 9])},
    }.items():
        expected = pd.DataFrame({k: np.array(v, float).ravel() for k, v in R[case][name].items()})
        assert_allclose(rt.coords(curve, ret=list(expected), **arguments), expected, atol=1e-14)
    assert_allclose(rt.ci_auc(curve, conf_level=0.9), R[case]["ci"])


def test_plot_roc_takes_a_curve_or_its_parts_and_marks_the_best_point():
    built = rt.plot_roc(CURVE, print_thres="best")
    parts = rt.plot_roc("Species ~ Sepal.Length", data=FLOWERS, print_thres=True)
    best = "{:.3f} ({:.3f}, {:.3f})".format(*rt.coords(CURVE, "best").iloc[0])
    assert built.texts[0].get_text() == parts.texts[0].get_text() == best


def test_sensitivity_and_specificity_equal_carets():
    two, actual = np.where(FLOWERS["Sepal.Length"] > 6, "virginica", "versicolor"), FLOWERS.Species
    guess = pd.cut(IRIS["Sepal.Length"], [0, 5.4, 6.2, 9], labels=IRIS.Species.cat.categories)
    counts = rt.table(guess, IRIS.Species)
    rates = [
        rt.sensitivity(two, actual),
        rt.specificity(two, actual),
        rt.sensitivity(two, actual, "virginica"),
        rt.specificity(two, actual, "versicolor"),
        rt.sensitivity(counts, positive="virginica"),
        rt.specificity(counts, negative=["setosa", "versicolor"]),
    ]
    assert_allclose(rates, R["rates"])


def test_a_forests_scores_and_its_negative_importance_are_carets():
    n = np.arange(1, 151)
    rt.set_seed(1)
    forest = rt.train(
        "Sepal.Width ~ .",
        IRIS.iloc[:, :4].assign(a=n % 2, b=n % 7),
        ntree=20,
        importance=True,
        preProc="center",
        tuneGrid=rt.expand_grid(mtry=[1, 2]),
        trControl=rt.trainControl("cv", 3),
    )
    pd.testing.assert_frame_equal(rt.getTrainPerf(forest), pd.DataFrame(R["performance"]))
    importance = rt.varImp(forest, scale=False)
    assert " -" in R["importance"]
    assert repr(importance).split() == R["importance"].split()
    assert "Top" in rt.plot(importance, main="Top").get_title("left")


def test_stepaic_prints_what_mass_does(capsys):
    print(rt.coefficients(rt.stepAIC(rt.lm("Sepal.Width ~ .", IRIS), k=12)))
    assert capsys.readouterr().out.split() == R["search"].split()


def test_dotplot_draws_each_mean_with_its_t_interval():
    both = rt.resamples([rt.train("Species ~ .", IRIS, m, seed=1) for m in ("rpart", "rpart2")])
    bars = rt.dotplot(both, "Kappa", conf_level=0.9).collections[0].get_segments()
    for model, bar in zip(both.models, bars, strict=True):
        test = stats.ttest_1samp(both.values[f"{model}~Kappa"], 0)
        assert_allclose(bar[:, 0], test.confidence_interval(0.9))


@pytest.mark.parametrize("type", ["link", "response"])
def test_a_glms_scores_tell_their_class_until_they_are_changed(type):
    actual = CHURN["churn"]
    scores = rt.predict(rt.glm("churn ~ tenure + contract", "binomial", CHURN), CHURN, type)
    area = rt.auc(actual, scores.to_numpy())
    assert area > 0.75
    for given, positive in ((scores, "No"), (1 - scores, "Yes")):
        pred = rt.prediction(given, actual)
        assert pred.positive == positive
        assert rt.performance(pred, "auc").y_values[0] == pytest.approx(area)
        assert rt.auc(actual.astype(str), given) == pytest.approx(area)
    with pytest.warns(rt.RtreeWarning, match="rows of 'No' score higher"):
        assert rt.auc(actual, scores, positive="Yes") == pytest.approx(1 - area)
    with pytest.warns(rt.RtreeWarning, match="rows of 'No' score higher"):
        rt.prediction(scores, actual, label_ordering=["No", "Yes"])


def test_levels_leave_the_direction_to_the_column_as_in_carets_idiom():
    actual, levels = CHURN["churn"], ["Yes", "No"]
    chances = rt.predict(rt.rpart("churn ~ tenure + contract", CHURN), CHURN, type="prob")
    curve = rt.roc(actual, chances["Yes"], levels=levels)
    assert (curve.positive, curve.direction) == ("No", ">")
    assert curve.auc == pytest.approx(rt.auc(actual, chances))
    with pytest.warns(rt.RtreeWarning, match="rows of 'Yes' score higher"):
        rt.roc(actual, chances["Yes"].to_numpy(), levels=levels)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.coords(IRIS), "result of roc"),
        (lambda: rt.coords(CURVE, "bset"), "Did you mean 'best'"),
        (lambda: rt.coords(CURVE, ret="sensitivty"), "Did you mean 'sensitivity'"),
        (lambda: rt.coords(CURVE, transpose=True), r"\.T"),
        (lambda: rt.ci_auc(CURVE, 0.9), "already built"),
        (lambda: rt.plot_roc(CURVE, positive="virginica"), "already built"),
        (lambda: rt.sensitivity(IRIS.Species, IRIS.Species, "rose"), "rose"),
        (lambda: rt.bwplot(CURVE), "result of resamples"),
        (lambda: rt.dotplot(CURVE), "result of resamples"),
        (lambda: rt.getTrainPerf(CURVE), "fit of train"),
    ],
)
def test_bad_input_to_these_calls_is_explained(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call()


def test_one_minus_a_column_is_not_taken_for_the_class_in_its_name():
    actual = CHURN["churn"].astype(str)
    chances = rt.predict(rt.rpart("churn ~ tenure + contract", CHURN), CHURN, type="prob")
    area = rt.auc(actual, chances)
    for scores, positive in ((1 - chances["No"], "Yes"), (chances["No"], "No")):
        pred = rt.prediction(scores, actual)
        assert pred.positive == positive
        assert rt.performance(pred, "auc").y_values[0] == pytest.approx(area)
        assert rt.auc(actual, scores) == pytest.approx(area)
    assert rt.prediction(chances["No"].tail(200), actual.tail(200)).positive == "No"


def test_roc_takes_every_option_of_its_plot():
    _, ax = plt.subplots()
    options = {"lty": 2, "xlab": "Spec", "ylab": "Sens", "legacy_axes": False, "ax": ax}
    rt.roc(FLOWERS["Species"], FLOWERS["Sepal.Length"], plot=True, **options)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.lines[0].get_ls()) == ("Spec", "Sens", "--")
    assert ax.xaxis.get_major_formatter()(0, 0) == "100%"
    with pytest.raises(rt.UnknownArgumentError, match="Did you mean 'direction'"):
        rt.roc(FLOWERS["Species"], FLOWERS["Sepal.Length"], directoin="<")
