"""A streamed tree is the tree that is grown in memory."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rtree as rt
from rtree.growing.cart.streamed import levels, search
from rtree.growing.streaming import coded_table
from tests.sources.test_sources import KINDS, as_source


@pytest.fixture(autouse=True)
def _few_partitions(monkeypatch):
    monkeypatch.setattr(coded_table, "FEWEST_PARTITION_ROWS", 700)


def streamed(formula, frame, memory=1, **settings):
    fit = rt.rpart(formula, pa.table(frame).to_reader(), memory=memory, **settings)
    assert fit.training is None
    return fit


def assert_same_tree(fit, expected):
    pd.testing.assert_frame_equal(fit.frame, expected.frame, rtol=1e-9)
    pd.testing.assert_frame_equal(fit.cptable, expected.cptable, rtol=1e-9)
    pd.testing.assert_frame_equal(fit.splits, expected.splits, rtol=1e-8)
    assert fit.splits["index"].tolist() == expected.splits["index"].tolist()
    pd.testing.assert_frame_equal(fit.csplit, expected.csplit)


def random_case(seed):
    """Fractional weights or responses, and large leaves, keep exact ties away."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1000, 3000))
    x = rng.normal(size=n)
    frame = pd.DataFrame(
        {
            "normal": x,
            "near": (x + rng.normal(size=n)).round(2),
            "skewed": np.exp(8 * rng.normal(size=n)),
            "count": rng.poisson(3, n).astype(float),
            "group": pd.Categorical.from_codes(
                (x + rng.random(n) * 4).astype(int) % 6, list("abcdef")
            ),
            "size": pd.Categorical.from_codes(rng.integers(5, size=n), list("vwxyz"), ordered=True),
        }
    )
    y = x + (frame["skewed"] > 9) + frame["group"].cat.codes % 2 + frame["size"].cat.codes / 4
    y += rng.normal(size=n) * rng.choice([0.5, 3])
    frame = frame.mask(rng.random(frame.shape) < rng.choice([0, 0.1], 6))
    settings = {
        "cp": rng.choice([0, 0.002, 0.01]),
        "minbucket": int(rng.integers(25, 60)),
        "maxdepth": int(rng.integers(3, 9)),
        "maxcompete": int(rng.integers(5)),
        "maxsurrogate": int(rng.choice([0, 1, 5])),
        "usesurrogate": int(rng.choice([0, 1, 2, 2])),
        "surrogatestyle": int(rng.integers(2)),
        "xval": int(rng.choice([0, 3])),
        "cost": rng.uniform(1, 2, 6) if rng.random() < 0.3 else None,
        "seed": seed,
    }
    if n_classes := int(rng.choice([0, 0, 2, 2, 3, 7])):
        y = pd.qcut(y, n_classes, labels=False).astype(str)
        parms = settings["parms"] = {"split": rng.choice(["gini", "information"])}
        if rng.random() < 0.4:
            parms["prior"] = rng.dirichlet(np.full(n_classes, 20))
        if rng.random() < 0.4:
            parms["loss"] = rng.uniform(1, 2, (n_classes, n_classes)) * (1 - np.eye(n_classes))
    if n_classes or rng.random() < 0.5:
        # Multiples of a power of two add up exactly, as the agreement of surrogates needs.
        frame["w"] = rng.integers(1, 2**20, n) / 2**18 * (rng.random(n) > rng.choice([0, 0.1]))
        settings["weights"] = "w"
    return frame.assign(y=y), settings, int(rng.choice([1, 50_000]))


@pytest.mark.parametrize("seed", range(24))
def test_random_cases(seed):
    frame, settings, memory = random_case(seed)
    assert_same_tree(
        streamed("y ~ .", frame, memory, **settings), rt.rpart("y ~ .", frame, **settings)
    )


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("mlc_churn", "churn ~ ."),
        ("mlc_churn", "total_day_minutes ~ . - total_day_charge"),
        ("iris", "Species ~ ."),
    ],
)
def test_public_data(name, formula):
    frame = rt.data(name)
    fit, expected = (
        streamed(formula, frame, seed=1, xval=3),
        rt.rpart(formula, frame, seed=1, xval=3),
    )
    assert repr(fit) == repr(expected)
    pd.testing.assert_frame_equal(fit.cptable, expected.cptable, rtol=1e-9)
    pd.testing.assert_frame_equal(fit.rules(), expected.rules())


@pytest.mark.parametrize("seed", range(6))
def test_in_large_nodes_only_splits_that_move_no_row_may_lie_on_edges(seed, monkeypatch):
    monkeypatch.setattr(search, "MOST_ROWS_ALL_EXACT", 0)
    frame, settings, _ = random_case(seed)
    fit, expected = (grow("y ~ .", frame, **settings) for grow in (streamed, rt.rpart))
    assert repr(fit) == repr(expected)
    pd.testing.assert_frame_equal(fit.cptable, expected.cptable, rtol=1e-9)
    assert fit.tree.nodes["cut"].tolist() == expected.tree.nodes["cut"].tolist()
    difference = fit.variable_importance.sub(expected.variable_importance, fill_value=0)
    assert difference.abs().sum() <= 0.05 * expected.variable_importance.sum()


def test_the_folds_are_those_of_rs_stream():
    frame, tables = rt.data("mlc_churn"), []
    for grow in (streamed, rt.rpart):
        rt.set_seed(3)
        tables.append(grow("churn ~ .", frame, maxdepth=3).cptable)
    rt.set_seed(None)
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize(
    "values",
    [
        lambda u: (u - 0.5) * 1.7e308 * 2,
        lambda u: np.floor(u * 1000) * 5e-324,
        lambda u: 1 + np.floor(u * 1000) * 2.0**-52,
        lambda u: 2.0 ** (-900 * u),
        lambda u: np.where(u < 0.1, -np.inf, u),
    ],
)
@pytest.mark.filterwarnings("ignore:There are infinite")
def test_awkward_numbers(values):
    rng = np.random.default_rng(0)
    u = rng.random(2000)
    # Within the far groups, the noise is too small for the scale of their parent's sums.
    frame = pd.DataFrame({"x": values(u), "y": 1e6 * (u > 0.5) + (u > 0.8) + rng.normal(size=2000)})
    settings = {"cp": 0, "maxdepth": 3, "minbucket": 30, "xval": 0}
    fit, expected = streamed("y ~ x", frame, **settings), rt.rpart("y ~ x", frame, **settings)
    assert fit.splits["index"].tolist() == expected.splits["index"].tolist()
    np.testing.assert_allclose(fit.frame["dev"], expected.frame["dev"], rtol=1e-9)


def test_a_factor_of_many_levels_an_offset_and_a_subset():
    rng = np.random.default_rng(0)
    g, x, z = rng.integers(400, size=4000), rng.normal(size=4000), rng.normal(size=4000)
    frame = pd.DataFrame(
        {"g": g.astype(str), "x": x, "z": z, "y": g % 3 + x + z + rng.normal(size=4000)}
    )
    settings = {"subset": "g != '7'", "xval": 2, "seed": 1, "cp": 0.02}
    formula = "y ~ g + x + offset(z)"
    assert_same_tree(streamed(formula, frame, **settings), rt.rpart(formula, frame, **settings))


def test_a_constant_response_gives_a_bare_root():
    frame = pd.DataFrame({"x": np.arange(50), "y": 2.5})
    assert_same_tree(streamed("y ~ x", frame), rt.rpart("y ~ x", frame))


def test_threads_partitions_and_room_for_tables_change_nothing(monkeypatch):
    frame, _, _ = random_case(1)
    frame, settings = frame.assign(y=frame["near"].fillna(0) ** 2), {"xval": 0, "cp": 0.001}
    first = streamed("y ~ .", frame, n_jobs=1, **settings)
    monkeypatch.setattr(coded_table, "FEWEST_PARTITION_ROWS", 1111)
    monkeypatch.setattr("rtree.growing.cart.streamed.routes.FEWEST_ROWS_FOR_THREADS", 0)
    monkeypatch.setattr(search, "FEWEST_TABLE_BYTES", 30_000)
    monkeypatch.setattr(search, "CELLS_PER_TASK", 500)
    second = streamed("y ~ .", frame, n_jobs=3, **settings)
    assert first.frame.equals(second.frame)
    assert first.splits.equals(second.splits)


def test_cp_stops_growth_early(monkeypatch):
    depths = []

    def rank_splits(problem, growth, nodes, least):
        depths.extend(node.depth for node in nodes)
        search.rank_splits(problem, growth, nodes, least)

    monkeypatch.setattr(levels, "rank_splits", rank_splits)
    streamed("churn ~ .", rt.data("mlc_churn"), cp=0.3, xval=0)
    assert max(depths) <= 2


@pytest.mark.parametrize("kind", KINDS)
def test_every_source_streams(kind, tmp_path):
    frame = rt.data("iris").astype({"Species": str})
    fit = rt.rpart("Species ~ .", as_source(kind, frame, tmp_path), memory="1KB", xval=0)
    assert fit.training is None
    assert repr(fit) == repr(rt.rpart("Species ~ .", frame, xval=0))


def test_the_fit_is_an_ordinary_one(tmp_path):
    frame = rt.data("mlc_churn").drop(columns="state")
    fit, expected = (grow("churn ~ .", frame, seed=1, xval=3) for grow in (streamed, rt.rpart))
    rt.save(fit, tmp_path / "fit.rtree")
    for own in (fit, rt.load(tmp_path / "fit.rtree")):
        assert own.predict(frame).equals(expected.predict(frame))
        assert repr(own.prune(cp="1se")) == repr(expected.prune(cp="1se"))
        explained = (rt.explain(each, frame[:5]).values for each in (own, expected))
        pd.testing.assert_frame_equal(*explained)
        assert not rt.drift(own, frame)["drifted"].any()
        assert "Node number 1: 5000 observations" in str(own.summary())
        pd.testing.assert_series_equal(own.variable_importance, expected.variable_importance)
    assert rt.rpart_plot(fit).texts
    with pytest.raises(rt.ArgumentError, match="streamed"):
        fit.predict()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "poisson"}, "150 rows.*can stream"),
        ({"xval": np.arange(150) % 3}, "xval as a number"),
    ],
)
def test_what_cannot_be_streamed_is_refused(settings, message):
    with pytest.raises(rt.RtreeError, match=message):
        streamed("Sepal.Width ~ .", rt.data("iris"), **settings)
