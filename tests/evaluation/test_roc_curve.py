import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rtree as rt

Y = pd.Series(["no", "no", "yes", "no", "yes", "no"], name="churn")
CHANCE = pd.Series([0.1, 0.2, 0.3, 0.4, 0.5, 0.0])
TABLE = pd.DataFrame({"no": 1 - CHANCE, "yes": CHANCE})


def curves(case):
    return [rt.roc(case["y"], case[name], direction=case["direction"]) for name in "ab"]


def test_curves_equal_procs(recorded):
    for case in recorded["curves"]:
        curve, _ = curves(case)
        for name in ("thresholds", "sensitivities", "specificities", "auc", "var", "ci"):
            assert_allclose(getattr(curve, name), np.array(case[name], float), 1e-12, 1e-15)
        assert_allclose(curve.ci_auc(0.8), case["ci_80"], 1e-12)
        text = case["text"][case["text"].index("Data:") :]
        assert repr(curve) == text.replace(": a in", ": predictor in").replace("(y ", "(response ")


@pytest.mark.parametrize("kind", ["paired", "unpaired"])
def test_tests_equal_procs(recorded, kind):
    for case in recorded["curves"]:
        paired = None if kind == "paired" else False
        test = rt.roc_test(*curves(case), alternative=case["alternative"], paired=paired)
        expected = case[kind]
        assert_allclose(
            [test.statistic, test.p_value], [expected["statistic"], expected["p_value"]]
        )
        assert repr(test) == expected["text"].replace(
            "first and second", "roc1 and roc2 (cases: yes)"
        )


@pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")
def test_auto_chooses_as_proc_does(recorded):
    for case in recorded["curves"]:
        area = rt.auc(case["y"], -np.array(case["b"]), direction="auto")
        assert area == pytest.approx(case["auto_auc"], rel=1e-12)


def test_direction_is_never_flipped_silently():
    assert rt.auc(Y, -CHANCE, positive="yes") == 0.125
    with pytest.warns(rt.RtreeWarning, match="rows of 'no' score higher"):
        assert rt.auc(Y, -CHANCE) == 0.125
    with pytest.warns(rt.RtreeWarning, match="turned the scores round"):
        assert rt.auc(Y, -CHANCE, direction="auto") == 0.875


def test_a_column_of_probabilities_stands_for_its_class():
    assert rt.auc(Y, TABLE) == rt.auc(Y, TABLE["yes"]) == rt.auc(Y, TABLE, positive="no") == 0.875
    curve = rt.roc(Y, TABLE["no"])
    assert (curve.auc, curve.positive, curve.direction) == (0.875, "yes", ">")
    assert rt.auc(Y, 1 - TABLE["no"], positive="yes") == 0.875
    assert rt.roc(Y, TABLE["no"], levels=["yes", "no"]).positive == "no"


def test_curves_are_paired_whichever_class_is_the_event():
    other = pd.Series([0.3, 0.1, 0.2, 0.5, 0.4, 0.0])
    plain = rt.roc_test(rt.roc(Y, CHANCE), rt.roc(Y, other))
    mirrored = rt.roc_test(rt.roc(Y, CHANCE), rt.roc(Y, -other, positive="no"))
    assert mirrored.conf_int == pytest.approx(plain.conf_int)


def test_rows_in_another_order_are_not_mismatched():
    with pytest.raises(rt.DataError, match="different indexes"):
        rt.roc(Y, CHANCE[::-1])
    swapped = [1, 0, 2, 3, 4, 5]
    with pytest.raises(rt.DataError, match="same order"):
        rt.roc_test(rt.roc(Y, CHANCE), rt.roc(Y[swapped], CHANCE[swapped]))


def test_separate_samples_get_the_unpaired_test():
    test = rt.roc_test(rt.roc(Y, CHANCE), rt.roc(Y[:5], CHANCE[:5]))
    assert test.conf_int is None
    assert test.parameter > 0


def test_thresholds_divide_extreme_and_adjacent_scores():
    scores = np.array([-np.inf, -1e308, 1.0, np.nextafter(1, 2), 1e308, 1.7e308])
    curve = rt.roc([0, 0, 0, 1, 1, 1], scores)
    assert [(scores >= cut).sum() for cut in curve.thresholds] == [6, 5, 4, 3, 2, 1, 0]


@pytest.mark.parametrize(
    ("response", "predictor", "message"),
    [
        (["a", "b", "c"], [1, 2, 3], "two classes, but has 3"),
        (["a", "a"], [1, 2], "two classes, but has 1"),
        ([0.1, 0.9], ["a", "b"], "observed classes first"),
        (Y, TABLE.add_prefix("p_"), "not the classes"),
    ],
)
def test_bad_input_is_explained(response, predictor, message):
    with pytest.raises(rt.DataError, match=message):
        rt.roc(response, predictor)


def test_curves_share_an_axes():
    ax = rt.plot(rt.roc_test(rt.roc(Y, CHANCE), rt.roc(Y, CHANCE**2)))
    legend = [text.get_text() for text in ax.get_legend().texts]
    assert legend == ["roc1, AUC 0.875", "roc2, AUC 0.875", "Chance"]
    assert "churn = yes" in ax.get_ylabel()
