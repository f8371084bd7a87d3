"""The files are written by reference/record_storage.R."""

import gzip
import lzma
import random
import sqlite3
import struct
import sys
import tracemalloc
import warnings
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt

STORAGE = Path(__file__).parent / "reference" / "storage"
FRAME = pd.DataFrame(
    {
        "down": [5, 4, 3, 2, 1],
        "large": 3e9 + np.arange(5),
        "sorted": [1.0, 2, 3, 4, 5],
        "whole_text": ["5", "100000", None, "-1", "0"],
        "number_text": ["1e+05", "0.3", None, "NaN", "-Inf"],
        "fixed_text": ["100000", "0,0000001", "1,5", "0", "-2"],
        "level": pd.Categorical(["5", "100000", "5", None, "5"], ["5", "100000"]),
        "na_level": pd.Categorical(["a", "<NA>", "NA", "a", "<NA>"], ["a", "NA", "<NA>"]),
        "latin": ["€5", "’<81>", "北京", "", 'a "\\\n'],
        "number": [np.nan, np.nan, np.inf, -0.125, 2.0**-1074],
        "flag": pd.array([True, False, None, True, True]),
    }
)
FORMS = ["plain", "bzip2", "xz", "zstd", "ascii", "hexadecimal", "little_endian", "version_2"]


@pytest.mark.parametrize("file", [*(f"{form}.rds" for form in FORMS), "ascii.RData"])
def test_every_form_of_file_gives_r_s_values(file):
    frame = rt.readRDS(STORAGE / file, "frame")
    pd.testing.assert_frame_equal(frame, FRAME, check_exact=True)
    frame.iloc[0] = frame.iloc[1]  # No column is a read-only view of the file.


def test_zstd_names_what_it_needs(monkeypatch):
    for module in ("backports.zstd", "compression.zstd"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(rt.FileError, match=r"pip install backports\.zstd"):
        rt.readRDS(STORAGE / "zstd.rds")


def test_a_long_column_of_text_in_mixed_encodings():
    expected = pd.DataFrame({"text": ["Köln", None, "", "€", "x" * 300] * 1500})
    pd.testing.assert_frame_equal(rt.readRDS(STORAGE / "long.rds"), expected)


def test_unmarked_text_is_never_guessed(tmp_path):
    file = STORAGE / "unmarked.rds"
    with pytest.raises(rt.FileError, match=r"not utf-8: b'K\\xf6ln'.*encoding="):
        rt.readRDS(file)
    assert rt.readRDS(file, encoding="cp1252")["city"].tolist() == ["Köln"]
    with pytest.raises(rt.ArgumentError, match="encoding"):
        rt.readRDS(file, encoding="klingon")
    from_russia = gzip.decompress(file.read_bytes()).replace(b"\5UTF-8", b"\6CP1251")
    (tmp_path / "a.rds").write_bytes(from_russia)
    assert rt.readRDS(tmp_path / "a.rds")["city"].tolist() == ["Kцln"]


def test_columns_of_other_classes():
    expected = {
        "id": pd.array([2**53 + 1, None]),
        "clock": np.array([3600, "NaT"], "timedelta64[s]").astype("timedelta64[us]"),
        "day": np.array(["2024-02-29", "NaT"], "datetime64[us]"),
        "span": np.array([90, "NaT"], "timedelta64[m]").astype("timedelta64[us]"),
        "answer": [1, np.nan],
        "as_is": [1.5, 2],
        "words.1": ["a", "b"],
        "words.2": ["c", "d"],
        "inner.x": [1, 2],
    }
    with pytest.warns(rt.RtreeWarning, match="Left out (period|endless|listed). Column"):
        (frame,) = rt.readRDS(STORAGE / "classes.RData").values()
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected), check_exact=True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("period", "'wait' is of class 'Period'"), ("endless", "infinite"), ("listed", "'items'")],
)
def test_a_column_that_would_be_misread_is_refused(name, cause):
    with pytest.raises(rt.FileError, match=cause):
        rt.readRDS(STORAGE / "classes.RData", name)


def test_code_and_environments_are_stepped_over():
    with pytest.warns(rt.RtreeWarning, match=r"compiled \(function\).*circle \(environment\)"):
        found = rt.readRDS(STORAGE / "code.RData")
    pd.testing.assert_frame_equal(found["frame"], FRAME)
    iris = rt.data("iris")
    assert (found["tree"].predict(iris, type="class") == iris["Species"]).sum() == 144
    assert found["tree"].call == "rpart(formula = Species ~ ., data = <data.frame>)"


def from_models(name):
    return rt.readRDS(STORAGE / "models.RData", name)


@pytest.mark.parametrize("name", ["dates", "seconds", "hours", "na_level", "add_na", "latin"])
def test_a_model_predicts_as_in_r(name, tmp_path):
    rows, expected = from_models("rows"), from_models("predicted")[name]
    assert expected.sum() == 20
    rt.save(from_models(name), tmp_path / "model")
    with_missing = rows.assign(g=rows["g"].astype(str).where(rows["g"] != "<NA>"))
    for fit in (from_models(name), rt.load(tmp_path / "model")):
        for newdata in (rows, with_missing, with_missing.tail(1)):
            np.testing.assert_array_equal(fit.predict(newdata), expected.iloc[newdata.index])


def test_sql_sends_null_to_an_na_level():
    query = rt.to_sql(from_models("na_level"), table="cases", dialect="sqlite")
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame({"g": ["a", "NA", None, "<NA>"]}).to_sql("cases", database)
        assert pd.read_sql(query, database)["prediction"].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("name", ["times", "duration", "duration_term"])
def test_a_cut_in_an_unknown_unit_of_time_is_refused(name, tmp_path):
    rows = from_models("rows")
    rt.save(from_models(name), tmp_path / "model")
    for fit in (from_models(name), rt.load(tmp_path / "model")):
        for newdata in (rows, rows.iloc[[47]]):  # whose times are both at midnight
            with pytest.raises(rt.DataError, match="seconds, hours or days"):
                fit.predict(newdata)
        with pytest.raises(rt.NotExpressibleError, match="durations"):
            rt.to_sql(fit, dialect="sqlite")


@pytest.mark.parametrize(
    ("term", "is_written"),
    [
        ("I(b - a)", True),
        ("log(b - a + 1)", True),
        ("as.numeric(b > 3)", True),
        ("as.numeric(hours - 2)", True),
        ("as.numeric(b)", False),
        ("ifelse(b - a > 3, 1, 0)", False),
        ("I((b - a) / (d - c))", False),
    ],
)
def test_sql_takes_a_term_s_columns_for_numbers_only_if_r_would_have(term, is_written):
    fit = from_models("hours")
    (hours,) = fit.schema.predictors
    predictors = hours._replace(name=term, expression=term, held_as=""), hours
    fit = replace(fit, schema=replace(fit.schema, predictors=predictors))
    with nullcontext() if is_written else pytest.raises(rt.NotExpressibleError, match="dates"):
        assert "CASE" in rt.to_sql(fit)


def test_sql_is_written_for_dates_from_r():
    fit = rt.readRDS(STORAGE.parent / "rpart_odd.RData", "fit")
    assert {"joined", "seen"} <= set(fit.variables)
    assert "2021-" in rt.to_sql(fit, dialect="duckdb")


def test_durations_are_not_taken_for_numbers():
    rows = from_models("rows")
    with pytest.raises(rt.DataError, match="durations"):
        from_models("hours").predict(rows.assign(hours=rows["wait"]))


def test_a_model_fitted_on_the_bits_of_an_integer64_is_refused():
    with pytest.raises(rt.FileError, match="integer64"):
        from_models("bits")


def write(path, *numbers):
    path.write_bytes(
        gzip.compress(b"X\n" + struct.pack(f">{len(numbers) + 3}i", 2, 0, 0, *numbers))
    )
    return path


@pytest.mark.parametrize(
    ("numbers", "error"),
    [
        ((14, 2**31 - 1), rt.LimitError),
        ((14, -1, 2**20, 0), rt.LimitError),
        ((16, 2**31 - 1), rt.LimitError),
        ((19, 10**8), rt.LimitError),
        ((14, 10**8), rt.FileError),
        ((16, 1, 9, 10**9), rt.FileError),
        ((19, 10**6), rt.FileError),
        (None, rt.LimitError),
    ],
)
def test_a_claim_of_size_takes_no_memory(numbers, error, tmp_path):
    file = write(tmp_path / "a.rds", *numbers) if numbers else STORAGE / "huge_sequence.rds"
    rt.readRDS(STORAGE / "plain.rds")  # which loads the modules
    tracemalloc.start()
    try:
        with pytest.raises(error, match="max_bytes" if error is rt.LimitError else "ends too soon"):
            rt.readRDS(file)
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


def test_the_limit_counts_unpacked_bytes():
    with pytest.raises(rt.LimitError, match="400,000 bytes"):
        rt.readRDS(STORAGE / "long.rds", max_bytes=400_000)
    assert len(rt.readRDS(STORAGE / "long.rds", max_bytes=600_000)) == 7500


def test_nesting_has_a_limit_and_takes_no_recursion(tmp_path):
    with pytest.raises(rt.FileError, match="of class 'list'"):
        rt.readRDS(write(tmp_path / "a.rds", *[19, 1] * 100_000, 254))
    with pytest.raises(rt.LimitError, match="nested"):
        rt.readRDS(write(tmp_path / "a.rds", *[19, 1] * 100_001, 254))


def test_damage_is_named(tmp_path):
    content = bytearray(gzip.compress((STORAGE / "plain.rds").read_bytes(), 0))
    content[content.index("北京".encode()) + 2] += 1
    (tmp_path / "a.rds").write_bytes(content)
    with pytest.raises(rt.FileError, match="CRC"):
        rt.readRDS(tmp_path / "a.rds")
    (tmp_path / "a.rds").write_text("a,b\n1,2\n")
    with pytest.raises(rt.FileError, match="not a file from R"):
        rt.readRDS(tmp_path / "a.rds")


def is_read(content, rng, path):
    changed = bytearray(content)
    changed[rng.randrange(len(changed))] = rng.choice([0, 1, 2, 9, 16, 45, 127, 238, 254, 255])
    path.write_bytes(changed)
    with suppress(rt.RtreeError), warnings.catch_warnings(action="ignore"):
        return rt.readRDS(path, "frame", max_bytes=10**7) is not None
    return False


@pytest.mark.parametrize("file", ["plain.rds", "ascii.rds", "code.RData"])
def test_a_changed_byte_gives_a_frame_or_a_clear_error(file, tmp_path):
    content, rng = (STORAGE / file).read_bytes(), random.Random(1)
    content = lzma.decompress(content) if file == "code.RData" else content
    assert {is_read(content, rng, tmp_path / "a") for _ in range(100)} == {True, False}
