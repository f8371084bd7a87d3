import json
import subprocess
import sys
from html import escape

import pytest

import rtree as rt
from rtree.printing.matrix import Matrix

# A shell changes the interpreter for good, so it gets one of its own.
RUN_CELLS = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

shell, shown = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False})), []
for cell in sys.argv[1:]:
    with capture_output(display=False) as captured:
        shell.run_cell(cell, store_history=True).raise_error()
    shown.append(captured.stdout)
print(json.dumps(shown))
"""


def test_a_notebook_shows_what_was_printed_once(tmp_path, monkeypatch):
    pytest.importorskip("IPython")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    times_shown = {
        "import rtree as rt; fit = rt.rpart('Species ~ .', data=rt.data('iris'))": 0,
        "rt.printcp(fit)": 1,
        "table = rt.printcp(fit)": 1,
        "table": 1,
        "again = rt.printcp(fit); again": 2,
        "kept = [rt.printcp(fit)]": 1,
        "kept[0]": 1,
        "rt.printcp(fit).head(1)": 2,
        "rt.path_rpart(fit, 2)": 1,
        "rt.path_rpart(fit, 2, print_it=False)": 1,
        "assert table.equals(fit.cptable)": 0,
    }
    command = [sys.executable, "-c", RUN_CELLS, *times_shown]
    shown = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    counts = [text.count("nsplit") + text.count("Petal.Length< 2.45") for text in shown]
    assert counts == list(times_shown.values())


def test_a_script_gets_the_plain_results():
    fit = rt.rpart("Species ~ .", data=rt.data("iris"))
    assert type(rt.printcp(fit)) is Matrix
    assert type(rt.path_rpart(fit, 2)) is dict


def test_rules_show_whole_and_stay_text():
    data = rt.data("mlc_churn").rename(columns={"total_day_minutes": "<b>$day$</b>"})
    fit = rt.rpart("churn ~ .", data=data, cp=-1, xval=0)
    rules = rt.rpart_rules(fit)
    assert len(rules) > 60
    for table in (rules, rules.sort_values("n"), rules[["rule"]].head(9), rules.reset_index()[:9]):
        html, text = table._repr_html_(), repr(table)
        assert all(escape(rule, quote=False) in html and rule in text for rule in table["rule"])
        assert "<b>" not in html
        assert "mathjax_ignore" in html
    by_row = rules.loc[fit.predict(data, type="node")]
    assert len(repr(by_row).splitlines()) < 20
    assert by_row._repr_html_().count("<tr") < 20
