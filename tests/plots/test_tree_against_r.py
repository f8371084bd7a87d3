"""The text in R's styles of tree plot, against what reference/record.R saw R draw."""

import gzip
import json
import re
from functools import cache
from pathlib import Path

import pytest

import rtree as rt
from rtree.plots.tree_extras import extra_boxes
from rtree.plots.tree_style import PRP, checked_style
from tests.reference.datasets import load

RECORDED = json.loads(
    gzip.decompress((Path(__file__).parent / "reference/labels.json.gz").read_bytes())
)


@cache
def fitted(name):
    case = RECORDED[name]
    return rt.rpart(case["formula"], load(case["data"]), xval=0, **dict(case["settings"]))


def texts(ax):
    return [text.get_text() for text in ax.texts]


@pytest.mark.parametrize("name", RECORDED)
def test_each_extra_reads_as_in_r(name):
    fit = fitted(name)
    view = fit.plot_view(1 if fit.classes else None)
    for case in RECORDED[name]["nodes"]:
        boxes = extra_boxes(view, checked_style(PRP, {"varlen": 0, **case["call"]}))
        ours = [[boxes.headings[node], *boxes.details[node]] for node in fit.tree.preorder()]
        assert ours == [re.split("\n+", label) for label in case["labels"]], case["call"]


@pytest.mark.parametrize("name", RECORDED)
@pytest.mark.parametrize("under", [False, True])
def test_those_labels_are_drawn(name, under):
    call = {"extra": 106 if fitted(name).classes else 101, "under": under, "digits": 2}
    (labels,) = (case["labels"] for case in RECORDED[name]["nodes"] if case["call"] == call)
    parts = [label.replace("\n\n", "|", 1).replace("\n\n", "\n").split("|") for label in labels]
    assert {part for both in parts for part in both} <= set(
        texts(rt.rpart_plot(fitted(name), **call))
    )


@pytest.mark.parametrize("name", ["two", "three", "five", "price"])
def test_names_are_shortened_and_whole_cuts_rounded_as_in_r(name):
    for case in RECORDED[name]["splits"]:
        drawn = {text.replace("\n", "") for text in texts(rt.prp(fitted(name), **case["call"]))}
        assert set(case["labels"]) <= drawn, case["call"]


@pytest.mark.parametrize("name", ["two", "three", "five", "price", "exp"])
def test_text_reads_as_in_r(name):
    def without_cut(label):  # R rounds a cut to four digits, whatever that misplaces
        label = re.sub(r"(?<=< |>=).*", lambda cut: f"{float(cut[0]):.4g}", label)
        return re.sub(r"\s", "", label)

    for case in RECORDED[name]["text"]:
        rt.plot(fitted(name))
        call = {key.replace(".", "_"): value for key, value in case["call"].items()}
        drawn = texts(rt.text(fitted(name), **call))[: len(case["labels"])]
        assert sorted(map(without_cut, drawn)) == sorted(map(without_cut, case["labels"]))
