"""Kaplan-Meier curves, the log-rank test, concordance and Cox's model."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import rtree as rt
from tests.reference.datasets import load

RECORDED = json.loads(
    gzip.decompress((Path(__file__).parent / "reference/survival.json.gz").read_bytes())
)
LUNG, TIMES = load("lung"), "Surv(time, status) ~ "


def by_sex():
    return rt.survfit(TIMES + "sex + I(wt.loss > 5)", LUNG)


def cox():
    return rt.coxph(TIMES + "age * factor(sex) + wt.loss", LUNG)


SHOWN = {
    "curves": by_sex,
    "at_times": lambda: rt.summary(by_sex(), times=[0, 365, 900]),
    "at_events": lambda: rt.survfit(TIMES + "1", LUNG, subset="age < 50", conf_int=0.9).summary(),
    "log_rank": lambda: rt.survdiff(TIMES + "ph.ecog", LUNG),
    "peto": lambda: rt.survdiff(TIMES + "sex", LUNG, rho=1),
    "pairs": lambda: rt.concordance(TIMES + "ph.karno", LUNG),
    "cox": cox,
    "cox_summary": lambda: rt.summary(cox()),
    "breslow": lambda: rt.coxph(TIMES + "age", LUNG, ties="breslow"),
}


def words_after_the_call(text):
    return (text.split("\n\n", 1)[1] if text.startswith("Call") else text).split()


@pytest.mark.parametrize("name", SHOWN)
def test_survival_printouts_equal_rs(name):
    theirs = "\n".join(RECORDED["shown"][name])
    assert words_after_the_call(str(SHOWN[name]())) == words_after_the_call(theirs)


def test_quantiles_predictions_and_limits_equal_rs():
    ours = {
        "quantile": [own.T for own in rt.quantile(by_sex()).values()],
        "lp": rt.predict(cox(), LUNG[1:6]),
        "confint": rt.confint(cox()).T,
        "BIC": rt.BIC(cox()),
    }
    for name, theirs in RECORDED["numbers"].items():
        np.testing.assert_allclose(np.ravel(ours[name]), np.array(theirs, float), rtol=1e-6)


def test_curves_can_be_drawn_as_events_with_bands_in_their_own_colours():
    curves = rt.survfit(TIMES + "sex", LUNG)
    ax = rt.plot(curves, fun="event", conf_int=True, mark_time=True, col=["red", "blue"])
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(1 - curves.steps["sex=1"]["surv"].iloc[-1])
    assert [line.get_color() for line in ax.lines] == ["#ff0000", "#0000ff"] * 2
    assert ax.collections[1].get_facecolor()[0, :3].tolist() == [0, 0, 1]


def test_a_level_without_events_is_warned_of():
    with pytest.warns(rt.RtreeWarning, match="may be infinite"):
        rt.coxph(
            TIMES + "age + lucky", LUNG.assign(lucky=(LUNG["status"] == 1) & (LUNG["age"] < 55))
        )


def test_a_cox_model_is_refused_by_save_and_survives_pickle(tmp_path):
    with pytest.raises(rt.RtreeError, match="cannot hold a CoxModel"):
        rt.save(cox(), tmp_path / "cox.rtree")
    assert pickle.loads(pickle.dumps(cox())).predict(LUNG).equals(cox().predict(LUNG))


@pytest.mark.parametrize(
    ("function", "formula", "message"),
    [
        (rt.survfit, "time ~ sex", r"must be Surv\(time, status\)"),
        (rt.survdiff, TIMES + "1", "two groups"),
        (rt.concordance, TIMES + "age + sex", "one score"),
        (rt.coxph, TIMES + "1", "must name a predictor"),
        (rt.coxph, TIMES + "age + I(2 * age)", "repeats other terms"),
        (rt.coxph, "Surv(time, status == 2 & time > 9) ~ I(time < 9)", "in the rows at risk"),
        (rt.coxph, TIMES + "I(age * 1e300)", "too large"),
        (rt.coxph, "Surv(time, age < 0) ~ sex", "no events"),
    ],
)
def test_bad_survival_input_names_its_cause(function, formula, message):
    with pytest.raises(rt.RtreeError, match=message):
        function(formula, LUNG)
