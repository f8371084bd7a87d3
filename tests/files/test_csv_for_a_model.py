"""A row is read alone as it is in the model's training file."""

import io
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import rtree as rt
from rtree.files.expected import expected_by
from rtree.files.reading import open_table
from rtree.scoring.scores import Scores

CITIES = ["東京", "大阪", "京都", "札幌", "福岡", "仙台"]


def training_file(low, high, sep="\t"):
    rows = [f"{cell}{sep}{y}" for cells, y in ((low, "no"), (high, "yes")) for cell in cells]
    return [f"x{sep}y", *rows * 10]


def as_file(lines, encoding="utf-8"):
    return io.BytesIO("\n".join(lines).encode(encoding))


def fit_on(lines, **options):
    data = rt.read_csv(as_file(lines, options.get("encoding", "utf-8")), **options)
    return rt.rpart("y ~ x", data, xval=0, minsplit=2)


def predictions(fit, file):
    content = file.read()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "new.csv")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_table(path, expected_by(fit)) as table:
            [(_, added)] = Scores(fit, table, unseen="error").batches()
    return added["prediction"].tolist()


CASES = {
    "decimal comma": (training_file(["500", "550,5"], ["4.540", "4.590,5"]), {}),
    "decimal point": (training_file(["4.540", "1.5"], ["500", "1,250"]), {}),
    "stated mark": (training_file(["500"], ["4.540"], ";"), {"dec": ","}),
    "day first": (training_file(["12/01/2024", "31/01/2024"], ["01/12/2024"]), {}),
    "month first": (training_file(["01/12/2024", "01/31/2024"], ["12/01/2024"]), {}),
    "century": (training_file(["1/31/55"], ["1/2/05"]), {"earliest_year": 1930}),
    "zones": (training_file(["2024-01-01T23:00+05:00"], ["2024-01-01T20:00Z"]), {}),
    "shift_jis": (training_file(CITIES[:3], CITIES[3:]), {"encoding": "shift_jis"}),
    "gbk that is valid UTF-8": (training_file(["男"], ["女"]), {"encoding": "gbk"}),
    "utf-16": (training_file(["a"], ["é"]), {"encoding": "utf-16-le"}),
    "missing": (training_file(["5", "6", "-99"], ["1"]), {"na_strings": "-99"}),
    "NA as a level": (training_file(["EU", "AS"], ["NA"]), {"na_strings": ""}),
    "case": (training_file(["Polish"], ["polish"]), {"colClasses": "character"}),
    "codes": (training_file(["007"], ["7"]), {}),
    "spaces": (training_file(["1"], ["2"], " "), {"sep": " "}),
    "per cent": (training_file(["0", "5%"], ["150%"]), {}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_row_scores_alone_as_in_its_file(case, tmp_path):
    lines, options = CASES[case]
    rt.save(fit_on(lines, **options), tmp_path / "model")
    fit, encoding = rt.load(tmp_path / "model"), options.get("encoding", "utf-8")
    for line in set(lines[1:]):
        expected = ["yes" if line.endswith("yes") else "no"]
        assert predictions(fit, as_file([lines[0], line], encoding)) == expected
        alone = rt.read_csv(as_file([lines[0], line], encoding), like=fit)
        assert fit.predict_classes(alone).tolist() == expected


def test_a_file_that_shows_another_form_is_read_in_it():
    fit = fit_on(CASES["decimal comma"][0])
    assert predictions(fit, as_file(["x\tz", "4.540\t1", "4590.5\t1"])) == ["no", "yes"]
    assert predictions(fit, as_file(["x\tz", "4.540\t0.5"])) == ["no"]
    assert predictions(fit, as_file(["x,z", "4.540,1"])) == ["no"]
    assert predictions(fit, as_file(["x", "4.540"])) == ["yes"]
    fit = fit_on(CASES["day first"][0])
    assert predictions(fit, as_file(["x", "12/01/2024", "01/31/2024"])) == ["yes", "no"]
    fit = fit_on(CASES["shift_jis"][0], encoding="shift_jis")
    for encoding in ("utf-8-sig", "utf-16"):
        assert predictions(fit, as_file(["x", CITIES[-1]], encoding)) == ["yes"]


def test_a_column_in_a_form_of_its_own_keeps_it():
    lines = ["a;b;x;y", *["0,5;0,5;1.5;no", "0,5;0,5;4.540;no", "0,5;0,5;500;yes"] * 10]
    assert predictions(fit_on(lines), as_file([lines[0], lines[2]])) == ["no"]


def test_without_a_training_file_what_is_open_is_refused():
    fit = rt.rpart("y ~ x", {"x": [1, 5000] * 20, "y": ["no", "yes"] * 20})
    with pytest.raises(rt.FileError, match="dec="):
        predictions(fit, as_file(["x\tz", "4.540\t1"]))
    with pytest.raises(rt.FileError, match="encoding="):
        predictions(fit, as_file(["x,z", "1,Genève"], "cp1252"))


def test_a_percentage_without_its_sign_is_refused():
    with pytest.raises(rt.FileError, match="fitted on percentages"):
        predictions(fit_on(CASES["per cent"][0]), as_file(["x", "15"]))


@pytest.mark.parametrize(
    "values",
    [
        pd.to_datetime(["2024-01-01 10:00", "2024-01-01 12:00"]).tz_localize("Asia/Tokyo"),
        pd.to_timedelta(["1h", "3 days"]),
        pd.Categorical([0.5, 1.5]),
        pd.array([True, False]),
    ],
)
def test_a_model_fitted_on_a_frame_scores_its_export(values):
    data = pd.DataFrame({"x": values, "y": ["no", "yes"]})
    fit = rt.rpart("y ~ x", pd.concat([data] * 20, ignore_index=True))
    assert predictions(fit, io.StringIO(data.to_csv(index=False))) == ["no", "yes"]


def test_names_may_differ_in_the_signs_between_their_words():
    fit = rt.rpart("y ~ .", {"Monthly Fee": [1, 2], "q1_1": [1, 2], "y": [1, 2]})
    frame = rt.read_csv(as_file(["monthlyFee,Q1.1,q11", "1,2,3"]), like=fit)
    assert list(frame) == ["Monthly Fee", "q1_1", "q11"]
