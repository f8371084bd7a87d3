"""Past a limit the refusal is cheap, and below it the work grows no faster than the job."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.base import limits
from rtree.columns import levels
from rtree.growing.cart import batches
from rtree.trees import shapley
from tests.contract.learners import customers

pytestmark = pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")


def coded(n_rows, n_levels):
    names = [f"v{code}" for code in range(n_levels)]
    return pd.Categorical.from_codes(np.arange(n_rows) % n_levels, names)


@pytest.mark.parametrize("learner", [rt.rpart, rt.ctree, rt.tree, rt.oblique_tree, rt.bagging])
def test_too_many_levels_for_so_many_classes_are_refused(learner):
    rows = pd.DataFrame({"g": coded(67_200, 67_200), "y": coded(67_200, 1_000)})
    with pytest.raises(rt.LimitError, match=r"67,200 levels.*1,000 classes"):
        learner("y ~ g", rows)


def test_a_trees_level_tables_never_take_much_more_than_their_limit(monkeypatch):
    sizes, with_room = [], batches.with_room

    def noted(array, *lengths):
        larger = with_room(array, *lengths)
        sizes.append(len(larger) if array.dtype == np.int32 else 0)
        return larger

    monkeypatch.setattr(batches, "with_room", noted)
    monkeypatch.setattr(batches, "MAX_LEVEL_ENTRIES", 20_000)
    rows = pd.DataFrame({"g": coded(1_000, 1_000), "y": np.arange(1_000.0)})
    with pytest.raises(rt.LimitError, match="too many splits"):
        rt.rpart("y ~ g", rows, cp=0, minsplit=2, xval=0)
    assert max(sizes) == 22_000


@pytest.mark.parametrize("learner", [rt.ctree, rt.tree])
@pytest.mark.parametrize("limit", ["MAX_LEVEL_CLASS_PAIRS", "MAX_LEVEL_ENTRIES"])
def test_a_factor_of_too_many_levels_is_named(learner, limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 8)
    rows = pd.DataFrame({"g": coded(900, 9), "y": coded(900, 3)})
    with pytest.raises(rt.LimitError, match="g has 9 levels"):
        learner("y ~ g", rows)


def test_too_many_rows_for_rpart_are_refused_before_they_are_read():
    column = np.broadcast_to(np.int8(0), 2**30 + 1)
    with pytest.raises(rt.LimitError, match="1,073,741,824 rows"):
        rt.rpart("y ~ x", pd.DataFrame({"x": column, "y": column}, copy=False))


def test_too_many_samples_for_cforest_are_refused():
    rows = pd.DataFrame({"x": np.arange(1_001), "y": np.arange(1_001) / 2})
    with pytest.raises(rt.LimitError, match="rows × trees"):
        rt.cforest("y ~ x", rows, ntree=10**6)


def test_a_default_grid_is_held_to_the_limit_on_settings():
    with pytest.raises(rt.ArgumentError, match="tuneLength must be at most 100"):
        rt.train("y ~ age", customers(missing=0), "gbm", tuneLength=101)


def test_a_tree_too_deep_on_too_many_variables_is_not_explained(monkeypatch):
    rows = pd.DataFrame(np.eye(20)).assign(y=["no", "yes"] * 10)
    monkeypatch.setattr(shapley, "MOST_WALK_CELLS", 40)
    with pytest.raises(rt.LimitError, match="10 splits deep"):
        rt.explain(rt.id3("y ~ .", rows), rows)


def test_any_number_of_folds_in_time_gives_the_periods_or_is_refused():
    rows = customers(missing=0).assign(month=np.arange(240) // 30)
    result = rt.cross_validate("y ~ age", rows, rt.id3, time="month", folds=10**9)
    assert result.folds.max() == 4
    rows = pd.DataFrame({"x": 0.0, "y": ["no", "yes"] * 20_000, "at": np.arange(40_000)})
    with pytest.raises(rt.LimitError, match="2 GB"):
        rt.cross_validate("y ~ x", rows, rt.id3, time="at", folds=10**9)


def test_the_levels_are_gone_over_once_however_many_labels_are_unseen(tmp_path):
    rows = pd.DataFrame({"g": coded(1_000, 500), "y": coded(1_000, 2), "x": np.arange(1_000)})
    fit = rt.rpart("y ~ g", rows, xval=0)
    before = levels._unambiguous.cache_info().hits
    fit.predict(rows.assign(g=rows["g"].astype(str) + "z"))
    rt.save(fit, tmp_path / "model")
    assert levels._unambiguous.cache_info().hits - before < 30


def test_tuning_a_tree_on_rows_without_any_predictor_is_refused():
    rows = customers().assign(age=np.nan)
    with pytest.raises(rt.DataError, match="lacks every predictor"):
        rt.train("amount ~ age", rows, "rpart", na_action="na_pass")
