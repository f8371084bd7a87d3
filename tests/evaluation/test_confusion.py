import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rtree as rt
from rtree.printing.p_values import format_p_values


def numbers(values):
    return np.where(np.array(values) == "NA", "nan", np.array(values)).astype(float)


def test_numbers_and_printout_equal_carets(recorded):
    for case in recorded["confusion"]:
        labels, counts = case["labels"], np.array(case["counts"])
        cells = np.repeat(np.arange(counts.size), counts.ravel())
        predicted, actual = (
            pd.Categorical.from_codes(c, labels) for c in divmod(cells, len(labels))
        )
        prevalence = case["prevalence"] or None
        matrix = rt.confusionMatrix(
            predicted,
            actual,
            positive=case["positive"],
            prevalence=prevalence[0] if isinstance(prevalence, list) else prevalence,
            mode=case["mode"],
        )
        assert matrix.table.to_numpy().tolist() == case["counts"]
        assert list(matrix.overall.index) == list(case["overall"])
        assert_allclose(matrix.overall, numbers([*case["overall"].values()]), 1e-10, 1e-15)
        assert_allclose(matrix.byClass, numbers(case["by_class"]), 1e-12)
        assert repr(matrix) == case["text"]


def test_p_values_print_as_in_r(recorded):
    for case in recorded["p_values"]:
        assert format_p_values(numbers(case["p"]), case["digits"]) == case["text"]


def test_the_first_class_is_the_event_unless_another_is_named():
    predicted, actual = ["no", "Yes", "Yes"], ["no", "no", "Yes"]
    assert rt.confusionMatrix(predicted, actual).positive == "no"
    assert rt.confusionMatrix(predicted, actual, positive="Yes").byClass["Sensitivity"] == 1
    with pytest.raises(rt.ArgumentError, match="Did you mean 'Yes'"):
        rt.confusionMatrix(predicted, actual, positive="yes")


def test_classes_are_matched_by_label():
    predicted = pd.Categorical(["a", "b", "b"], ["b", "a"])
    matrix = rt.confusionMatrix(predicted, pd.Categorical(["a", "b", "a"], ["a", "b"]))
    assert matrix.table.to_numpy().tolist() == [[1, 0], [1, 1]]


def test_the_users_own_values_label_the_result():
    matrix = rt.confusionMatrix(np.array([True, False]), np.array([True, True]), positive=True)
    assert matrix.positive is True
    assert matrix.table.columns.tolist() == [False, True]
    assert "'Positive' Class : TRUE" in repr(matrix)
    assert rt.confusionMatrix([True, False], [1, 0]).overall["Accuracy"] == 1
    assert rt.confusionMatrix(pd.Categorical([1, 0]), [1, 1]).table.loc[0, 1] == 1


def test_a_class_that_is_only_predicted_is_counted():
    matrix = rt.confusionMatrix(["a", "b", "c"], ["b", "b", "c"])
    assert matrix.table.loc["a", "b"] == 1
    assert matrix.byClass.index.tolist() == ["Class: a", "Class: b", "Class: c"]


def test_a_table_of_counts_is_read_by_label():
    predicted, actual = ["a", "b", "b", "b"], ["a", "a", "b", "c"]
    direct = rt.confusionMatrix(predicted, actual)
    assert repr(rt.confusionMatrix(rt.table(predicted, actual).iloc[::-1])) == repr(direct)


def test_series_with_different_indexes_are_refused():
    actual = pd.Series(["a", "a", "b"])
    with pytest.raises(rt.DataError, match="different indexes"):
        rt.confusionMatrix(actual[::-1], actual)


def test_missing_rows_are_left_out_with_a_warning():
    with pytest.warns(rt.RtreeWarning, match="1 row of 3"):
        assert rt.confusionMatrix(["a", None, "b"], ["a", "b", "b"]).table.sum().sum() == 2


@pytest.mark.parametrize(
    ("data", "reference", "message"),
    [
        ([0.2, 0.9], [0, 1], "holds scores"),
        ([0, 1], ["no", "yes"], "same labels"),
        (["Yes", "no"], pd.Categorical(["yes", "no"]), "same labels"),
        (["a"], ["a", "b"], "same rows"),
        (["a"], ["a"], "only one class"),
        ([], [], "No row"),
        (pd.DataFrame({"a": [0.5], "b": [0.5]}), ["a"], "not probabilities"),
        ([[1, -1], [0, 2]], None, "must hold counts"),
    ],
)
def test_bad_input_is_explained(data, reference, message):
    with pytest.raises(rt.DataError, match=message):
        rt.confusionMatrix(data, reference)


def test_plot_shows_counts_and_labels_as_text():
    ax = rt.plot(rt.confusionMatrix(["$a^$", "b", "b"], ["$a^$", "$a^$", "b"]))
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.texts] == ["1", "0", "1", "1"]
    assert "positive class" in ax.get_title()
