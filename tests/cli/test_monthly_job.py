"""The monthly job, from the commands of the manual as they are written there."""

import io
import os
import re
import shlex
import signal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rtree as rt
from tests.cli.months import month
from tests.sql import databases

MANUAL = Path(__file__).parents[2] / "docs" / "command-line.md"
COMMANDS = re.findall(r"^rtree (.*)", MANUAL.read_text(encoding="utf-8"), re.MULTILINE)[:4]
REPORT, SCORE, SQL, CHECK = map(shlex.split, COMMANDS)


def history():
    months = pd.date_range("2025-10-01", periods=5, freq="MS")
    return pd.concat(
        month(n, 600).assign(month=start, customer=[f"{300 * n + k:06}" for k in range(600)])
        for n, start in enumerate(months)
    )


def write_untidy_workbook(rows, path):
    book = openpyxl.Workbook()
    cells = rows.astype({"calls": str}).to_numpy().tolist()
    total = ["Total", rows["monthly_fee"].sum()]
    for row in [["Customer history"], [], list(rows), *cells[:9], [], *cells[9:], total]:
        book.active.append([None, *row])
    book.active.merge_cells("B1:E1")
    book.save(path)


def test_from_a_workbook_to_a_checked_call_list(run):
    march = month(9, 900)
    write_untidy_workbook(history(), "history.xlsx")
    march.drop(columns="churn").astype({"plan": "category"}).to_parquet("march.parquet")
    settled = march.assign(churn=march["churn"].str.upper().mask(march.index < 90))
    text = settled.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    Path("march_with_outcomes.csv").write_bytes(f"March\r\n\r\n{text}\r\n".encode("utf-8-sig"))

    rt.set_seed(1)
    status, output, errors = run(*REPORT)
    assert (status, errors.count("\n")) == (0, 1), errors
    assert "the total of the rows above it" in errors
    assert output.endswith("Wrote churn.html and churn.rtree\n")

    result = run(*SCORE)
    calls = rt.read_data("calls.xlsx").set_index("customer")
    said = f"Wrote 500 rows to calls.xlsx, the best of 900 ({calls['flag'].sum()} flagged)\n"
    assert result == (0, said, "")
    assert calls["expected_gain"].is_monotonic_decreasing
    assert calls["flag"].any()
    np.testing.assert_allclose(
        calls["expected_gain"], calls.eval("prob_yes * 0.3 * monthly_fee - 10")
    )

    # The database gets the same month from an untidier file, with a column renamed.
    export = march.drop(columns="churn").rename(columns={"calls": "tickets"})
    export = export.rename(columns=lambda name: name.title().replace("_", ""))
    export["MonthlyFee"] = export["MonthlyFee"].map("{:.2f} €".format).str.replace(".", ",")
    export.to_csv("march.csv", sep=";", index=False, encoding="cp1252")
    load = "load churn.rtree march.csv --encoding cp1252 --table customers --rename Tickets=calls"
    engine = "postgres" if databases.POSTGRES else "duckdb"
    scripts = [run(*command, "--dialect", engine) for command in (load.split(), SQL)]
    assert [(status, errors) for status, _, errors in scripts] == [(0, "")] * 2
    scored = databases.run_after(engine, *(text for _, text, _ in scripts)).set_index("Customer")
    columns = ["prob_yes", "flag", "expected_gain"]
    in_order = scored.loc[calls.index, columns].astype(float)
    np.testing.assert_allclose(in_order, calls[columns].astype(float), 1e-12, 1e-12)
    assert scored["expected_gain"].drop(calls.index).max() <= in_order["expected_gain"].min()

    status, output, errors = run(*CHECK)
    assert (status, errors) == (0, "")
    assert "in 810 rows with an outcome; 90 more have none yet" in output
    assert output == f"{rt.check(rt.load('churn.rtree'), settled)!r}\n"


def test_the_report_s_other_options(run):
    rt.write_data(month(0, 600).drop(columns="customer"), "train.xlsx")
    month(1, 300).to_csv("test.csv", index=False)
    options = "--sheet 1 --test test.csv --unit subscriber --currency € --capacity 20 --seed 1"
    options += " --cost 5 --benefit 30 --ntree 20 -o page.html --model model"
    assert run("report", "train.xlsx", "churn ~ .", *options.split())[::2] == (0, "")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "subscriber" in page
    assert "€" in page
    assert rt.load("model").policy.promised.n_rows == 300
    assert run("score", "model", "test.csv")[1].count("\n") == 21


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report train.csv y~. -o a --model ./a", "replace the other output"),
        ("report train.csv y~. -o a --model A", "replace the other output"),
        ("report train.csv y~. -o a --model train.csv", "replace the input"),
        ("report absent.csv y~. -o train.csv --test train.csv", "replace the input"),
        ("report train.csv y~. -o a --model absent/m", "no folder"),
        (
            "report train.csv churn~. -o a --cost 1 --value spend --save-rate 30",
            "--save-rate is a share",
        ),
        ("sql train.csv -o train.csv", "replace the input"),
        ("score model . -o scores.parquet", "part of the input"),
        ("score model train.csv -o scores.xls", "name a .csv, .xlsx or .parquet"),
    ],
)
def test_outputs_and_options_are_checked_before_the_work(run, folder, arguments, message):
    status, output, errors = run(*arguments.split())
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors
    assert [path.name for path in folder.iterdir()] == ["train.csv"]


def test_sql_is_the_library_s(run):
    rt.save(fit := rt.rpart("churn ~ plan + calls", rt.read_csv("train.csv")), "model")
    assert run("sql", "model")[1].strip() == rt.to_sql(fit).strip()
    options = ["--dialect", "duckdb", "--table", "a.b", "--prefix", "p_", "-o", "q.sql"]
    assert run("sql", "model", *options) == (0, "Wrote q.sql\n", "")
    query = rt.to_sql(fit, "a.b", "duckdb", prefix="p_")
    assert Path("q.sql").read_text(encoding="utf-8").strip() == query.strip()
    assert "Did you mean 'postgres'" in run("sql", "model", "--dialect", "postgers")[2]


def test_a_test_workbook_asks_for_its_own_option(run):
    with pd.ExcelWriter("test.xlsx") as book:
        for name in "ab":
            month(0, 3).to_excel(book, sheet_name=name)
    errors = run("report", "train.csv", "churn ~ .", "-o", "a", "--test", "test.xlsx")[2]
    assert "as in --test-sheet 'a'" in errors


def test_the_gap_above_a_note_is_no_row(run):
    rt.save(rt.rpart("churn ~ calls", rt.read_csv("train.csv")), "model")
    Path("new.csv").write_text("id,calls\na,1\nb,5\n\nSource: billing\n")
    _, output, errors = run("score", "model", "new.csv")
    assert (output.count("\n"), errors.count("\n")) == (3, 1)


def test_renamed_columns(run):
    rt.save(rt.glm("churn ~ calls + monthly_fee", "binomial", month(0)), "model")
    Path("new.csv").write_text("Tickets,Fee (EUR)\n3,50\n")
    errors = run("score", "model", "new.csv")[2]
    assert "no column 'calls', 'monthly_fee'. If a column has another name, pass --rename" in errors
    renames = ["--rename", "Tickets=calls", "--rename", "Fee (EUR) = Monthly Fee"]
    scores = rt.read_csv(io.StringIO(run("score", "model", "new.csv", *renames)[1]))
    expected = rt.load("model").predict_probabilities({"calls": [3], "monthly_fee": [50]})
    assert list(scores)[:2] == ["Tickets", "Fee (EUR)"]
    assert scores["prob_yes"][0] == expected["yes"][0]
    assert "Did you mean 'Tickets'" in run("check", "model", "new.csv", "--rename", "Ticket=a")[2]


@pytest.mark.skipif(os.name != "posix", reason="Windows ends a process without a signal")
def test_a_job_that_is_killed_leaves_no_draft(run, folder, monkeypatch):
    def kill(_):
        assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("os.fsync", kill)
    with pytest.raises(SystemExit, match="143"):
        run("fit", "train.csv", "churn ~ calls", "-o", "model")
    assert [path.name for path in folder.iterdir()] == ["train.csv"]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
