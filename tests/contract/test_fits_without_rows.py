"""Streamed fits and a report's model never hold their rows. They keep the rest of the contract."""

from functools import partial

import pyarrow as pa
import pytest

import rtree as rt
from tests.contract import test_column_types as types
from tests.contract import test_explanations as explanations
from tests.contract import test_fits as fits
from tests.contract import test_odd_frames as odd
from tests.contract import test_one_contract as calls
from tests.contract.learners import Learner, each, each_task, gbm, scores
from tests.sql.databases import ENGINES, assert_agrees

pytestmark = pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")


def streamed(learner, formula, data):
    table = pa.Table.from_pandas(data.rename(columns=str), preserve_index=False)
    fit = learner(formula, data=table.to_reader(50), memory=8)
    assert fit.training is None
    return fit


def reported(formula, data):
    return rt.report(formula, data, ntree=10, seed=1).model


STREAMED = [
    Learner("streamed_rpart", partial(streamed, partial(rt.rpart, seed=1, xval=2))),
    Learner("streamed_gbm", partial(streamed, partial(gbm, n_trees=12))),
]
WITHOUT_ROWS = [*STREAMED, Learner("report", reported, regresses=False)]
COLUMNS_OF = {
    # Arrow cannot read back its own stream of pandas' intervals.
    "streamed_rpart": [column for column in types.COLUMNS if column != "intervals"],
    # For speed, the others get only the types that they treat in a way of their own.
    "streamed_gbm": ["4-byte floats", "categories", "ordered categories", "zoned times"],
    "report": ["numbers as text", "codes as text", "intervals", "zoned times", "durations"],
}


@each_task(WITHOUT_ROWS)
def test_the_promises_of_every_fit(learner, response, tmp_path):
    fits.test_a_saved_fit_predicts_prints_and_plots(learner, response, tmp_path)
    fits.test_a_fit_survives_pickle_and_deepcopy(learner, response)
    fits.test_sql_agrees_with_predict(learner, response)
    fits.test_trees_score_rows_with_missing_values_and_glm_leaves_them_missing(learner, response)
    fits.test_columns_are_matched_by_name_and_levels_by_label(learner, response)
    fits.test_a_row_alone_is_scored_as_in_its_batch(learner, response)
    fits.test_no_rows_get_no_predictions(learner, response)
    calls.test_one_call_gives_classes_probabilities_or_numbers(learner, response)
    calls.test_partial_dependence_is_the_mean_prediction(learner, response)
    explanations.test_values_add_up_to_the_prediction(learner, response)
    explanations.test_a_row_is_explained_alike_alone_and_after_saving(learner, response, tmp_path)
    if learner in STREAMED:  # A report's predictors include terms, such as "age is missing".
        calls.test_a_fit_needs_only_its_variables_and_ranks_them(learner, response)


@each(WITHOUT_ROWS)
def test_the_promises_of_every_classifier(learner):
    if learner in STREAMED:  # A report's classes follow its cutoff.
        fits.test_classes_and_probabilities_are_labelled_and_agree(learner)
    explanations.test_the_other_class_has_the_opposite_values(learner)
    explanations.test_no_rows_have_no_values(learner)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "column"),
    [(learner, column) for learner in WITHOUT_ROWS for column in COLUMNS_OF[learner.name]],
    ids=lambda own: getattr(own, "name", own),
)
def test_columns_of_each_type_by_every_way_out(learner, column, tmp_path):
    types.test_the_column_drives_predictions_alone_and_after_saving(learner, column, tmp_path)
    fit, rows = types.fitted(learner, column)[0], types.rows_of(column)
    assert_agrees(fit, rows, [own for own in ENGINES if (column, own) not in types.REFUSED])
    types.assert_drift_is_seen(fit, rows)
    explanations.assert_own_words(fit, rows, tmp_path)
    if fit.policy is None:
        types.test_a_file_is_scored_as_predict_does(learner, column, tmp_path)


@pytest.mark.slow
@each_task(WITHOUT_ROWS)
def test_odd_frames(learner, response, tmp_path):
    fitted = odd.odd_fits(learner, response, 8)
    for seed, rows, fit in fitted:
        rt.save(fit, tmp_path / "model")
        assert scores(rt.load(tmp_path / "model"), rows).equals(scores(fit, rows)), seed
        assert scores(fit, rows).notna().all(axis=None), seed
    assert fitted
