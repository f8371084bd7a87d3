"""Lines of ordinary R scripts that need more than the learner itself."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.base.unknown_names import ALTERNATIVES
from tests.contract.learners import SINGLE_TREES, customers, each

IRIS = rt.data("iris")
WITH_TEXT = IRIS.assign(Species=IRIS["Species"].astype(str).replace("setosa", "wild"))


def on_rs_stream(formula, data, **options):
    rt.set_seed(1)
    return rt.randomForest(formula, data, ntree=20, **options)


def test_text_is_split_on_its_codes_as_in_r_and_matched_by_label(tmp_path):
    # R, with d$Species as that text: set.seed(1); randomForest(Sepal.Length ~ ., d, ntree = 20)
    fit = on_rs_stream("Sepal.Length ~ .", WITH_TEXT)
    assert (fit.mse.iloc[-1], rt.runif(1)[0]) == (0.14525567343024604, 0.64920839620754123)
    as_factor = on_rs_stream("Sepal.Length ~ .", WITH_TEXT.astype({"Species": "category"}))
    assert as_factor.mse.iloc[-1] != fit.mse.iloc[-1]
    rt.save(fit, tmp_path / "forest.rtree")
    assert (
        rt.load(tmp_path / "forest.rtree")
        .predict(WITH_TEXT.head(3))
        .equals(fit.predict(WITH_TEXT).head(3))
    )
    with_seed = rt.randomForest("Sepal.Length ~ .", WITH_TEXT, ntree=20, seed=1)
    assert not with_seed.schema.is_ordered.any()
    mean = (fit.predict(WITH_TEXT) + with_seed.predict(WITH_TEXT)) / 2
    np.testing.assert_allclose(rt.combine(fit, with_seed).predict(WITH_TEXT), mean)


def test_a_forest_says_when_it_could_not_follow_r():
    rows = WITH_TEXT.copy()
    assert "Note" not in repr(on_rs_stream("Sepal.Length ~ .", rows))
    rows.iloc[0, 1] = np.nan
    fit = on_rs_stream("Sepal.Length ~ .", rows)
    assert repr(fit).splitlines()[-1] == (
        "Note: not R's forest, since R takes no missing predictors. "
        f"It was grown with seed={fit.seed}."
    )
    assert not fit.schema.is_ordered.any()
    assert rt.update(fit, seed=fit.seed).mse.equals(fit.mse)
    assert "Note" not in repr(rt.update(fit, seed=1))


def test_a_forest_on_rs_stream_names_its_factors_of_many_levels():
    rows = IRIS.assign(site=pd.Categorical(np.arange(150) % 15))
    assert "many levels ('site'); seed= is fairer" in repr(on_rs_stream("Species ~ .", rows))
    assert "Note" not in repr(on_rs_stream("Species ~ .", rows, seed=1))


def test_a_tree_says_when_its_loss_makes_xerror_differ_from_rs(capsys):
    def printouts(**options):
        fit = rt.rpart("y ~ age + plan", customers(), seed=1, **options)
        rt.printcp(fit)
        texts = fit, fit.summary(), capsys.readouterr().out
        return ["xerror differs" in str(text) for text in texts]

    assert all(printouts(parms={"loss": {("yes", "no"): 3}}))
    assert not any(printouts(parms={"loss": [[0, 3], [3, 0]]}))
    assert not any(printouts(parms={"loss": {("yes", "no"): 3}}, xval=0))


def test_a_step_factor_below_one_stays_among_the_predictors_with_a_seed():
    x, y = IRIS.iloc[:, :4], IRIS["Species"]
    table = rt.tuneRF(x, y, stepFactor=0.3, improve=0, trace=False, seed=1)
    assert table["mtry"].tolist() == [1, 2, 4]


@each(SINGLE_TREES)
def test_best_gives_the_optimal_tree_of_that_size_or_the_next(learner):
    fit = learner("y ~ age + calls + plan", customers())
    path = rt.cost_complexity_path(fit)
    for best in range(1, path["n_leaves"].max() + 1, 3):
        expected = path[path["n_leaves"] >= best].iloc[-1]
        assert repr(rt.prune(fit, best=best)) == repr(rt.prune(fit, alpha=expected["alpha"]))
    assert rt.prune(fit, best=10**6) is fit
    with pytest.raises(rt.ArgumentError, match="one of"):
        rt.prune(fit, best=2, alpha=0.1)


@pytest.mark.parametrize("learner", [rt.boosting, rt.id3, rt.c45])
def test_an_amount_is_not_taken_for_classes(learner):
    with pytest.raises(rt.DataError, match=r"35 different numbers.*factor\(Sepal.Length\)"):
        learner("Sepal.Length ~ .", IRIS)
    assert len(learner("I(round(Petal.Width)) ~ Petal.Length", IRIS).classes) == 3


def test_a_survival_tree_is_not_told_to_use_factor():
    fit = rt.rpart("Surv(age, paper) ~ calls", customers(missing=0), xval=0)
    with pytest.raises(rt.ArgumentError, match="time to an event") as raised:
        fit.predict(type="prob")
    assert "factor(" not in str(raised.value)


@pytest.mark.parametrize("pair", [["age", "calls"], ["age", "plan"], ["paper", "size"]])
@pytest.mark.parametrize("learner", [rt.rpart, rt.randomForest, rt.glm])
def test_partial_dependence_on_two_predictors(learner, pair):
    rows = customers(80, missing=0)
    fit = learner("amount ~ age + calls + plan + size + paper", data=rows)
    table = rt.partialPlot(fit, rows, pair, n_pt=3, plot=False)
    grid = [dict(zip(pair, values, strict=True)) for values in table[["x", "x2"]].to_numpy()]
    np.testing.assert_allclose(table["y"], [fit.predict(rows.assign(**own)).mean() for own in grid])
    assert " and ".join(pair) in rt.partialPlot(fit, rows, pair, n_pt=3).get_title()
    with pytest.raises(rt.ArgumentError, match="two different"):
        rt.partialPlot(fit, rows, ["age", "age"])


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("randomforest", "Did you mean 'randomForest'"),
        ("J48", "Use c45"),
        ("saveRDS", "Use save"),
    ],
)
def test_a_missing_name_says_what_to_use(name, advice):
    with pytest.raises(AttributeError, match=advice):
        getattr(rt, name)


def test_no_name_is_both_offered_and_said_to_be_missing():
    assert not ALTERNATIVES.keys() & set(rt.__all__)


def test_unnamed_arguments_skip_the_places_of_named_ones():
    formula = "I(Sepal.Width > 3) ~ Petal.Width"
    named = rt.glm(formula, data=IRIS, family="binomial")
    assert repr(rt.glm(formula, IRIS, family="binomial")) == repr(named)
    with pytest.raises(TypeError, match="positional"):
        rt.randomForest("Species ~ .", IRIS, 10)


def test_margin_takes_the_training_classes_but_no_others():
    forest = rt.randomForest("Species ~ .", IRIS, ntree=20, seed=1)
    pd.testing.assert_series_equal(rt.margin(forest, IRIS["Species"]), rt.margin(forest))
    for other in (IRIS["Species"].head(50), IRIS["Species"].to_numpy()[::-1]):
        with pytest.raises(rt.ArgumentError, match="training rows"):
            rt.margin(forest, other)


def test_a_grids_leading_dot_may_be_an_underscore_and_its_plot_takes_a_title():
    fit = rt.train("Species ~ .", IRIS, "rpart", tuneGrid=rt.expand_grid(_cp=[0, 0.1]), seed=1)
    assert fit.results["cp"].tolist() == [0, 0.1]
    assert rt.plot(fit, main="Tuning").get_title() == "Tuning"


@pytest.mark.parametrize("cover", [True, False])
def test_rules_print_whole(cover):
    rules = rt.rpart_rules(rt.rpart("Sepal.Width ~ .", IRIS, cp=0.001), cover=cover)
    assert rules["rule"].str.len().max() > 50
    for line, (node, rule) in zip(repr(rules).splitlines()[2:], rules["rule"].items(), strict=True):
        assert line.startswith(str(node))
        assert line.endswith(rule)


def test_rs_options_that_change_nothing_here_are_taken():
    fit = rt.rpart("Species ~ .", rt.data("iris"), xval=0)
    assert rt.rpart_rules(fit, extra=4).equals(rt.rpart_rules(fit))
    with pytest.raises(rt.ArgumentError, match="4 or 104"):
        rt.rpart_rules(fit, extra=2)
    assert rt.auc([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.5], quiet=True) == 0.75
