"""The learners that only `train` fits are their training rows.

They keep the contract if they are saved with those rows, and refuse the ways out that cannot work.
"""

from functools import partial

import numpy as np
import pytest

import rtree as rt
from rtree.files.model_file import save
from rtree.models import registry
from tests.contract import test_column_types as types
from tests.contract import test_fits as fits
from tests.contract import test_odd_frames as odd
from tests.contract import test_one_contract as calls
from tests.contract import test_processes as processes
from tests.contract.learners import Learner, customers, each, each_task, scores

pytestmark = [
    pytest.mark.filterwarnings("ignore::rtree.RtreeWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]


def tuned(method, formula, data, weights=None):
    """Weights are refused, so the tests that give some are run without them."""
    settings = {"preProcess": ["scale", "medianImpute"], "na_action": "na_pass", "seed": 1}
    return rt.train(formula, data, method, trControl=rt.trainControl("none"), **settings)


OF_ROWS = [
    Learner(method, partial(tuned, method), own.regresses, own.classifies)
    for method, own in registry.TRAIN_METHODS.items()
    if own.name not in registry.LEARNERS
]


@pytest.fixture(autouse=True)
def saved_with_rows(monkeypatch):
    monkeypatch.setattr(rt, "save", partial(save, rows=True))


@each_task(OF_ROWS)
def test_the_promises_of_every_fit(learner, response):
    fits.test_a_fit_survives_pickle_and_deepcopy(learner, response)
    fits.test_trees_score_rows_with_missing_values_and_glm_leaves_them_missing(learner, response)
    fits.test_an_unseen_level_counts_as_missing(learner, response)
    fits.test_columns_are_matched_by_name_and_levels_by_label(learner, response)
    fits.test_a_row_alone_is_scored_as_in_its_batch(learner, response)
    fits.test_no_rows_get_no_predictions(learner, response)
    fits.test_a_fit_and_its_frame_are_independent(learner, response)
    fits.test_editing_a_result_changes_nothing(learner, response)
    calls.test_one_call_gives_classes_probabilities_or_numbers(learner, response)
    calls.test_a_fit_needs_only_its_variables_and_ranks_them(learner, response)
    calls.test_partial_dependence_is_the_mean_prediction(learner, response)
    calls.test_update_equals_a_fresh_fit(learner, response)


@each(OF_ROWS)
def test_the_promises_of_every_classifier(learner):
    fits.test_classes_and_probabilities_are_labelled_and_agree(learner)
    fits.test_predictions_are_the_users_own_labels(learner, (3, 7))
    calls.test_any_classifier_has_margins(learner)
    processes.test_fits_from_several_threads_equal_fits_in_turn(learner)


@each(OF_ROWS)
@types.every_column
def test_columns_of_each_type_by_every_way_out(learner, column, tmp_path):
    types.test_the_column_drives_predictions_alone_and_after_saving(learner, column, tmp_path)
    types.test_a_file_is_scored_as_predict_does(learner, column, tmp_path)
    types.assert_drift_is_seen(types.fitted(learner, column)[0], types.rows_of(column))


@each_task(OF_ROWS)
def test_odd_frames(learner, response, tmp_path):
    odd.test_no_rows_are_refused(learner, response)
    odd.test_index_labels_and_column_names_do_not_matter(learner, response)
    for size in (1e308, 1e50, 1e-200):
        odd.test_a_response_of_any_size_is_fitted_or_refused(learner, size)
    fitted = odd.odd_fits(learner, response, 40)
    for seed, rows, fit in fitted:
        result = scores(fit, rows)
        rt.save(fit, tmp_path / "model")
        assert scores(rt.load(tmp_path / "model"), rows[::-1]).equals(result[::-1]), seed
        assert np.isfinite(result).all(axis=None), seed
    assert len(fitted) >= 10


@each_task(OF_ROWS)
def test_the_other_ways_out_are_refused_with_their_reason(learner, response, tmp_path):
    fit = fits.fitted(learner, response)
    for call, reason in (
        (lambda: save(fit, tmp_path / "model"), "rows=True"),
        (lambda: rt.to_sql(fit), "need their training rows"),
        (lambda: rt.explain(fit, fits.NEW), "no exact Shapley values"),
        (lambda: rt.plot(fit), "no plot"),
        (lambda: rt.update(fit, weights=np.ones(len(customers()))), "no weights"),
    ):
        with pytest.raises(rt.RtreeError, match=reason):
            call()
    assert not list(tmp_path.iterdir())
    assert fit.memorises_training_rows
