"""A saved model holds nothing about single rows, and no level that it does not use."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rtree as rt
from rtree.files.model_file.documents import to_document
from rtree.sklearn import C45Classifier, RandomForestRegressor, RpartClassifier
from tests.contract.learners import LEARNERS, TREE_LEARNERS, each, each_task, scores
from tests.sql.databases import assert_agrees

N = 311


@cache
def staff():
    random = np.random.default_rng(0)
    age = random.uniform(20, 60, N)
    rows = pd.DataFrame({"age": age, "team": random.choice(list("abcd"), N), "w": random.random(N)})
    rows["email"] = [f"person{number}@example.org" for number in range(N)]
    rows["amount"] = 1000 * age + random.normal(0, 500, N)
    rows["y"] = np.where((age > 40) ^ (random.random(N) < 0.05), "yes", "no")
    return rows.set_axis([f"label {number}" for number in range(N)])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.rtree"


def saved_and_loaded(fit, path, **options):
    rt.save(fit, path, **options)
    return rt.load(path)


def shapes(node):
    """Yield the shape of every array in a model file's document."""
    if isinstance(node, dict) and "shape" in node:
        yield tuple(node["shape"])
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from shapes(child)


def holds_rows(fit):
    """Say whether some array has an entry, or a bit, for each row."""
    return any(
        {N, 2 * N, (N + 7) // 8} & set(own[-2:])
        for own in shapes(to_document(fit)[0])
        if len(own) > 1 or own[0] > 100
    )


@each_task(LEARNERS)
def test_no_array_has_an_entry_for_each_row(learner, response, path):
    fit = learner(f"{response} ~ age + team", staff(), weights=np.arange(N) % 3 + 1)
    assert not holds_rows(saved_and_loaded(fit, path))
    assert b"label " not in path.read_bytes()


FOREST_OPTIONS = [
    {"localImp": True, "proximity": True, "keep_inbag": True},
    {"strata": "team", "sampsize": [9, 9, 9, 9]},
    {"sampsize": [20, 20]},
    {"xtest": staff(), "ytest": "y", "keep_forest": True},
]


@pytest.mark.parametrize("options", FOREST_OPTIONS)
def test_a_forest_keeps_its_errors_and_gives_its_rows_only_when_asked(options, path):
    fit = rt.randomForest("y ~ age + w", staff(), ntree=9, seed=1, **options)
    loaded = saved_and_loaded(fit, path)
    assert not holds_rows(loaded)
    assert str(loaded.summary()) == str(fit.summary())
    assert_frame_equal(loaded.confusion, fit.confusion)
    assert_frame_equal(loaded.err_rate, fit.err_rate)
    assert loaded.y is loaded.votes is loaded.proximity is loaded.localImportance is None
    for needs_rows in (rt.predict, rt.margin):
        with pytest.raises(rt.ArgumentError, match="rows=True"):
            needs_rows(loaded)
    whole = saved_and_loaded(fit, path, rows=True)
    assert holds_rows(whole)
    np.testing.assert_array_equal(whole.votes, fit.votes)


def test_an_unsupervised_forest_and_fold_labels_leave_no_rows(path):
    forest = rt.randomForest(staff()[["age", "w"]], ntree=5, seed=1)
    folds = np.arange(N) % 3
    trees = [
        rt.rpart("y ~ age", staff(), xval=folds),
        rt.rpart("y ~ age", staff(), control={"xval": folds}),
    ]
    for fit in (forest, *trees):
        assert not holds_rows(saved_and_loaded(fit, path))
        assert "0,1,2,0" not in path.read_bytes().decode("latin1")


@pytest.mark.parametrize(
    "term", ["email", "factor(email)", "as.numeric(factor(email))", "ordered(email)"]
)
@pytest.mark.filterwarnings("ignore:.*may only identify")
def test_a_column_that_is_never_split_on_leaves_no_labels(term, path):
    fit = rt.c45(f"y ~ {term} + age", staff())
    assert fit.variables == ("age",)
    loaded = saved_and_loaded(fit, path)
    assert b"example.org" not in path.read_bytes()
    assert repr(loaded) == repr(fit)
    assert_frame_equal(scores(loaded, staff()), scores(fit, staff()))


@each(
    [
        learner
        for learner in TREE_LEARNERS
        if learner.name not in ("id3", "c45", "forest_on_rs_stream")
    ]
)
@pytest.mark.filterwarnings("ignore:The data have levels that the fit never saw")
def test_a_category_without_rows_is_not_saved(learner, path):
    rows = staff().assign(y=np.where(staff()["team"] < "c", "yes", "no"))
    rows["team"] = pd.Categorical(rows["team"], [*"abcdefg", "Secret"])
    fit = learner("y ~ team", rows)
    loaded = saved_and_loaded(fit, path)
    assert b"Secret" not in path.read_bytes()
    new = pd.DataFrame({"team": ["a", "d", "Secret", None]})
    assert_frame_equal(scores(loaded, new), scores(fit, new))


@cache
def towns():
    """The towns differ only among the old, and only some towns have old people."""
    rows = staff().copy()
    numbers = np.arange(N) % 5
    old = np.array(["Polish", "Bath", "Cork", "Derry", "Ely"])[numbers]
    young = np.array(["polish", "Zug", "Ayr", "Bath", "Cork"])[numbers]
    rows["town"] = np.where(rows["age"] > 40, old, np.where(np.arange(N) % 7 == 0, young, old))
    rows["amount"] = (rows["age"] > 40) * (100 + 10.0 * (numbers < 2)) + rows["w"]
    return rows


def test_levels_that_no_split_names_go_and_their_rows_score_as_before(path):
    fit = rt.rpart("amount ~ age + town", towns(), cp=0.001, maxsurrogate=0, seed=1)
    loaded = saved_and_loaded(fit, path)
    content = path.read_bytes()
    assert (b"Derry" in content, b"Zug" in content, b"Ayr" in content) == (True, False, False)
    new = towns().assign(age=50.0)  # so that "polish" reaches the split that knows only "Polish"
    assert_frame_equal(scores(loaded, new), scores(fit, new))
    assert str(loaded.summary()) == str(fit.summary())
    assert rt.rpart_rules(loaded).equals(rt.rpart_rules(fit))


@pytest.mark.parametrize("dtype", [str, "category"])
def test_a_loaded_tree_is_cross_validated_on_every_level(dtype, path):
    rows = towns().astype({"town": dtype})
    fit = rt.rpart("amount ~ town + age + team", rows, cp=0.001, maxsurrogate=0, seed=1)
    loaded = saved_and_loaded(fit, path)
    expected = rt.xpred_rpart(fit, cp=[0.0], seed=2)
    assert_frame_equal(rt.xpred_rpart(loaded, cp=[0.0], seed=2, data=rows), expected)
    with pytest.raises(rt.DataError, match="more levels in data"):
        rt.xpred_rpart(loaded, data=rows.assign(team=rows["email"]))


def test_loaded_forests_that_withhold_different_levels_join_and_grow(path):
    options = {"ntree": 1, "maxnodes": 2, "mtry": 1}
    forests = [
        rt.randomForest("amount ~ town + team", towns(), seed=seed, **options) for seed in range(6)
    ]
    loaded = [saved_and_loaded(forest, path) for forest in forests]
    assert len({forest.schema.predictors for forest in loaded}) > 1
    assert rt.combine(*loaded).predict(towns()).equals(rt.combine(*forests).predict(towns()))
    grown = rt.grow(rt.grow(loaded[0], 3, data=towns()), 2, data=towns())
    assert grown.predict(towns()).equals(rt.grow(forests[0], 5).predict(towns()))
    with pytest.raises(rt.ArgumentError, match="not the rows"):
        rt.grow(loaded[0], 1, data=towns().head(300))


@pytest.mark.parametrize("options", [{"weights": "w"}, {"strata": "team", "sampsize": [5] * 4}])
def test_a_forest_with_weights_or_strata_grows_only_if_they_were_saved(options, path):
    fit = rt.randomForest("y ~ age", staff(), ntree=9, seed=1, **options)
    with pytest.raises(rt.ArgumentError, match="rows=True"):
        rt.grow(saved_and_loaded(fit, path), 5, data=staff())
    grown = rt.grow(saved_and_loaded(fit, path, rows=True), 5, data=staff())
    assert grown.err_rate.equals(rt.grow(fit, 5).err_rate)


@pytest.mark.filterwarnings("ignore:.*may only identify")
def test_a_pickled_estimator_holds_no_rows():
    rows = staff()
    for estimator, columns, y in (
        (RpartClassifier(), ["age", "team"], "y"),
        (RandomForestRegressor(ntree=5, nodesize=60, random_state=1), ["age", "team"], "amount"),
        (C45Classifier(), ["age", "email"], "y"),
    ):
        content = pickle.dumps(estimator.fit(rows[columns], rows[y], rows["w"] + 1))
        assert b"label " not in content
        assert b"example.org" not in content
        values = np.concatenate([rows["age"], rows["amount"], rows["w"] + 1])
        assert sum(value.tobytes() in content for value in values) < 10  # C4.5 cuts at values
        assert estimator.model_.training is not None
        np.testing.assert_array_equal(
            pickle.loads(content).predict(rows[columns]), estimator.predict(rows[columns])
        )


def test_a_pickled_fit_holds_no_column_that_it_did_not_read():
    assert b"example.org" not in pickle.dumps(rt.rpart("y ~ age", staff()))


@pytest.mark.parametrize("name", ["plan", "region"])
def test_a_loaded_models_partial_plot_takes_withheld_labels_from_the_data(name, tmp_path):
    plans = pd.Categorical(["a"] * 30 + ["b"] * 30, categories=["a", "old", "b"])
    data = pd.DataFrame({"plan": plans, "region": ["west", "east", "north"] * 20})
    fit = rt.rpart("y ~ .", data=data.assign(y=plans == "b"), maxsurrogate=0)
    rt.save(fit, tmp_path / "model")
    loaded = rt.load(tmp_path / "model")
    curves = [rt.partialPlot(model, data, name, plot=False) for model in (fit, loaded)]
    pd.testing.assert_frame_equal(*curves)
    few = rt.partialPlot(loaded, data.astype(str).head(2), name, plot=False)
    assert few["x"].tolist() == {"plan": ["a", "b"], "region": ["east", "west"]}[name]


@pytest.mark.parametrize("calibrates", [False, True])
def test_a_tuned_fit_keeps_only_the_levels_whose_dummies_it_uses(calibrates, path):
    names = np.resize(["", "Ann", "Bob", "Cyd", "Dov", "Eve", None], N)
    rows = staff().assign(agent=names, y=np.where((names == "Cyd") | (names == None), "yes", "no"))  # noqa: E711
    settings = {"trControl": rt.trainControl("none"), "tuneGrid": {"cp": [0.01]}}
    fit = rt.train(
        "y ~ agent + age", rows, "rpart", na_action="na_pass", maxsurrogate=0, **settings
    )
    fit = rt.calibrate(fit) if calibrates else fit
    loaded = saved_and_loaded(saved_and_loaded(fit, path), path)
    found = [name for name in names[1:6] if name.encode() in path.read_bytes()]
    assert found == ["Cyd"]
    assert_frame_equal(scores(loaded, rows), scores(fit, rows))
    assert_agrees(loaded, rows[["agent", "age"]])

    new = rows[["agent", "age"]].head(3).assign(agent=["Zed", "Ann", None])
    with pytest.warns(rt.RtreeWarning, match="'Zed'.* a level that the model does not use"):
        before = scores(fit, new)
    assert_frame_equal(scores(loaded, new), before)
    assert before.iloc[0].equals(before.iloc[1])
