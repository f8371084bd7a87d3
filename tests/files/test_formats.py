"""A model that was trained from one format scores the same from the others."""

import gzip
import io
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rtree as rt
from rtree.cli import main
from rtree.files.expected import Expected
from rtree.files.reading import open_table

SUFFIXES = ("csv", "xlsx", "parquet")
TIMES = pd.to_datetime(["2024-03-01 10:00", "2024-03-01 12:30", "2024-03-02 00:00"])
COLUMNS = {
    "dates": pd.to_datetime(["2024-01-02", "2024-02-01", "2024-12-31"]).date,
    "times": TIMES,
    "zoned times": TIMES.tz_localize("Asia/Tokyo"),
    "booleans": pd.array([True, False, None]),
    "integers": pd.array([408, 415, None]),
    "codes": ["007", "7", "07"],
    "long codes": ["9007199254740993", "9007199254740992", "9007199254740991"],
    "categories": pd.Categorical(["None", "basic", "家庭"]),
    "missing text": ["None", "basic", None],
    "decimals": [Decimal("1.250"), Decimal("1204.500"), Decimal("0.100")],
    "intervals": pd.cut([1, 2, 3], range(4)),
    "periods": pd.period_range("2024-01", periods=3, freq="M"),
    "singles": np.float32([4.9, 5.1, 0.1]),
}


@pytest.mark.slow
@pytest.mark.parametrize("trained_from", SUFFIXES)
@pytest.mark.parametrize("kind", COLUMNS)
def test_every_format_scores_alike(tmp_path, monkeypatch, kind, trained_from):
    monkeypatch.chdir(tmp_path)
    rows = pd.DataFrame({"x": COLUMNS[kind], "n": 1, "y": ["a", "b", "c"]})
    data = pd.concat([rows] * 10, ignore_index=True)
    for suffix in SUFFIXES:
        rt.write_data(data, f"data.{suffix}")
    training = rt.read_data(f"data.{trained_from}")
    rt.save(
        fit := rt.gbm("y ~ x", "multinomial", training, n_trees=5, n_minobsinnode=2, seed=1), "m"
    )
    expected = fit.predict_probabilities(training)["a"]
    assert expected.nunique() == 3 or fit.predict_classes(training).tolist() == data["y"].tolist()
    for suffix, written in zip(SUFFIXES, np.roll(SUFFIXES, 1), strict=True):
        new = rt.read_data(f"data.{suffix}", like=fit)
        np.testing.assert_array_equal(fit.predict_probabilities(new)["a"], expected)
        assert main(["score", "m", f"data.{suffix}", "-o", f"out.{written}"]) == 0
        np.testing.assert_allclose(rt.read_data(f"out.{written}")["prob_a"], expected, 1e-15)


def test_na_is_a_level_for_a_model_that_knows_it():
    fit = rt.rpart("y ~ region", {"region": ["NA", "EU", "EU"] * 20, "y": list("abb") * 20})
    assert fit.predict_classes(rt.read_csv(io.StringIO("region\nNA\n"), like=fit)).tolist() == ["a"]


def test_a_folder_of_parquet_is_one_table(tmp_path):
    table = pa.table({"month": [1, 1, 2], "fee": [1.5, 2.5, 3.5]})
    pq.write_to_dataset(table, tmp_path / "parts", partition_cols=["month"])
    (tmp_path / "parts" / "_SUCCESS").touch()
    assert rt.read_data(tmp_path / "parts")[["month", "fee"]].to_dict("list") == table.to_pydict()


def test_parquet_keeps_its_types_and_drops_a_bare_index(tmp_path):
    size = pd.Categorical(["L", "S"], ["S", "L"], ordered=True)
    pd.DataFrame({"size": size, "zip": [501, 2]}, index=[5, 3]).to_parquet(tmp_path / "a.PARQUET")
    frame = rt.read_data(tmp_path / "a.PARQUET", colClasses={"zip": "character"})
    assert frame.to_dict("list") == {"size": ["L", "S"], "zip": ["501", "2"]}
    assert frame["size"].dtype == size.dtype


def test_long_integers_keep_their_digits_beside_missing_ones(tmp_path):
    pq.write_table(pa.table({"account": [2**53 + 1, None]}), tmp_path / "a.parquet")
    assert rt.read_data(tmp_path / "a.parquet")["account"].tolist() == [2**53 + 1, pd.NA]


def test_bad_parquet_and_needless_options_are_refused(tmp_path):
    (tmp_path / "a.parquet").write_text("a\n1\n")
    with pytest.raises((rt.FileError, rt.DataError), match=r"a\.parquet"):
        rt.read_data(tmp_path / "a.parquet")
    with pytest.raises(rt.ArgumentError, match="skip= does not apply"):
        rt.read_data(tmp_path / "a.parquet", skip=1)
    with pytest.raises(rt.ArgumentError, match="sheet= does not apply"):
        rt.read_data(tmp_path / "a.csv", "March")
    with pytest.raises(rt.UnknownArgumentError, match="Did you mean 'sheet'"):
        rt.read_data(tmp_path / "a.xlsx", sheets=1)


def test_csv_has_a_byte_order_mark_only_where_excel_needs_one(tmp_path, monkeypatch):
    monkeypatch.setattr("rtree.files.csv.writing.BYTES_PER_MOVE", 5)
    data, text = {"a": ['x,"y"', "é"], "b": [-1.5, np.nan]}, 'a,b\n"x,""y""",-1.5\né,\n'
    rt.write_data(data, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == text.encode("utf-8-sig")
    rt.write_data(data, tmp_path / "a.csv.GZ")
    assert gzip.decompress((tmp_path / "a.csv.GZ").read_bytes()) == text.encode()
    rt.write_data({"a": ["=1", "-5"], "b": [1, 2]}, tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_bytes() == b"a\tb\n'=1\t1\n-5\t2\n"


@pytest.mark.parametrize("first", [2**53, 10**30])
def test_whole_decimals_keep_their_digits_in_a_call_list(tmp_path, first):
    accounts = pa.array(map(Decimal, [first, first + 1]), pa.decimal128(38, 0))
    pq.write_table(pa.table({"account": accounts, "x": [0, 1]}), path := tmp_path / "a.parquet")
    fit = rt.rpart("y ~ x", {"x": [0, 1] * 20, "y": ["no", "yes"] * 20})
    assert list(map(int, rt.read_data(path)["account"])) == [first, first + 1]
    assert list(map(int, rt.call_list(fit, path)["account"])) == [first + 1, first]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_index_is_written_unless_it_only_numbers_the_rows(tmp_path, suffix):
    def written(frame):
        rt.write_data(frame, tmp_path / f"a.{suffix}")
        return rt.read_data(tmp_path / f"a.{suffix}").to_dict("list")

    rows = pd.DataFrame({"id": [7, 3], "plan": ["a", "b"], "fee": [1.5, 2.5]}, index=[4, 2])
    for own in rows, rows.set_index(["id", "plan"]), rows.set_index("id", drop=False):
        assert written(own) == rows.to_dict("list")
    assert written(rows.set_axis(["p", "q"])) == {"index": ["p", "q"]} | rows.to_dict("list")


def test_periods_and_intervals_are_written_as_they_print(tmp_path):
    rt.write_data({name: COLUMNS[name] for name in ("periods", "intervals")}, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == '2024-01,"(0, 1]"'


def test_repeated_text_is_read_in_small_batches_and_held_within_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("rtree.files.parquet.BYTES_PER_BATCH", 100_000)
    monkeypatch.setattr("rtree.files.parquet.MAX_REPEATED_BYTES", 100_000)
    notes = ["short"] * 500 + ["x" * 5000] * 500
    pq.write_table(pa.table({"note": notes, "n": range(1000)}), path := tmp_path / "a.parquet")
    with open_table(path, Expected()) as table:
        batches = list(table.batches())
    assert max(batch.nbytes for batch in batches) < 200_000
    assert pa.concat_tables(batches)["note"].to_pylist() == notes
    for read in (rt.read_data, partial(rt.rpart, "n ~ note")):
        with pytest.raises(rt.LimitError, match=r"'note' .* repeats long text"):
            read(path)
    pd.DataFrame({"note": pd.Categorical(notes)}).to_parquet(path)
    monkeypatch.setattr("rtree.files.csv.writing.BYTES_PER_BATCH", 100_000)
    rt.write_data(rt.read_data(path), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().split() == ["note", *notes]


@pytest.mark.parametrize(
    ("zone", "time", "spelled"),
    [
        ("UTC", "2024-07-01 10:00:00.5", "2024-07-01 10:00:00.500000Z"),
        ("Europe/London", "2024-01-01 10:00", "2024-01-01 10:00:00+0000"),
        ("America/St_Johns", "2024-07-01 01:00", "2024-06-30 22:30:00-0230"),
        ("Asia/Tokyo", "1880-01-01 00:00", "1880-01-01 09:19:00+0919"),  # then 9:18:59 ahead
    ],
)
def test_a_time_is_written_with_its_offset(tmp_path, zone, time, spelled):
    times = pd.to_datetime([time, None], utc=True).tz_convert(zone).as_unit("us")
    rt.write_data(pd.DataFrame({"at": times, "n": 1}), path := tmp_path / "a.csv")
    assert path.read_text().splitlines()[1:] == [f"{spelled},1", ",1"]


def test_periods_that_pandas_wrote_are_not_read_as_their_codes(tmp_path):
    pd.DataFrame({"month": COLUMNS["periods"]}).to_parquet(path := tmp_path / "a.parquet")
    months = rt.read_data(path, colClasses={"month": "character"})["month"]
    assert months.tolist() == ["2024-01", "2024-02", "2024-03"]
