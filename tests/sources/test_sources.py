import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rtree as rt
from rtree.models.registry import LEARNERS
from rtree.sources.opening import open_source
from rtree.sources.sizes import read_memory, spell_size

KINDS = ["file", "folder", "csv", "duckdb", "polars", "reader", "dask"]


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(1)
    x, plan = rng.normal(size=300).round(3), rng.choice(["b", "A", "c"], 300)
    y = np.where(x + (plan == "b") + rng.normal(size=300) > 0.5, "yes", "no")
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, 300), "D")
    columns = {"y": y, "x": np.where(x > 2, np.nan, x), "plan": plan, 'a "b"': x > 1, "day": day}
    return pd.DataFrame(columns | {"w": rng.integers(1, 4, 300)})


def as_source(kind, frame, folder):
    if kind == "folder":
        for start in range(0, len(frame), 100):
            frame[start : start + 100].to_parquet(folder / f"{start:05}.parquet")
        return folder
    if kind in ("file", "csv"):
        rt.write_data(frame, path := str(folder / ("a.csv" if kind == "csv" else "a.parquet")))
        return path
    if kind == "dask":
        return dd.from_pandas(frame, npartitions=3)
    table = pa.table(frame)
    if kind == "reader":
        return table.to_reader(70)
    return duckdb.from_arrow(table) if kind == "duckdb" else pl.from_arrow(table).lazy()


@pytest.mark.parametrize("kind", KINDS)
def test_a_source_gives_the_model_and_predictions_of_its_frame(kind, frame, tmp_path):
    settings = {"weights": "w", "subset": "w < 3", "seed": 1, "cp": 0}
    expected = rt.rpart("y ~ .", frame, **settings)
    fit = rt.rpart("y ~ .", as_source(kind, frame, tmp_path), **settings)
    assert repr(fit) == repr(expected)
    assert fit.cptable.equals(expected.cptable)
    assert fit.predict(as_source(kind, frame, tmp_path)).equals(expected.predict(frame))


@pytest.mark.parametrize("kind", KINDS)
def test_every_pass_gives_the_selected_columns(kind, frame, tmp_path):
    with open_source(as_source(kind, frame, tmp_path)) as table:
        assert table.names == list(frame)
        assert not table.select(["x", "w"], 4799).fits
        for _ in range(2):
            assert pd.concat(table.batches(), ignore_index=True).equals(frame[["x", "w"]])


@pytest.mark.parametrize("kind", ["csv", "reader"])
def test_resampling_takes_a_source(kind, frame, tmp_path):
    for run in (
        lambda data: rt.cross_validate("y ~ plan", data, rt.rpart, folds="w", seed=1).table,
        lambda data: rt.train("y ~ plan + w", data, "glm", seed=1).results,
    ):
        assert run(as_source(kind, frame, tmp_path)).equals(run(frame))


@pytest.mark.parametrize("name", [name for name, own in LEARNERS.items() if not own.streams])
def test_other_learners_say_how_large_a_table_is(name, frame, tmp_path):
    path = as_source("file", frame, tmp_path)
    with pytest.raises(rt.LimitError, match=r'300 rows of 2 columns.*rpart.*memory="4.8KB"'):
        LEARNERS[name].function("w ~ x", data=path, memory="1kb")


def test_only_the_columns_of_the_formula_are_read(frame):
    relation = duckdb.sql("select *, error('read') as other from frame")
    assert rt.lm("w ~ x", relation).coefficients.equals(rt.lm("w ~ x", frame).coefficients)
    with pytest.raises(rt.FormulaError, match="Did you mean 'plan'"):
        rt.lm("w ~ plam", relation)
    with pytest.raises(rt.DataError, match="cannot be read"):
        rt.lm("w ~ other", relation)


def test_a_reader_is_read_once(frame):
    fit = rt.rpart("y ~ x", reader := pa.table(frame).to_reader())
    assert repr(fit.update(cp=0)) == repr(rt.rpart("y ~ x", frame, cp=0))
    with pytest.raises(rt.DataError, match="only once"):
        fit.predict(reader)
    for use in (rt.drift, lambda fit, data: rt.partialPlot(fit, data, "x", plot=False)):
        assert use(fit, pa.table(frame).to_reader()).equals(use(fit, frame))


def test_a_missing_file_is_named():
    with pytest.raises(rt.FileError, match=r"none\.parquet: No such file"):
        rt.rpart("y ~ x", "none.parquet")


def test_a_lazy_enum_is_that_of_the_collected_frame(frame):
    data = pl.from_pandas(frame).cast({"plan": pl.Enum(["c", "z", "b", "A"]), "y": pl.Categorical})
    lazy, eager = (rt.rpart("y ~ plan", own).schema for own in (data.lazy(), data))
    assert (lazy.predictors, lazy.response) == (eager.predictors, eager.response)


def test_a_saved_model_reads_no_path_by_itself(frame, tmp_path):
    rt.save(rt.rpart("y ~ x", as_source("file", frame, tmp_path)), tmp_path / "m.rtree")
    with pytest.raises(rt.ArgumentError, match="Pass them again"):
        rt.load(tmp_path / "m.rtree").update(cp=0)


@pytest.mark.parametrize("change", [lambda f: f.drop(columns="x"), lambda f: f.astype({"x": str})])
def test_files_of_differing_schemas_are_refused(change, frame, tmp_path):
    change(frame).to_parquet(as_source("folder", frame, tmp_path) / "last.parquet")
    with pytest.raises(rt.FileError, match=r"files differ.*'x'.*last\.parquet"):
        rt.rpart("y ~ .", tmp_path)


@pytest.mark.parametrize("kind", ["file", "csv"])
def test_a_file_that_changes_is_refused(kind, frame, tmp_path):
    with open_source(as_source(kind, frame, tmp_path)).select(["x"]) as table:
        as_source(kind, frame[::-1], tmp_path)
        with pytest.raises(rt.DataError, match="changed while being read"):
            list(table.batches())


def test_sizes():
    sizes = [None, 5, 2e9, "500MB", " 1.5 gb", "2GiB", "1e3", "4k"]
    assert list(map(read_memory, sizes)) == [1e9, 5, 2e9, 5e8, 1.5e9, 2**31, 1000, 4000]
    assert all(n <= read_memory(spell_size(n)) <= 1.1 * n for n in (1, 999, 1001, 1_680_000_001))
    for wrong in ("much", 0, -1, True, np.nan, "1,5GB"):
        with pytest.raises(rt.ArgumentError, match="memory must be"):
            rt.lm("y ~ x", {"y": [1, 2], "x": [1, 2]}, memory=wrong)


def test_arrow_keeps_the_intervals_of_a_cut(frame):
    frame = frame.assign(band=pd.cut(frame["x"], 4))[["y", "band"]]
    expected, table = rt.rpart("y ~ band", frame, xval=0), pa.table(frame)
    assert rt.rpart("y ~ band", table, xval=0).schema.predictors == expected.schema.predictors
    with open_source(table.to_reader(70)) as source:
        pd.testing.assert_frame_equal(source.select(source.names).whole(), frame)
