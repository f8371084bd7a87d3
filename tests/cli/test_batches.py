"""A file that is read in many batches gives what it gives in one."""

import errno
import gzip
import io
import os
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rtree as rt
from rtree.files.table_file import ROW
from rtree.scoring.inputs import Inputs
from rtree.scoring.ordering import highest_first
from tests.files.fits import customers, fit_of

N_ROWS = 240


def table(**changes):
    rows = pd.concat([customers()] * 2, ignore_index=True).drop(columns="spend")
    rows.insert(0, "id", [f"{n:03}" for n in range(N_ROWS)])
    return rows.assign(**changes)


def csv(sep=",", **changes):
    return table(**changes).to_csv(index=False, sep=sep, lineterminator="\n")


def late(usual, last):
    return [usual] * (N_ROWS - 30) + [last] + [usual] * 29


def with_line(text, at, line):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[:at], line, *lines[at:]])


FILES = {
    "plain": lambda: csv(),
    "title, empty rows and a total": lambda: (
        "March\n\n"
        + with_line(csv(), 150, "\n,,,,,,,\n")
        + f"Total,,{table().calls.sum()},,,,,\n\n"
    ),
    "notes and many empty lines": lambda: csv() + "\nSource: billing\n" + "\n" * 2000,
    "a repeated header": lambda: with_line(csv(), 200, csv().splitlines(True)[0]),
    "lines inside cells": lambda: csv(note=['a\n"b",\n\nc', "é" * 40] * (N_ROWS // 2)),
    "loose quotes": lambda: csv(note=["5x disk", "a\nb,c", "d"] * 80).replace("5x", '5"'),
    "windows line ends": lambda: csv().replace("\n", "\r\n"),
    "old line ends": lambda: csv().replace("\n", "\r"),
    "a late decimal comma": lambda: csv("\t", minutes=late("1.250", "2,5"), calls=3),
    "another column shows the mark": lambda: csv(
        ";", minutes="0", calls="1.250", z=late("1", "0,5")
    ),
    "a late order of dates": lambda: csv(joined=late("03/12/2020", "25/03/2020")),
    "late types": lambda: csv(a=late("1", "x"), b=late("1", "1.5"), c=late("", "2024-01-01")),
    "a late unnamed column": lambda: csv(z=late("", "x")).replace(",z\n", ",\n", 1),
    "unseen levels": lambda: csv(plan=["gold", "basic", "None"] * 79 + ["tin"] * 3),
    "missing markers": lambda: csv(minutes=["1.5", "n/a", "300"] * 80),
    "a late word": lambda: csv(minutes=late("1.5", "many")),
    "a late long row": lambda: with_line(csv(), 200, "1,2,3,4,5,6,7,8,9\n"),
    "a quote never closed": lambda: with_line(csv(), 100, '"1,2\n'),
    "late percentages": lambda: csv(minutes=["5"] * 120 + ["5%"] * 120),
    "a character cut in two": lambda: csv(plan="家庭", note="é家庭" * 5),
}
REFUSED = ("a late word", "a late long row", "a quote never closed", "late percentages")


def outcome(run, *options):
    Path("out.parquet").unlink(missing_ok=True)
    status, output, errors = run("score", "model", *options, "--force")
    path = Path("out.parquet")
    written = pd.read_parquet(io.BytesIO(path.read_bytes())) if path.exists() else pd.DataFrame()
    return status, output, sorted(errors.splitlines()), written.to_csv(), written.dtypes.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_an_untidy_csv_file(run, small_batches, name):
    rt.save(fit_of("rpart"), "model")
    Path("new.csv").write_bytes(FILES[name]().encode())
    ways = [[], ["--sort", "yes", "-o", "out.parquet"]]
    whole = [outcome(run, "new.csv", *options) for options in ways]
    assert whole[0][0] == (name in REFUSED)
    small_batches(1501)
    assert [outcome(run, "new.csv", *options) for options in ways] == whole


@pytest.mark.slow
@pytest.mark.parametrize("fit", ["rpart", "forest", "glm", "gbm"])
@pytest.mark.parametrize("options", [[], ["--sort", "no"], ["--top", "7"], ["--top", "150"]])
def test_every_format_and_order(run, small_batches, fit, options):
    rt.save(fit_of(fit), "model")
    rt.write_data(table(), "new.parquet")
    Path("new.csv.gz").write_bytes(gzip.compress(csv().encode("utf-16")))
    whole = [outcome(run, name, *options) for name in ("new.parquet", "new.csv.gz")]
    assert [own[0] for own in whole] == [0, 0]
    small_batches(2001)
    assert [outcome(run, name, *options) for name in ("new.parquet", "new.csv.gz")] == whole


def test_nrows_counts_over_the_batches(run, small_batches):
    rt.save(fit_of("rpart"), "model")
    Path("new.csv").write_text(with_line(csv(), 50, "\n"), encoding="utf-8")
    small_batches(1000)
    assert run("score", "model", "new.csv", "--nrows", "130")[1].splitlines()[-1].startswith("129,")


@pytest.mark.skipif(os.name == "nt", reason="Windows lets no one replace an open file")
@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_a_file_that_changes_meanwhile_is_refused(run, small_batches, monkeypatch, name):
    rt.save(fit_of("rpart"), "model")
    rt.write_data(table(), name)
    small_batches(1000)
    monkeypatch.setattr(Inputs, "_note", lambda *_: rt.write_data(table().head(100), name))
    status, output, errors = run("score", "model", name)
    assert (status, output) == (1, "")
    assert "changed while being read" in errors


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read(run, small_batches):
    rt.save(fit_of("rpart"), "model")
    os.mkfifo("pipe")
    writer = threading.Thread(target=Path("pipe").write_bytes, args=[csv().encode()])
    writer.start()
    small_batches(1000)
    assert run("score", "model", "pipe")[1].count("\n") == N_ROWS + 1
    writer.join()


@pytest.mark.parametrize("seed", range(20))
def test_ranking_in_runs_is_a_stable_sort(small_batches, seed):
    rng = np.random.default_rng(seed)
    scores = rng.choice([np.nan, *rng.normal(size=rng.integers(1, 300))], rng.integers(0, 900))
    scores = np.sort(scores) if seed % 4 == 0 else scores
    parts = np.split(np.arange(len(scores)), np.sort(rng.integers(0, len(scores) + 1, 30)))
    top = int(rng.integers(1, 500)) if seed % 2 else None
    small_batches(int(rng.integers(20, 300)))
    ranked = highest_first(((pa.table({ROW: rows}), scores[rows]) for rows in parts), top)
    expected = np.argsort(-scores, kind="stable")[:top]
    np.testing.assert_array_equal(pa.concat_tables(ranked)[ROW], expected)


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet"])
@pytest.mark.parametrize(
    ("failure", "status"),
    [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, "No space left on device"), 1)],
)
def test_a_job_that_stops_leaves_nothing(
    run, folder, small_batches, monkeypatch, output, failure, status
):
    rt.save(fit_of("rpart"), "model")
    rt.write_data(table(), "new.parquet")
    Path(output).write_text("earlier")
    before, calls, note = set(folder.iterdir()), [], Inputs._note

    def fail_later(*arguments):
        calls.append(note(*arguments))
        if len(calls) == 3:
            raise failure

    small_batches(1000)
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setattr("rtree.scoring.inputs.Inputs._note", fail_later)
    result, _, errors = run("score", "model", "new.parquet", "-o", output)
    assert (result, errors.count("\n")) == (status, 1)
    assert (set(folder.iterdir()), Path(output).read_text()) == (before, "earlier")
