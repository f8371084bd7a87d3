"""Whole numbers as levels keep all their digits."""

from contextlib import suppress

import pandas as pd
import pytest

import rtree as rt
from rtree.cli import main
from tests.sql.databases import assert_agrees


def accounts(numbers):
    return pd.DataFrame({"x": numbers * 20, "y": ["no", "yes", "no", "yes"] * 20})


LONG = accounts([2**60 + step for step in range(4)])
ROUND = accounts([5, 100000, 200000, 3000000])


@pytest.mark.parametrize("data", [LONG, ROUND], ids=["long", "round"])
@pytest.mark.parametrize("term", ["factor(x)", "as.character(x)", "ordered(x)", "C(x)", "x"])
def test_every_way_out(data, term, tmp_path):
    fitted = data.astype({"x": "category"}) if term == "x" else data
    model, new, scores = (str(tmp_path / name) for name in ("m.rtree", "new.csv", "scores.csv"))
    rt.save(rt.rpart(f"y ~ {term}", data=fitted, xval=0), model)
    fit = rt.load(model)
    assert fit.predict(data, type="class").tolist() == data["y"].tolist()
    assert fit.predict(data.iloc[[1]], type="class").tolist() == ["yes"]
    data[["x"]].to_csv(new, index=False)
    assert not main(["score", model, new, "-o", scores])
    assert pd.read_csv(scores)["prediction"].tolist() == data["y"].tolist()
    if term in ("factor(x)", "x"):
        assert_agrees(fit, data)


def test_groups_stay_apart_and_what_would_merge_is_refused():
    assert len(rt.groupKFold(LONG["x"])) == 4
    with pytest.raises(rt.DataError, match="Categorical or text"):
        rt.rpart("x ~ y", data=LONG, method="class")
    with pytest.raises(rt.DataError, match="Categorical or text"):
        rt.rpart("y ~ factor(x)", data=LONG).predict(LONG.astype({"x": float}))


def test_an_integer_is_written_in_full_and_a_double_as_r_does():
    doubles = ROUND.astype({"x": float})
    fit = rt.rpart("y ~ factor(x)", data=ROUND)
    assert "factor(x)=100000,3000000" in str(fit)
    assert "factor(x)=1e+05,3e+06" in str(rt.rpart("y ~ factor(x)", data=doubles))
    assert fit.predict(doubles, unseen="error").equals(fit.predict(ROUND))
    assert "100000" in str(rt.table(ROUND["x"]))
    coefficients = rt.coef(rt.lm("I(y == 'yes') ~ relevel(factor(x), '200000')", data=ROUND))
    assert coefficients.index[2].endswith(")100000")


@pytest.mark.parametrize(
    "term",
    ["I(x == '100000')", "I(x == 100000)", "I(x %in% c('100000'))", "factor(x, c('5', '100000'))"],
)
@pytest.mark.parametrize("dtype", ["int64", "category"])
def test_a_term_finds_an_integer_as_it_is_printed(term, dtype):
    data = ROUND[ROUND["x"] <= 100000].astype({"x": dtype})
    fit = rt.rpart(f"y ~ {term}", data=data)
    texts = [data.astype({"x": str})] if dtype == "category" else []
    for new in (data, data.astype({"x": float}), *texts):
        assert fit.predict(new, type="class").tolist() == data["y"].tolist()
    with suppress(rt.NotExpressibleError):
        assert_agrees(fit, data)
