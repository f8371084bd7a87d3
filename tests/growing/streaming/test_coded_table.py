import os
import sys
import tempfile
import time
from contextlib import closing, contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rtree as rt
from rtree.frame import batched_frame
from rtree.frame.batched_frame import BatchedFrame, Rows
from rtree.frame.model_frame import model_frame
from rtree.frame.sources import formula_source
from rtree.growing.binning import binned
from rtree.growing.streaming.coded_table import coded_table, spilled
from rtree.growing.streaming.partitions import Spill
from rtree.sources import queries

N = 900


@pytest.fixture(autouse=True)
def _small_batches_and_sample(monkeypatch):
    monkeypatch.setattr(queries, "CELLS_PER_BATCH", 700)
    monkeypatch.setattr(batched_frame, "MOST_SAMPLED_ROWS", 50)


@pytest.fixture(scope="module")
def table():
    """Much shows only in the last rows."""
    rng, late = np.random.default_rng(1), np.arange(N) >= N - 3
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, N) + late / 2, "D")
    columns = {
        "y": np.where(late, "maybe", rng.choice(["yes", "no", "", None], N)),
        "amount": pa.array(rng.integers(0, 5, N), mask=np.arange(N) == N - 9),
        "x": np.where(rng.random(N) < 0.2, np.nan, rng.normal(size=N)),
        "text": np.where(late, "Aa", rng.choice(["c", "b", "B", " ", None], N)),
        "k": np.where(late, -1, rng.integers(0, 4, N)),
        "flag": pa.array(rng.random(N) < 0.5, mask=late),
        "digits": np.where(late, "", rng.integers(0, 30, N).astype(str)),
        "time": times,
        "size": pd.Categorical(rng.choice(["S", "L"], N), ["S", "M", "L"], ordered=True),
        "w": rng.integers(0, 3, N) / 2,
    }
    return pa.table(columns)


def store(partition, codes, bins):
    partition["codes"] = codes[:, : partition.n_rows]


@contextmanager
def coded(formula, data, layout=store, **options):
    with (
        formula_source(formula, data, options.values(), 1000) as source,
        coded_table(BatchedFrame(formula, source, **options), layout, 1) as own,
    ):
        yield own


@pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ .", {}),
        ("y ~ . - flag", {"na_action": "na_omit", "weights": "w"}),
        ("y ~ x + text", {"na_action": "na_rpart", "subset": "k >= 0 & text != 'b'"}),
        ("amount ~ factor(k) + log(x) + relevel(factor(text), 'Aa') + offset(w)", {}),
        ("amount ~ as.numeric(factor(k)) + cut(x, c(-1, 0, 1))", {"response": "class"}),
        ("flag ~ I(text == 'b') + ordered(k) + interaction(text, k)", {"subset": "k < 0 | k > 2"}),
        ("digits ~ I(1 / k)", {"weights": "2 * w"}),
        ("factor(k) ~ x", {"subset": "time > as.Date('2024-04-07')"}),
    ],
)
def test_the_rows_and_schema_are_those_of_the_whole_frame(table, formula, options):
    expected = model_frame(formula, table, allow_offset=True, **options)
    with coded(formula, table.to_reader(), **options) as own:
        schema = own.frame.examples.schema
        assert schema.predictors == expected.schema.predictors
        assert (schema.response, schema.na_rule) == (
            expected.schema.response,
            expected.schema.na_rule,
        )
        assert (own.frame.n_rows, own.frame.n_dropped) == (len(expected.y), expected.n_dropped)
        codes = binned(expected.x, own.bins, 1)[:, : len(expected.y)]
        for name, values in (vars(expected) | {"codes": codes}).items():
            if name in ("x", "y", "weights", "offset", "codes") and values is not None:
                found = np.concatenate([part[name] for part in own.partitions], axis=-1)
                np.testing.assert_array_equal(found, values)


def test_files_with_their_own_categories_are_united(tmp_path):
    for number, levels in enumerate([["b", "a"], ["a", "b"], ["z", "c", "a"]]):
        g = pd.Categorical(levels[-2:] * 99, levels)
        pd.DataFrame({"g": g, "y": np.arange(198)}).to_parquet(tmp_path / f"{number}.parquet")
    expected = model_frame("y ~ g", rt.read_data(tmp_path))
    with coded("y ~ g", tmp_path) as own:
        assert own.frame.examples.schema.predictors == expected.schema.predictors
        assert np.array_equal(np.hstack([part["x"] for part in own.partitions]), expected.x)


def test_the_sample_does_not_depend_on_the_batches(table, monkeypatch):
    with coded("k ~ x", table.to_reader()) as first:
        monkeypatch.setattr(queries, "CELLS_PER_BATCH", 130)
        with coded("k ~ x", table.to_reader()) as second:
            assert len(first.frame.sample.index) == 50
            assert first.frame.sample.index.equals(second.frame.sample.index)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ scale(x)", {}, r"scale\(x\) depends on all rows"),
        ("y ~ cut(k, 3)", {}, "depends on all rows"),
        ("y ~ x", {"subset": "k > mean(k)"}, r"mean\(k\) depends on all rows"),
        ("y ~ x", {"weights": np.ones(N)}, "weights as text"),
        ("y ~ x", {"weights": "k"}, "weights are negative"),
        ("y ~ x", {"subset": "k > 9"}, "subset chooses no rows"),
        ("k ~ flag", {"na_action": "na_fail"}, "missing values in 'flag'"),
        ("y ~ x", {"na_action": "na_roughfix"}, "na_roughfix"),
        ("cbind(k, w) ~ x", {}, "one column"),
        ("y ~ x:k", {}, "interactions"),
        ("y ~ txet", {}, "Did you mean 'text'"),
    ],
)
def test_what_cannot_be_streamed_is_refused(table, formula, options, message):
    with pytest.raises(rt.RtreeError, match=message), coded(formula, table.to_reader(), **options):
        pass


def test_reading_does_not_overtake_a_slow_disk():
    class SlowSpill(Spill):
        def write(self, name, array):
            time.sleep(0.005)
            return super().write(name, array)

    y = np.arange(47.0)
    batches = (Rows(np.array([own, -own]), own, None, None) for own in np.split(y, [3, 31]))
    with closing(SlowSpill()) as spill:
        partitions = spilled(batches, 10, spill, start=100)
        assert [own.start for own in partitions] == [100, 110, 120, 130, 140]
        np.testing.assert_array_equal(np.hstack([own["y"] for own in partitions]), y)
        np.testing.assert_array_equal(np.hstack([own["x"] for own in partitions]), [y, -y])


def open_files(folder):
    links = (f"/proc/self/fd/{number}" for number in os.listdir("/proc/self/fd"))
    return [link for link in links if os.path.realpath(link).startswith(str(folder))]


@pytest.mark.skipif(sys.platform != "linux", reason="lists open files as Linux does")
def test_spilled_data_are_private_and_go_after_ctrl_c(table, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def interrupt(partition, codes, bins):
        assert {os.stat(link).st_mode & 0o777 for link in open_files(tmp_path)} == {0o600}
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), coded("y ~ x", table.to_reader(), interrupt):
        pass
    assert not open_files(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("is_file", [False, True])
def test_a_full_disk_is_named(table, tmp_path, is_file):
    table.to_pandas().to_parquet(path := tmp_path / "a.parquet")
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        with pytest.raises(rt.FileError, match=r"temporary data.*TMPDIR"):
            coded("k ~ x", path if is_file else table.to_reader()).__enter__()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
