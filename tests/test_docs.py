"""The README, the manual and the vignettes run. Building the site checks their links."""

import inspect
import re
import runpy
from pathlib import Path

import pytest

import rtree as rt
from docs import list_learners

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]
VIGNETTES = sorted((ROOT / "vignettes").glob("*.py"))
CHURN = ROOT / "vignettes" / "churn.py"
TELCO = ROOT / "vignettes" / "telco.py"


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def file_name(path):
    return path.name


def words_printed_by(vignette, capsys):
    runpy.run_path(str(vignette), run_name="__main__")
    return " ".join(capsys.readouterr().out.split())


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
@pytest.mark.usefixtures("empty_folder")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=file_name)
def test_a_pages_examples_run_in_order(page):
    names = {}
    for number, example in enumerate(examples(page), start=1):
        exec(compile(example, f"{page.name}, example {number}", "exec"), names)


@pytest.mark.slow
@pytest.mark.parametrize("vignette", sorted({*VIGNETTES} - {CHURN, TELCO}), ids=file_name)
def test_a_vignette_runs_and_draws(vignette, empty_folder):
    runpy.run_path(str(vignette), run_name="__main__")
    assert list(empty_folder.glob("output/*.png"))


def test_the_churn_vignette_prints_rs_figures(empty_folder, capsys):
    printed = words_printed_by(CHURN, capsys)
    for figures in [
        "3519 training rows, 1481 test rows",
        "variables tried at each split: 4 ",
        "error rate: 4.32%",
        "yes 379 126 ",
        "no 26 2988 ",
        "yes 155 16 no 47 1263",
        "number_customer_service_calls 94.0066499 74.47364853 97.932281",
        "number_customer_service_calls 99.18770",
        "xstd 1 0.087129 ",
    ]:
        assert figures in printed
    assert re.search(r" 9 0\.010000 15 0\.30099 0\.37030 0\.026349 The plots", printed)
    assert len(list(empty_folder.glob("output/*.png"))) == 3


def test_the_telco_vignette_prints_rs_figures(empty_folder, capsys):
    printed = words_printed_by(TELCO, capsys)
    for figures in [
        "X-squared = 1179.5, df = 2",
        "2 4910 4105.3 3 1.5161 0.6786",
        "contract 1.472456 2 1.101566",
        "5 0.005000 8 0.70817 0.74714 0.021387",
        "error rate: 20.31%",
        "0.002673797 0.8158973 0.7385892 0.7769121",
        "No 1172 152 Yes 376 408",
        "Z = 0.44156, p-value = 0.6588",
    ]:
        assert figures in printed
    assert len(list(empty_folder.glob("output/*.png"))) == 3


def test_every_public_name_is_in_the_reference():
    assert set(rt.__all__) <= set(re.findall(r"`(\w+)`", read("docs/reference.md")))


def test_the_tables_of_arguments_match_the_signatures():
    _, _, tables = read("docs/r-to-python.md").partition("## Base R")
    rows = re.findall(r"^\|.*?\|(.*?)\|.*\|$", tables, re.MULTILINE)
    calls = re.findall(r"`(\w+)\(([\w*, ]*)\)`", " ".join(rows))
    assert calls
    for name, listed in calls:
        real = list(inspect.signature(getattr(rt, name)).parameters)
        if name == "rpart":  # Its controls are listed once, under rpart_control.
            controls = inspect.signature(rt.rpart_control).parameters
            real = [each for each in real if each not in controls]
        assert listed.replace("*", "").split(", ") == real, name


@pytest.mark.parametrize("name", list_learners.WRITTEN)
def test_the_learners_are_listed_as_the_registry_has_them(name):
    text = (ROOT / name).read_text("utf-8")
    assert list_learners.WRITTEN[name](text) == text, "Run python -m docs.list_learners"
