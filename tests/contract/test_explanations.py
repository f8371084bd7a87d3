"""What `explain` promises for every learner."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import rtree as rt
from tests.contract import test_column_types as types
from tests.contract.learners import LEARNERS, customers, each, each_task
from tests.contract.test_fits import fitted

pytestmark = pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")

NEW = customers(40, seed=1, missing=0.1)
NEW.loc[["row 2", "row 3"], "plan"] = "unheard of"


@each_task(LEARNERS)
def test_values_add_up_to_the_prediction(learner, response):
    fit = fitted(learner, response)
    explanation = rt.explain(fit, NEW)
    if not fit.classes:
        expected = fit.predict_numbers(NEW)
    elif fit.has_link:
        chances = fit.predict_probabilities(NEW)
        expected = np.log(chances["yes"] / chances["no"])
    else:
        expected = fit.predict_probabilities(NEW)["yes"]
    np.testing.assert_allclose(explanation.prediction, expected, atol=1e-10)
    assert explanation.event == ("yes" if fit.classes else None)
    assert explanation.values.index.equals(NEW.index)
    assert list(explanation.values) == ["age", "calls", "plan", "size", "paper"]


@each_task(LEARNERS)
def test_a_row_is_explained_alike_alone_and_after_saving(learner, response, tmp_path):
    fit = fitted(learner, response)
    whole = rt.explain(fit, NEW)
    rt.save(fit, tmp_path / "model")
    loaded = rt.load(tmp_path / "model")
    for own, rows in [(loaded, NEW), *((fit, NEW.iloc[[at]]) for at in range(6))]:
        part = rt.explain(own, rows)
        assert part.baseline == whole.baseline
        assert_frame_equal(part.values, whole.values.loc[rows.index], check_exact=True)
        assert_frame_equal(part.reasons(), whole.reasons().loc[rows.index])


@each(LEARNERS)
def test_the_other_class_has_the_opposite_values(learner):
    fit = fitted(learner, "y")
    assert_frame_equal(rt.explain(fit, NEW, "no").values, -rt.explain(fit, NEW).values, atol=1e-12)


@each(LEARNERS)
def test_no_rows_have_no_values(learner):
    explanation = rt.explain(fitted(learner, "y"), NEW[:0])
    assert (explanation.values.shape, explanation.reasons(2).shape) == ((0, 5), (0, 2))


@pytest.mark.slow
@types.every_column
def test_every_type_of_column_has_its_own_words(column, tmp_path):
    for learner in LEARNERS:
        assert_own_words(types.fitted(learner, column)[0], types.rows_of(column), tmp_path)


def assert_own_words(fit, rows, folder):
    rt.save(fit, folder / "model")
    reasons = rt.explain(fit, rows).reasons(1)
    assert_frame_equal(rt.explain(rt.load(folder / "model"), rows).reasons(1), reasons)
    said = reasons["reason_1"][(types.RANKS >= 2) & ~types.IS_MISSING]
    assert said.str.match("x( is [^m]|$)").all()
    assert said.nunique() == rows["x"][said.index].nunique()
