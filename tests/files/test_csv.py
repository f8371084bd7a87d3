import bz2
import csv
import gzip
import io
import lzma
import random
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rtree as rt
from rtree.files.csv.decoding import utf8_pieces
from rtree.files.csv.separator import SAMPLE_ROWS
from tests.reference.datasets import load

CLEAN = """\
id,city,signup,charge,calls,plan,vip
007,Köln,2024-01-15,1234.56,1,None,TRUE
012,São Paulo,2024-02-03,-27.5,0,basic,FALSE
013,Köln,2023-12-25,,3,basic,TRUE
104,Zürich,2024-03-04,50.9,1200,basic,FALSE
"""
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
SEMICOLONS = CLEAN.replace(",", ";")
LONG = SAMPLE_ROWS + 50  # rows, so that the last ones are past those that decide the layout


def read(text, **options):
    return rt.read_csv(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def column(*cells, sep=",", **options):
    text = f"x{sep}n\n" + "".join(f'"{cell}"{sep}{n}\n' for n, cell in enumerate(cells))
    return read(text, **options)["x"]


def with_dates(pattern):
    text = CLEAN
    for row in ROWS:
        date = row.split(",")[2]
        # Windows' strftime refuses what its locale cannot encode, so it gets one code at a time.
        spelled = re.sub("%.", lambda code, day=date: f"{pd.Timestamp(day):{code[0]}}", pattern)
        text = text.replace(date, spelled)
    return text


def test_a_clean_file():
    frame = read(CLEAN)
    assert frame["id"].tolist() == ["007", "012", "013", "104"]
    assert frame["plan"].tolist() == ["None", "basic", "basic", "basic"]
    assert frame["signup"].dt.strftime("%j").tolist() == ["015", "034", "359", "064"]
    np.testing.assert_array_equal(frame["charge"], [1234.56, -27.5, np.nan, 50.9])
    assert (frame["calls"].dtype, frame["calls"].tolist()) == (np.int64, [1, 0, 3, 1200])
    assert (frame["vip"].dtype, frame["vip"].tolist()) == (bool, [True, False, True, False])


SAME = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "accounting zero": CLEAN.replace(",0,", ", $-   ,").replace("1200", "$1200"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "semicolons": SEMICOLONS,
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace(";12", ";1.2"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.56", '"1,234.56"').replace("1200", '"1,200"'),
    "currency": CLEAN.replace("1234.56", '"$1,234.56"').replace("-27.5", "($27.50)"),
    "minus signs": CLEAN.replace("-27.5", "−27.5"),
    "trailing minus": CLEAN.replace("-27.5", "27.5-"),
    "wide digits": CLEAN.replace("50.9", "５０．９"),
    "whole numbers with a point": CLEAN.replace("1200", "1200.0"),
    "blank number": CLEAN.replace(",,", ", ,"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title": "Customers\n\n" + CLEAN,
    "padded title": "Customers,,,,,,\n,,,,,,\n" + CLEAN,
    "comments": "# Exported: Monday, 4 March\n# Source: sales\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "empty rows": f"\n{HEADER}\n  \n" + ",,,,,,\n".join(ROWS) + ",,,,,,\n" * 40,
    "joined files": HEADER + ROWS[0] + HEADER + "".join(ROWS[1:]),
    "spaces": CLEAN.replace(",", " , "),
    "no-break spaces": CLEAN.replace("São Paulo", "São\xa0Paulo\xa0"),
    "separate accents": CLEAN.replace("Köln", "Ko\u0308ln", 1),
    "separator after each line": CLEAN.replace("\n", ",\n"),
    "separator after each row": HEADER + "".join(ROWS).replace("\n", ",\n"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "logical case": CLEAN.replace("TRUE", "True").replace("FALSE", "false"),
    "T and F": CLEAN.replace("TRUE", "T").replace("FALSE", "F"),
    **{
        pattern: with_dates(pattern)
        for pattern in (
            *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%Y", '"%B %d, %Y"'),
            *("%Y年%m月%d日", "%m/%d/%Y 12:00 AM", "%Y-%m-%dT01:00:00+01:00"),
        )
    },
}  # fmt: skip


@pytest.mark.parametrize("form", SAME)
def test_other_forms_give_the_same_frame(form, tmp_path):
    content = SAME[form]
    (tmp_path / "a.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    assert_frame_equal(read(content), read(CLEAN))
    assert_frame_equal(rt.read_csv(tmp_path / "a.csv"), read(CLEAN))


def test_a_file_large_enough_to_share_among_threads(tmp_path):
    n = np.arange(120_000)
    frame = pd.DataFrame({"key": n.astype(str), "x": n / 7, "count": n % 9, "note": "a, b" * 6})
    frame["key"] = frame["key"].str.zfill(7).mask(n == 90_000)
    text = frame.to_csv(index=False, na_rep="NA", lineterminator="\r\n")
    (tmp_path / "a.csv").write_bytes(text.replace("0080000,", "0080000\xa0,").encode())
    assert_frame_equal(rt.read_csv(tmp_path / "a.csv"), frame)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "Total,,,1257.96,1204,,\n", "line 6.*nrows="),
        (CLEAN + "\nSource: sales\n", "line 7.*nrows="),
        (HEADER + ",,,EUR,per day,,\n" + "".join(ROWS), "line 2.*units.*header=True"),
        ("Who,,,Use,,,\n" + CLEAN, "skip=1"),
        (CLEAN.replace(",,", ",#DIV/0!,"), "'#DIV/0!' in row 3.*na_strings="),
    ],
)
def test_what_is_mended_or_left_out_is_reported(text, message):
    with pytest.warns(rt.RtreeWarning, match=message):
        frame = read(text)
    assert_frame_equal(frame, read(CLEAN))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "性别,年龄,流失\n男,30,是\n女,25,否\n"),
        ("cp1252", "name,city,n\nZoë Müller,Köln,1\nRené,São Paulo,2\n"),
        ("cp1251", "имя,город\nИван,Москва\nПетр,Казань\n"),
        ("shift_jis", "名前,年齢\n田中,30\nすずき,25\n"),
    ],
)
def test_a_legacy_encoding_is_never_guessed(encoding, text):
    with pytest.raises(rt.FileError, match=r"not utf-8 text.*encoding="):
        read(text.encode(encoding))
    assert_frame_equal(read(text.encode(encoding), encoding=encoding), read(text))


def test_missing_values_follow_r():
    words = column("None", "null", "N/A", "", "NA")
    assert words[:4].tolist() == ["None", "null", "N/A", ""]
    assert words.isna().tolist() == [False] * 4 + [True]
    assert column("1", " ", "NA", "").isna().tolist() == [False, True, True, True]
    assert column("TRUE", "", "NA").tolist() == [True, pd.NA, pd.NA]
    assert column("NA", "EU", na_strings="").tolist() == ["NA", "EU"]
    assert column("-99", "3", na_strings=["-99"]).isna().tolist() == [True, False]
    assert len(read("a,b\n1,2\nNA,NA\n3,4\n")) == 3


@pytest.mark.parametrize(
    "cells",
    [
        ("F", "F"),
        ("1.2.10", "1.3.12"),
        ("4111111111111111", "4111111111111112"),
        ("10²", "10³"),
        ("1-2", "3-4"),
        ("None", "None", "1"),
        ("12:30", "13:45"),
    ],
)
def test_text_that_resembles_something_else_stays_text(cells):
    assert column(*cells).tolist() == list(cells)


@pytest.mark.parametrize("cells", [("Aa", "AA"), ("Polish", "polish"), ("CAT", "cat", "cat")])
def test_case_that_may_matter_is_kept(cells):
    with pytest.warns(rt.RtreeWarning, match="which stay apart"):
        assert column(*cells).tolist() == list(cells)


def test_yes_and_no_get_one_spelling():
    with pytest.warns(rt.RtreeWarning, match="'YES.' as 'yes'"):
        assert column("YES.", "no", "yes", "yes").tolist() == ["yes", "no", "yes", "yes"]
    assert column("yes", "Yes", colClasses={"x": "character"}).tolist() == ["yes", "Yes"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("1/31/55", "3/15/67"), "century.*earliest_year="),
        (("31-Jan-55", "2024-01-01"), "century"),
        (("10%", "15", "20%"), "'15' in row 2, among percentages"),
        (("(415)", "(408)"), "could be a code.*numeric"),
        (("(415)", "408"), "could be a code"),
        (("1,2", "2,3", "1"), "could be a list.*dec="),
        (("2024-01-01 10:00Z", "2024-01-01 10:00"), "no zone"),
    ],
)
def test_a_form_with_two_meanings_stays_text(cells, message):
    with pytest.warns(rt.RtreeWarning, match=message):
        assert column(*cells).tolist() == list(cells)


def test_their_neighbours_with_one_meaning_are_read():
    assert column("1/31/55", "3/15/07", earliest_year=1930).dt.year.tolist() == [1955, 2007]
    assert column("10%", "0", "2.5%").tolist() == [0.1, 0, 0.025]
    assert column("(12)", "150", "7").tolist() == [-12, 150, 7]
    assert column("(415)", colClasses="numeric").tolist() == [-415]
    assert column("1,2", "2,3", dec=",").tolist() == [1.2, 2.3]
    assert column("1,2", "2,05").tolist() == [1.2, 2.05]
    assert column("1,2", "2,3", sep="\t").tolist() == [1.2, 2.3]
    assert column("1.250", "950").tolist() == [1.25, 950]
    assert column("1,250", "950").tolist() == [1250, 950]
    assert column("1.250", "0.950", sep="\t").tolist() == [1.25, 0.95]


@pytest.mark.parametrize("sep", ";\t|")
@pytest.mark.parametrize("cell", ["1.250", "1,250", "-1.000", "$1,250"])
def test_three_digits_after_the_only_mark_are_refused(sep, cell):
    with pytest.raises(rt.FileError, match=r"in row 2.*dec="):
        column("950", cell, sep=sep)


def test_a_list_of_answers_does_not_settle_the_decimal_mark():
    with pytest.raises(rt.FileError, match="dec="):
        read("x\tanswers\n1.250\t1,2\n950\t2,3\n")


def test_values_between_spaces_are_refused_until_that_is_stated():
    text = "A11 6 A34  1169\nA12 48 A32 5951 \n"
    with pytest.raises(rt.FileError, match='sep=" "'):
        read(text, header=False)
    assert read(text, header=False, sep=" ")["V4"].tolist() == [1169, 5951]


def test_compressed_files_have_a_limit_and_must_be_whole(monkeypatch):
    with pytest.raises(rt.FileError, match="ended before"):
        read(SAME["gzip"][:-20])
    monkeypatch.setattr("rtree.files.csv.decoding.MAX_UNPACKED_BYTES", 100)
    with pytest.raises(rt.LimitError, match="unpacks to over 100"):
        read(SAME["xz"])


def test_a_compressed_file_is_measured_before_it_is_held(monkeypatch):
    monkeypatch.setattr("rtree.files.csv.decoding.MOST_BYTES_UNMEASURED", 100)
    text = b"a\n" + b"some words\n" * 300_000
    packed = gzip.compress(text, 1)
    assert b"".join(utf8_pieces(io.BytesIO(packed), None, None)) == text
    monkeypatch.setattr("rtree.files.csv.decoding.MAX_UNPACKED_BYTES", len(text) - 1)
    with pytest.raises(rt.LimitError, match="unpacks to over"):
        next(utf8_pieces(io.BytesIO(packed), None, None))


def test_ambiguous_cells_name_the_argument_that_settles_them():
    with pytest.raises(rt.FileError, match=r"'01/02/2024' in row 1.*dayfirst=True"):
        column("01/02/2024", "03/04/2024")
    assert column("01/02/2024", dayfirst=True)[0].month == 2
    assert column("01/02/2024", dayfirst=False)[0].month == 1
    assert read("a,b\n01/02/2024,31/01/2024\n")["a"][0].month == 2
    with pytest.raises(rt.FileError, match=r"'1\.234' in row 1.*dec="):
        column("1.234", "12", sep=";")
    assert column("1.234", "12", sep=";", dec=",").tolist() == [1234, 12]
    assert column("1.234", "12", sep=";", dec=".").tolist() == [1.234, 12]
    with pytest.raises(rt.FileError, match=r"both \$ and €"):
        column("$5", "€6")


def test_every_column_can_be_changed_in_place():
    frame = read(CLEAN)
    for name in frame:
        frame.loc[0, name] = frame.loc[1, name]
    assert frame.iloc[0].tolist() == frame.iloc[1].tolist()


def test_a_stray_word_among_numbers_is_pointed_out():
    with pytest.warns(rt.RtreeWarning, match="'about 3' in row 2"):
        assert column("1", "about 3", "2").tolist() == ["1", "about 3", "2"]
    with pytest.raises(rt.FileError, match="'about 3' in row 2"):
        column("1", "about 3", colClasses={"x": "numeric"})


def test_late_rows_count_as_much_as_early_ones():
    assert read("a,b\n" + "1,2\n" * LONG + '"1,234.5",3\n')["a"].iloc[-1] == 1234.5
    assert read("a\tb\n" + "1.234\t5 €\n" * LONG + "2\t1,5 €\n")["a"][0] == 1234
    assert read("a,b\n" + "1,2\n" * LONG + "12345678901234567,3\n")["a"].iloc[-1][-1] == "7"
    for code in ("007", "+14155550100"):
        assert read("a,b\n" + "1,2\n" * LONG + f"{code},3\n")["a"].iloc[-1] == code
    assert read("a,b\n" + ",2\n" * LONG + "2024-01-31,3\n")["a"].iloc[-1].day == 31
    assert read("a,b\n" + "1,2\n" * LONG + "3,4,,\n").shape == (LONG + 1, 2)


@pytest.mark.parametrize("before", [0, 3, LONG, 2**18])  # past Arrow's first block
def test_a_long_row_is_refused_wherever_it_is(before):
    with pytest.raises(rt.FileError, match=f"Line {before + 2} has 3 cells"):
        read("a,b\n" + "1,2\n" * before + "1,2,3\n" + "1,2\n" * 3)


def test_damaged_files():
    with pytest.warns(rt.RtreeWarning, match="Line 5 has 3 of 7 cells"):
        read(CLEAN[: CLEAN.index(",50.9")])
    with pytest.raises(rt.FileError, match="never closed"):
        read(CLEAN.replace("Zürich", '"Zürich'))
    with pytest.raises(rt.FileError, match=r"line 2.*stray quote"):
        read('a,b\n1,"x\n2,y\n3,z"\n4,w\n')
    assert len(read('a,b\n1,"x\n2,y\n3,z"\n4,w\n', quote='"')) == 2
    with pytest.warns(rt.RtreeWarning, match="Row 2 has a value past the last named column"):
        read("a,b,\nx,p,\ny,z,q,\nx,p,\n")
    with pytest.raises(rt.FileError, match="empty"):
        read("")
    with pytest.raises(rt.FileError, match="workbook"):
        read(b"PK\x03\x04" + bytes(range(256)))
    with pytest.raises(rt.FileError, match="not utf-8"):
        read(CLEAN.encode("cp1252"), encoding="utf-8")
    with pytest.raises(rt.FileError, match="holds a NUL"):
        read("a,b\n1,2\n".encode("utf-16-le"), encoding="utf-8")
    with pytest.raises(rt.FileError, match=r"'1\.5' in row 2, which is not whole"):
        column("1", "1.5", colClasses="integer")
    with pytest.raises(rt.FileError, match=r"No such file|not f(ou|i)nd"):
        rt.read_csv("absent.csv")
    with pytest.raises(rt.LimitError, match="columns"):
        read("a," * 200_000)
    with pytest.raises(rt.LimitError, match="nearly empty"):
        read(",".join(f"c{n}" for n in range(5000)) + "\n" + "1,2\n" * 50_000, skip=0)


def test_headers():
    assert list(read('"",a\n1,x\n2,y\n')) == ["X", "a"]
    assert list(read("a,,c\n1,2,3\n4,5,6\n")) == ["a", "X", "c"]
    assert list(read("#,name\n1,x\n2,y\n")) == ["#", "name"]
    assert list(read("x,2019,2020\na,1,2\nb,3,4\n")) == ["x", "2019", "2020"]
    for title in ("Title", "Title,,"):
        with pytest.warns(rt.RtreeWarning, match="skip=1"):
            assert read(f"{title}\na,b,c\nx,y,z\nz,w,q\n").shape == (2, 3)
    with pytest.raises(rt.FileError, match="Line 2 has 3 cells"):
        read("a,b\n1,5,x\n")
    assert read("a,b\n").shape == (0, 2)
    with pytest.warns(rt.RtreeWarning, match="repeats 'a'"):
        assert list(read("a,a,a.1\n1,2,3\n")) == ["a", "a.2", "a.1"]
    with pytest.warns(rt.RtreeWarning, match="row names"):
        assert list(read("a,b\nr1,1,2\nr2,3,4\n")) == ["X", "a", "b"]
    with pytest.raises(rt.FileError, match="skip=0 or skip=1"):
        read("name,\nAnn,x\nBo,y\n")
    with pytest.raises(rt.FileError, match="header=False"):
        read("5.1,setosa\n4.9,setosa\n")
    assert read("5.1,a\n4.9,b\n", header=False)["V1"].tolist() == [5.1, 4.9]


def test_one_column():
    assert read("x\n1,5\n2,25\n")["x"].tolist() == [1.5, 2.25]
    assert read("full name\nAnn Lee\nBo\n")["full name"].tolist() == ["Ann Lee", "Bo"]


def test_a_level_called_total_is_data():
    assert len(read("brand,litres\nTotal,5\nShell,6\nTotal,7\n")) == 3
    assert len(read("brand,litres\nShell,6\nTotal,7\n", nrows=2)) == 2
    firms = "firm,value\n" + "".join(f"f{n},{n}\n" for n in range(1500))
    assert len(read(f"{firms}Total,{sum(range(1500)) + 1}\n")) == 1501
    with pytest.warns(rt.RtreeWarning, match="line 1502"):
        assert len(read(f"{firms}Total,{sum(range(1500))}\n")) == 1500


def test_a_last_line_that_could_be_a_note_or_a_row_is_refused():
    with pytest.raises(rt.FileError, match=r"Line 5.*nrows=2.*nrows=3"):
        read("city,n\nRome,1\nOslo,2\n\nNew York\n")


@pytest.mark.parametrize(
    "text",
    [
        "a,b\nN/A,?\n1,2\n3,4\n5,6\n",
        "dose\n<5\n10\n30\n50\n",
        "id,x\n1,2\n2,3\n3,4\nA17,\n",
        "id,x\n1,2\n2,3\n3,4\n?,\n",
        "city,n\nRome,1\nOslo,2\nBern,3\n\nNew York,\n",
        "a,b\nrefused,unsure\n1,2\n3,4\n5,6\n",
        "a,b\na,b\nb,a\na,a\nb,b\n",
        "plan,x\nbasic,2\nplus,3\nfree,1\nTotal,9\n",
    ],
)
@pytest.mark.filterwarnings("ignore:Column .* which is not a number")
def test_an_odd_first_or_last_row_is_still_data(text):
    assert len(read(text)) == 4


def test_r_s_arguments():
    frame = read(CLEAN, row_names=1, nrows=3, stringsAsFactors=True, colClasses={"vip": "NULL"})
    assert frame.index.tolist() == ["007", "012", "013"]
    assert frame["plan"].cat.categories.tolist() == ["basic", "None"]
    assert "vip" not in frame
    assert read(CLEAN, colClasses={"id": "numeric"})["id"][0] == 7
    assert read("x,y\n" + CLEAN, skip=1).shape == (4, 7)
    assert read("a  b\n1   2\n", sep=" ").to_numpy().tolist() == [[1, 2]]
    with pytest.raises(rt.ArgumentError, match="Did you mean 'plan'"):
        read(CLEAN, colClasses={"plans": "factor"})
    with pytest.raises(rt.UnknownArgumentError, match="na_strings"):
        read(CLEAN, na_string="")


@pytest.mark.parametrize("name", ["wa_churn", "car90", "airquality", "Zoo"])
@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}])
def test_public_data_come_back(name, style):
    frame = load(name).reset_index(drop=True)
    again = read(frame.to_csv(index=False, na_rep="NA", **style))
    assert list(again) == list(frame)
    for label in frame.select_dtypes(exclude="category"):
        np.testing.assert_allclose(again[label], frame[label], rtol=1e-15)
    assert_frame_equal(again.isna(), frame.isna())


@pytest.mark.parametrize("seed", range(40))
def test_any_well_formed_table_keeps_its_cells(seed):
    rng = random.Random(seed)
    pieces = ["a", "é", "男", ",", ";", "\t", "|", '"', "'", " ", "1", "\n", "#"]
    width, sep = rng.randint(2, 5), rng.choice(",;\t|")
    rows = [
        [str(n), *(f"<{''.join(rng.choices(pieces, k=rng.randint(0, 3)))}>" for _ in range(width))]
        for n in range(rng.randint(1, 9))
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=sep).writerows([[f"c{n}" for n in range(width + 1)], *rows])
    assert read(text.getvalue()).astype(str).to_numpy().tolist() == rows


def mangled(rng):
    content = rng.choice(list(SAME.values()))
    content = bytearray(content.encode() if isinstance(content, str) else content)
    pieces = [
        b",",
        b";",
        b'"',
        b"\n",
        b"\t",
        b" ",
        b"\0",
        b"\xff",
        b"NA",
        b"9" * 400,
        b"/",
        b"",
        b".",
    ]
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.choice([0, 1, 5, 60])] = rng.choice(pieces)
    return bytes(content)


def read_or_refuse(seed):
    rng = random.Random(seed)
    choices = {
        "header": [True, False],
        "sep": [",", " ", "\t", "."],
        "quote": ["", "'"],
        "dec": [",", "."],
        "nrows": [0, 2],
        "skip": [0, 1, 9],
        "colClasses": ["numeric", "Date", "logical", "factor", "NULL"],
    }
    options = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.1}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", rt.RtreeWarning)
        try:
            return read(mangled(rng), **options)
        except rt.RtreeError:
            return None


def test_mangled_files_are_read_or_refused_clearly():
    frames = [read_or_refuse(seed) for seed in range(200)]
    assert 50 < sum(frame is not None for frame in frames) < 200


def test_rounded_long_numbers_do_not_pass_for_exact_integers():
    read = rt.read_csv(io.StringIO("x\n12.0\n9007199254740995\n"), colClasses="numeric")
    assert read["x"].dtype == float


def test_a_quote_in_the_title_does_not_close_one_in_the_rows():
    with pytest.raises(rt.FileError, match="line 5 and is never closed"):
        read('Screens of 24"\n\na,b\n1,2\n3,"4\n')
