"""Fits and functions against R's recorded output."""

import gzip
import json
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rtree as rt
from rtree.printing.cart_labels import abbreviate
from tests.models.cart.comparison import differences, fit_case
from tests.reference.datasets import load

FITS = json.loads(gzip.decompress((Path(__file__).parent / "reference/fits.json.gz").read_bytes()))


@pytest.mark.parametrize("name", FITS)
def test_fit_equals_r(name):
    case, expected = FITS[name]["case"], FITS[name]["expected"]
    data = load(case["dataset"])
    if case["cycle"]:
        case = case | {"weights": np.resize(case["cycle"], len(data))}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*may only identify", rt.RtreeWarning)
        fit = fit_case(case, data)
    assert differences(fit, case, data.head(200), expected, rtol=1e-12) == []


def test_residuals(recorded, kyphosis, cars):
    expected, fit = recorded["residuals"], rt.rpart("Kyphosis ~ .", kyphosis)
    for kind in ("usual", "pearson", "deviance"):
        assert_allclose(rt.residuals(fit, kind), expected[kind], rtol=1e-12)
    assert_allclose(rt.rpart("Price ~ .", cars).residuals("pearson"), expected["anova"], rtol=1e-12)
    survival = rt.rpart("Surv(pgtime, pgstat) ~ .", load("stagec"))
    assert_allclose(survival.residuals(), expected["exp"], rtol=1e-12)


def test_matrix_and_default_predictions(recorded, kyphosis):
    fit, expected = rt.rpart("Kyphosis ~ .", kyphosis), np.array(recorded["matrix"])
    assert_allclose(fit.predict(kyphosis, type="matrix"), expected, rtol=1e-12)
    assert_allclose(fit.predict(), expected[:, 3:5], rtol=1e-12)
    assert (fit.predict(type="class").cat.codes + 1 == expected[:, 0]).all()


def test_labels(recorded, cars):
    fit = rt.rpart("Price ~ .", cars)
    for length, expected in enumerate(recorded["labels"]):
        assert rt.labels(fit, minlength=length).tolist() == expected
    assert rt.labels(fit, pretty=True).tolist() == recorded["labels"][4]
    assert rt.labels(fit, collapse=False).to_numpy().tolist() == recorded["sides"]


def test_abbreviations(recorded):
    names = recorded["abbreviations"]["names"]
    assert [abbreviate(names, n) for n in range(2, 8)] == recorded["abbreviations"]["short"]


def test_printouts_with_options(recorded, cars, capsys):
    rt.set_seed(1)
    rt.sample(81)  # the recording fits another tree first
    fit = replace(rt.rpart("Price ~ .", cars), call="rpart()")
    assert fit.to_string(1, 1, 0.05, 4).split("\n") == recorded["short_print"]
    assert fit.summary(cp=0.1, digits=3).split("\n") == recorded["short_summary"]
    assert repr(rt.snip_rpart(fit, [2, 7])).split("\n") == recorded["snipped"]
    assert list(rt.path_rpart(fit, [5, 6])) == [5, 6]
    assert capsys.readouterr().out.splitlines() == recorded["path"]


def test_all_of_xpred(recorded, kyphosis):
    fit = rt.rpart("Kyphosis ~ .", kyphosis)
    table = rt.xpred_rpart(fit, np.arange(81) % 5, return_all=True)
    assert_allclose(table, np.reshape(recorded["all_xpred"], table.shape), rtol=1e-12)


def test_over_a_thousand_event_times(recorded):
    rt.set_seed(2)
    data = {"x": rt.runif(3000), "u": rt.runif(3000)}
    fit = rt.rpart("Surv(u * (1 + x), u > 0) ~ x", data, xval=0)
    assert_allclose(fit.cptable, recorded["many_events"], rtol=1e-12)
