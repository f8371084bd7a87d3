"""Odd frames get a right result or a clear error. CI also runs this with bounds checks on."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.contract.learners import (
    FORESTS,
    GRADIENT_BOOSTERS,
    LEARNERS,
    LINEAR_MODELS,
    SINGLE_TREES,
    TREE_LEARNERS,
    customers,
    each,
    each_task,
    has_summary,
    scores,
)

pytestmark = [
    pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

LARGEST = np.finfo(float).max
NEIGHBOURS = {
    "adjacent": (1.0, np.nextafter(1.0, 2)),
    "adjacent and odd": (np.nextafter(1.0, 2), np.nextafter(np.nextafter(1.0, 2), 2)),
    "huge": (1e308, 1.7e308),
    "opposite": (-LARGEST, LARGEST),
    "subnormal": (0.0, 5e-324),
}
ODD_COLUMNS = [
    lambda random, n: random.normal(size=n),
    lambda random, n: random.integers(3, size=n),
    lambda random, n: np.full(n, np.nan),
    lambda random, n: np.full(n, 7.0),
    lambda random, n: np.full(n, "same"),
    lambda random, n: pd.Categorical([None] * n, ["unused"]),
    lambda random, n: random.choice([-LARGEST, -1e308, 0, 1e308, LARGEST], n),
    lambda random, n: 1 + random.integers(4, size=n) * np.finfo(float).eps,
    lambda random, n: random.integers(-2, 3, size=n) * 5e-324,
    lambda random, n: random.random(n) < 0.5,
    lambda random, n: pd.Categorical.from_codes(random.integers(-1, 3, size=n), list("abcde")),
    lambda random, n: pd.Categorical.from_codes(random.integers(4, size=n), list("abcd"), True),
    lambda random, n: random.integers(70, size=n).astype(str).astype(object) + "th",
]


def odd_frame(seed, response):
    """A few rows of odd columns with numbers for names, under an index with duplicates."""
    random = np.random.default_rng(seed)
    n_rows = random.choice([2, 3, 5, 21, 64, 65, 130])
    makers = random.choice(ODD_COLUMNS, random.integers(1, 5))
    frame = pd.DataFrame(dict(enumerate(make(random, n_rows) for make in makers)))
    frame = frame.astype({name: "boolean" for name in frame if frame[name].dtype == bool})
    frame = frame.mask(random.random(frame.shape) < random.choice([0, 0, 0.1, 0.7]))
    if response == "y":
        frame["y"] = random.choice(list("pqrst")[: random.choice([2, 2, 3, 5])], n_rows)
    else:
        frame["amount"] = random.normal(size=n_rows).round(random.choice([0, 8]))
    weights = 10 ** random.uniform(-3, 3, n_rows) if random.random() < 0.3 else None
    return frame.set_axis(random.integers(3, size=n_rows)), weights


def odd_fits(learner, response, n_seeds):
    """Return the seed, rows and fit of each odd frame that is not refused, without weights."""
    fits = []
    for seed in range(n_seeds):
        rows, _ = odd_frame(seed, response)
        with suppress(rt.RtreeError):
            fits.append((seed, rows, learner(f"{response} ~ .", rows)))
    return fits


@pytest.mark.slow
@each_task(LEARNERS)
def test_random_odd_frames(learner, response, tmp_path):
    n_fitted = 0
    for seed in range(40):
        rows, weights = odd_frame(seed, response)
        try:
            fit = learner(f"{response} ~ .", rows, weights=weights)
        except rt.RtreeError:
            continue
        n_fitted += 1
        result = scores(fit, rows)
        assert result.index.equals(rows.index), seed
        assert has_summary(fit), seed
        rt.save(fit, tmp_path / "fit.rtree")
        assert scores(rt.load(tmp_path / "fit.rtree"), rows[::-1]).equals(result[::-1]), seed
        if learner in LINEAR_MODELS:
            continue
        if response == "y":
            assert (result >= 0).all(axis=None), seed
            assert np.allclose(result.sum(axis=1), 1), seed
        elif learner not in GRADIENT_BOOSTERS:  # whose steps can add up to more
            low, high = rows["amount"].min() - 1e-9, rows["amount"].max() + 1e-9
            assert result["amount"].between(low, high).all(), seed
    assert n_fitted >= (3 if learner in LINEAR_MODELS else 20)


@each_task(LEARNERS)
def test_no_rows_are_refused(learner, response):
    with pytest.raises(rt.DataError, match=r"[Nn]o rows"):
        learner(f"{response} ~ age", customers().head(0))


@each_task(LEARNERS)
def test_one_row_is_its_own_prediction_or_too_few_classes(learner, response):
    row = customers(missing=0).head(1)
    if response == "y":
        with pytest.raises(rt.DataError, match="one class"):
            learner("y ~ age", row)
    elif learner.name == "train":
        with pytest.raises(rt.ArgumentError, match="no rows to train on"):
            learner("amount ~ age", row)
    elif learner in GRADIENT_BOOSTERS:
        with pytest.raises(rt.DataError, match="too few rows"):
            learner("amount ~ age", row)
    else:
        fit = learner("amount ~ age", row)
        assert fit.predict(row).tolist() == pytest.approx(row["amount"].tolist())
        assert has_summary(fit)


@each_task([own for own in TREE_LEARNERS if own.name != "tree"])  # which drops incomplete rows
def test_missing_and_constant_columns_are_never_split_on(learner, response):
    rows = customers().assign(blank=np.nan, nothing=None, same=1.0, word="a")
    fit = learner(f"{response} ~ blank + nothing + same + word + age + plan", rows)
    assert scores(fit, rows[["age", "plan"]]).equals(scores(fit, rows))


@each_task(LEARNERS)
def test_index_labels_and_column_names_do_not_matter(learner, response):
    rows = customers()[["age", "plan", response]]
    odd = rows.set_axis([0, 1.5, response], axis=1).set_axis(["twin"] * len(rows))
    expected = scores(learner(f"{response} ~ .", rows), rows).set_axis(odd.index)
    assert scores(learner(f"{response} ~ .", odd), odd).equals(expected)


@each(LEARNERS)
@pytest.mark.parametrize("names", [["a", "a", "y"], [1, "1", "y"]])
def test_duplicate_column_names_are_refused(learner, names):
    rows = customers()[["age", "calls", "y"]].set_axis(names, axis=1)
    with pytest.raises(rt.RtreeError, match=f"named.*{names[1]}"):
        learner("y ~ .", rows)


@each_task(TREE_LEARNERS)
@pytest.mark.parametrize("pair", NEIGHBOURS)
def test_any_two_doubles_are_told_apart(learner, response, pair):
    rows = pd.DataFrame({"x": NEIGHBOURS[pair], "y": ["no", "yes"], "amount": [2.0, 6.0]})
    rows = rows.loc[[0, 1] * 30]
    fit = learner(f"{response} ~ x", rows)
    predicted = fit.predict(rows, type="class") if response == "y" else fit.predict(rows).round(9)
    if (learner.name, pair, response) == ("forest_on_rs_stream", "adjacent and odd", "amount"):
        # R parity: a regression divides its rows by this rounded-up midpoint, which sets its draws.
        assert predicted.nunique() == 1
        return
    assert predicted.tolist() == rows[response].tolist()
    if learner in SINGLE_TREES:
        for rule in fit.rules()["rule"]:
            assert len(rows.query(rule, engine="python")) == 30


@each(LEARNERS, "regresses")
@pytest.mark.parametrize("size", [1e308, 1e160, 1e50, 1e-50, 1e-200])
def test_a_response_of_any_size_is_fitted_or_refused(learner, size):
    rows = pd.DataFrame({"x": [0.0, 1.0] * 30, "amount": [size / 2, size] * 30})
    try:
        fit = learner("amount ~ x", rows)
    except rt.DataError:
        assert size not in (1e50, 1e-50)
    else:
        np.testing.assert_allclose(fit.predict(rows), rows["amount"], rtol=1e-9)


@each_task(TREE_LEARNERS)
@pytest.mark.parametrize("size", [1e308, 1e160, 1e-200])
def test_weights_of_any_size_are_used_or_refused(learner, response, size):
    rows = pd.DataFrame({"x": [0.0, 1.0] * 30, "y": ["no", "yes"] * 30, "amount": [2.0, 6.0] * 30})
    try:
        fit = learner(f"{response} ~ x", rows, weights=np.full(60, size))
    except rt.RtreeError as error:
        message = str(error)
    else:
        predicted = fit.predict_classes(rows) if response == "y" else fit.predict(rows).round(9)
        assert predicted.tolist() == rows[response].tolist()
        return
    assert "weights" in message


def alternating(n_rows):
    """Each split can only peel one row off the end."""
    return pd.DataFrame({"x": np.arange(n_rows), "y": ["no", "yes"] * (n_rows // 2)})


def test_a_tree_thousands_of_levels_deep(tmp_path):
    rows = alternating(2400)
    fit = rt.id3("y ~ x", rows)
    assert fit.tree.depths().max() > 2000
    rt.save(fit, tmp_path / "deep.rtree")
    loaded = rt.load(tmp_path / "deep.rtree")
    assert (loaded.predict(rows) == rows["y"]).all()
    assert loaded.predict(rows, type="node").nunique() == len(loaded.rules()) == 2400
    assert repr(loaded).count("*") > 2400
    assert loaded.prune(alpha=1).n_leaves == 1
    assert loaded.prune(validation=rows).n_leaves == 2400
    assert loaded.plot().texts


@each(FORESTS)
def test_a_forest_thousands_of_levels_deep(learner, tmp_path):
    rows = alternating(2400)
    fit = learner("y ~ x", rows, ntree=2, replace=False, sampsize=2400)
    assert fit.tree(1).tree.depths().max() > 1000
    rt.save(fit, tmp_path / "deep.rtree")
    assert (rt.load(tmp_path / "deep.rtree").predict(rows) == rows["y"]).all()
    assert len(rt.getTree(fit, 1)) == 2 * 2400 - 1
