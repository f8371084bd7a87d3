"""Single rates, points at given rates, and caret's charts: see reference/record_rates.R."""

from pathlib import Path

import pytest

import rtree as rt
from tests.reference.calls import check_call, each_call

ROWS = {"y": list("aabab"), "p": [0.9, 0.8, 0.6, 0.4, 0.1], "q": [0.7, 0.9, 0.2, 0.6, 0.3]}


@each_call(Path(__file__).parent / "reference" / "rates.json.gz")
def test_a_call_gives_rs_answer(call):
    check_call(call)


@pytest.mark.parametrize("chart", [rt.lift, rt.calibration])
def test_a_chart_has_a_curve_for_each_model(chart):
    legend = rt.xyplot(chart("y ~ p + q", ROWS)).get_legend()
    assert [text.get_text() for text in legend.get_texts()][:2] == ["p", "q"]


def test_a_chart_warns_of_the_other_classs_probabilities():
    with pytest.warns(rt.RtreeWarning, match="class_="):
        rt.calibration("y ~ I(1 - p)", ROWS)


def test_the_area_can_be_shaded():
    assert len(rt.roc(ROWS["y"], ROWS["p"], positive="a").plot(auc_polygon=True).collections) == 1


def test_quarter_circles_keep_the_odds_ratio():
    wedges = [own for own in rt.fourfoldplot([[30, 10], [5, 55]]).patches if hasattr(own, "r")]
    a, b, c, d = (wedge.r**2 for wedge in wedges)
    assert a * d / (b * c) == pytest.approx(33)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.precision(list("abc"), list("abc")), "two classes"),
        (lambda: rt.calibration("y ~ I(2 * p)", ROWS), "from 0 to 1"),
        (lambda: rt.lift("~ p", ROWS), "takes a formula"),
        (lambda: rt.fourfoldplot([[1, 2, 3], [4, 5, 6]]), "2 × 2"),
        (lambda: rt.lines([1, 2]), "no plot to add to"),
        (lambda: rt.ggroc([]), "result of roc"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call()
