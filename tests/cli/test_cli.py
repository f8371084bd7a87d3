import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.cli import main
from rtree.cli.parser import LEARNERS
from rtree.models.single_tree import TreeFit
from tests.files.fits import CLASSES, NUMBERS, customers, fit_of

R_FILES = Path(__file__).parents[1] / "files" / "reference"
HEADER = "id,minutes,calls,plan,size,vip,joined"
NEW = f"""{HEADER}
007,250.50,6,basic,L,TRUE,2020-03-01
012,,0,None,S,FALSE,2020-12-31
"""


@pytest.fixture
def score(run):
    def score(text, *options, fit="forest", sep=","):
        rt.save(fit_of(fit), "model")
        Path("new.csv").write_text(text, encoding="utf-8", newline="")
        status, _, errors = run("score", "model", "new.csv", "-o", "scores.csv", *options)
        if status:
            return errors
        with open("scores.csv", encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, delimiter=sep))

    return score


def cells(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize("learner", [name for name, own in LEARNERS.items() if own.classifies])
def test_fit_then_score_gives_the_library_s_predictions(run, learner):
    options = ["--set", "family=binomial"] if learner == "glm" else ["--seed", "1"]
    formula = "churn ~ calls + minutes" if learner == "glm" else CLASSES
    assert run("fit", "train.csv", formula, "-l", learner, "-o", "model", *options)[0] == 0
    status, output, errors = run("score", "model", "train.csv")
    unscored = "rtree: warning: Could not score 9 rows: minutes is missing in 9.\n"
    assert (status, errors) == (0, unscored if learner == "glm" else "")
    scores, fit = rt.read_csv(io.StringIO(output)), rt.load("model")
    data = rt.read_csv("train.csv")
    np.testing.assert_allclose(scores["prob_yes"], fit.predict(data, type="prob")["yes"], 1e-14)
    classes = fit.predict(data, type="class").astype(object).fillna("")
    assert scores["prediction"].tolist() == classes.tolist()
    assert ("reason" in scores) == isinstance(fit, TreeFit)


def test_fit_passes_on_settings_and_prunes(run):
    settings = ["--set", "maxdepth=2", "--set", "parms={'split': 'information'}", "--prune", "0.3"]
    status, output, _ = run("fit", "train.csv", CLASSES, "-o", "model", *settings)
    fit = rt.rpart(CLASSES, data=customers(), maxdepth=2, parms={"split": "information"})
    assert status == 0
    assert repr(fit.prune(cp=0.3)) in output


def rare_churn(seed, n_rows=5000):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc"))
    chance = np.minimum(0.01 * np.exp(1.2 * data["a"]), 0.4)
    return data.assign(churn=np.where(rng.random(n_rows) < chance, "yes", "no"))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("options", [(), ("--prune", "1se")])
def test_a_rare_class_gives_a_tree_that_ranks(run, seed, options):
    rare_churn(seed).to_csv("rare.csv", index=False)
    status, _, errors = run("fit", "rare.csv", "churn ~ .", "-o", "model", *options)
    assert status == 0
    assert "classes counting equally" in errors
    new = rare_churn(99, 20_000)
    scores = rt.load("model").predict_probabilities(new)["yes"]
    assert rt.roc(new["churn"], scores).auc > 0.68
    assert scores.mean() == pytest.approx(0.02, abs=0.005)


def test_a_bare_root_gives_no_call_list(run):
    rare_churn(0).to_csv("rare.csv", index=False)
    assert "same score" in run("fit", "rare.csv", "churn ~ .", "-o", "model", "--set", "cp=1")[2]
    status, output, errors = run("score", "model", "rare.csv", "--sort", "yes")
    assert (status, output) == (1, "")
    assert "nothing to sort by" in errors
    assert "same score" in run("score", "model", "rare.csv")[2]


def test_every_row_is_written_and_those_without_a_score_are_counted(run):
    rt.save(rt.glm("churn ~ minutes + plan", "binomial", customers()), "model")
    Path("new.csv").write_text("minutes,plan\n200,basic\n,\n\n,basic\n100,gold\n300,None\n,\n\n\n")
    status, output, errors = run("score", "model", "new.csv", "-o", "scores.csv")
    assert (status, output) == (0, "Wrote 7 rows to scores.csv, 5 of them without a score\n")
    assert "empty in 3; minutes is missing in 1; plan has a level that the model never" in errors
    lines = Path("scores.csv").read_text().splitlines()[1:]
    assert lines[1:5] + lines[6:] == [",,,,", ",,,,", ",basic,,,", "100,gold,,,", ",,,,"]
    sorted_lines = run("score", "model", "new.csv", "--sort", "yes")[1].splitlines()[1:]
    assert sorted_lines[:2] == [lines[5], lines[0]]


def test_a_blank_outcome_is_not_a_class(run):
    customers().assign(churn=customers().churn.mask(lambda y: y.index < 5)).to_csv("blanks.csv")
    assert run("fit", "blanks.csv", "churn ~ calls", "-o", "model")[0] == 0
    assert rt.load("model").schema.response.levels == ("no", "yes")


def test_cells_stay_as_typed_and_a_tree_gives_its_reason(score):
    rows = score(NEW, fit="rpart")
    assert [",".join(list(row.values())[:7]) for row in rows] == NEW.splitlines()[1:]
    assert list(rows[0])[7:] == ["prediction", "prob_no", "prob_yes", "reason"]
    assert cells(rows, "prediction") == ["yes", "no"]
    assert cells(rows, "reason") == fit_of("rpart").reasons(rt.read_csv("new.csv")).tolist()


@pytest.mark.parametrize("fit", ["rpart_anova", "forest_regression"])
def test_a_regression_adds_its_number(score, fit):
    predicted = list(map(float, cells(score(NEW, fit=fit), "prediction")))
    np.testing.assert_allclose(predicted, fit_of(fit).predict(rt.read_csv("new.csv")), 1e-14)


def test_the_output_keeps_the_separator_and_the_decimal_mark(score):
    expected = cells(score(NEW), "prob_yes")
    rows = score(NEW.replace(",", ";").replace(".", ","), sep=";")
    assert cells(rows, "minutes") == ["250,50", ""]
    assert cells(rows, "prob_yes") == [cell.replace(".", ",") for cell in expected]


def test_names_and_levels_may_differ_in_case(score):
    expected = cells(score(NEW), "prob_yes")
    respelled = NEW.replace(HEADER, HEADER.upper()).replace("basic", "Basic")
    assert cells(score(respelled, "--unseen", "error"), "prob_yes") == expected


def test_a_model_fitted_on_padded_labels_finds_them(run):
    rt.save(rt.id3("y ~ g", data={"g": [" a", " b"] * 5, "y": ["no", "yes"] * 5}), "model")
    Path("new.csv").write_text("n,g\n1, a\n2, b\n")
    status, output, errors = run("score", "model", "new.csv")
    assert (status, errors) == (0, "")
    assert rt.read_csv(io.StringIO(output))["prediction"].tolist() == ["no", "yes"]


def test_columns_are_typed_by_the_model(run):
    Path("codes.csv").write_text("code,y\n" + "01,a\n1,b\nx,b\n" * 20)
    Path("new.csv").write_text("code,when\n01,01/02/2024\n1,03/04/2024\n")
    assert run("fit", "codes.csv", "y ~ code", "-o", "model", "--text", "code")[0] == 0
    status, output, errors = run("score", "model", "new.csv")
    assert (status, errors) == (0, "")
    assert [line.split(",")[2] for line in output.splitlines()[1:]] == ["a", "b"]


@pytest.mark.parametrize(
    "cell",
    ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1", "a;=1", "a\n=1"],
)
def test_text_cannot_become_a_formula(score, cell):
    rows = score(NEW.replace("007", f'"{cell}"').replace("id", "=id", 1).replace("012", "-1.5"))
    written = rows[0]["'=id"]
    assert written.replace("'", "") == cell.replace("'", "")
    assert not any(part.strip()[0] in "=+-@＝" for part in written.replace(";", "\n").split("\n"))
    assert rows[1]["'=id"] == "-1.5"


def test_sorting_rescoring_and_no_rows(score):
    assert cells(score(NEW, "--sort", "no"), "id") == ["012", "007"]
    again = score(Path("scores.csv").read_text())
    assert cells(again, "prob_yes.1") == cells(again, "prob_yes")
    assert score(HEADER + "\n") == []
    assert score(HEADER + "\n", fit="rpart") == []


def test_an_unseen_level_is_reported_once(run):
    rt.save(fit_of("id3"), "model")
    Path("new.csv").write_text(NEW.replace("basic", "gold"))
    status, _, errors = run("score", "model", "new.csv")
    assert status == 0
    assert errors.count("\n") == 1
    assert errors.startswith("rtree: warning: ")
    assert "'gold'" in errors


def test_a_model_fitted_in_r_scores_a_file(run):
    case = rt.readRDS(R_FILES / "rpart_odd.RData")
    case["newdata"].to_csv("new.csv", index=False)
    status, output, errors = run("score", str(R_FILES / "rpart_odd.RData"), "new.csv")
    assert (status, errors) == (0, "")
    scores = rt.read_csv(io.StringIO(output))
    np.testing.assert_allclose(scores["prob_TRUE"], case["predicted"]["TRUE"], rtol=1e-14)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NEW.replace("250.50", "many"), "'many' in row 1, which is not a number"),
        (NEW.replace("2020-03-01", "43891"), "which is not a date. If it is a spreadsheet's"),
        (NEW.replace("2020-03-01", "01/03/2020"), "Pass --day-first or --month-first."),
        (NEW.replace("minutes", "minuets"), "no column 'minutes'. Did you mean 'minuets'?"),
    ],
)
def test_a_failed_score_leaves_the_earlier_output(score, text, message):
    score(NEW)
    earlier = Path("scores.csv").read_bytes()
    assert message in score(text)
    assert Path("scores.csv").read_bytes() == earlier


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "absent.csv", CLASSES, "-o", "model"], "Cannot read absent.csv: "),
        (["fit", "train.csv", "churn ~ cals", "-o", "model"], "Did you mean 'calls'"),
        (["fit", "train.csv", CLASSES, "-o", "model", "--set", "minspilt=2"], "minsplit"),
        (["fit", "train.csv", CLASSES, "-o", "model", "--set", "deep"], "maxdepth=4"),
        (["fit", "train.csv", NUMBERS, "-o", "model", "-l", "glm", "--prune", "1se"], "single"),
        (["fit", "train.csv", CLASSES, "-o", "absent/model"], "no folder"),
        (["fit", "train.csv", CLASSES, "-o", "./train.csv"], "would replace the input"),
        (["report", "train.csv", CLASSES, "-o", "train.csv"], "would replace the input"),
        (["score", "train.csv", "x.csv", "-o", "train.csv"], "would replace the input"),
        (["score", "train.csv", "train.csv"], "not an rtree model file"),
    ],
)
def test_a_failure_is_one_line(run, folder, arguments, message):
    before = Path("train.csv").read_bytes()
    status, output, errors = run(*arguments)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors
    assert [path.read_bytes() for path in folder.iterdir()] == [before]


def test_a_misused_command_is_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["fit", "train.csv"])
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(("failure", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 1)])
def test_interruptions_and_faults_show_no_traceback(run, monkeypatch, failure, status):
    def fail(*_):
        raise failure

    monkeypatch.setattr("os.fsync", fail)
    result, _, errors = run("fit", "train.csv", CLASSES, "-o", "model")
    assert (result, errors.count("\n")) == (status, 1)
    assert not Path("model").exists()


def test_report_writes_a_page(run):
    arguments = ["train.csv", CLASSES, "-o", "page.html", "--ntree", "20", "--title", "Spring"]
    status, output, _ = run("report", *arguments, "--seed", "1", "--cost", "1", "--benefit", "5")
    assert status == 0
    assert output.endswith("Wrote page.html\n")
    assert "Spring" in Path("page.html").read_text(encoding="utf-8")


def test_help_needs_no_heavy_import():
    command = [sys.executable, "-X", "importtime", "-m", "rtree", "score", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "rtree score churn.rtree new.csv" in result.stdout
    assert "numpy" not in result.stderr


@pytest.mark.parametrize("name", ["rare.csv", "rare.parquet"])
def test_fit_streams_a_table_that_is_larger_than_memory(folder, run, name):
    frame = rt.data("mlc_churn").iloc[:, 3:].astype({"churn": str})
    rt.write_data(frame[(frame["churn"] == "no") | (frame.index % 12 == 0)], name)
    command = "fit", name, "churn ~ total_day_minutes + total_eve_minutes", "-o", "m"
    streamed = run(*command, "--memory", "50KB")
    assert streamed == run(*command)
    assert "classes counting equally" in str(streamed)
    assert "in memory, and the limit" in str(run(*command, "--learner", "ctree", "--memory", "1KB"))
