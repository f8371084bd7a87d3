import base64
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rtree as rt
from rtree.cli import main

TAG, DOLLARS, CHINESE = "<script>alert(1)</script>", "$a^$ & `b`", "套餐"


def customers(n=600, seed=0):
    rng = np.random.default_rng(seed)
    calls, plan = rng.poisson(2, n), rng.choice(["basic", "plus", "gold"], n)
    chance = 1 / (1 + np.exp(4.5 - 1.1 * calls - 2 * (plan == "basic")))
    churn = np.where(rng.random(n) < chance, "yes", "no")
    columns = {"calls": calls, "plan": plan, "noise": rng.normal(size=n), "churn": churn}
    return pd.DataFrame(columns, index=np.arange(n) + 1000)


def quick(data, formula="churn ~ .", **options):
    return rt.report(formula, data, **{"ntree": 25, "seed": 1} | options)


def findings(result):
    return set(zip(result.checks["check"], result.checks["column"], strict=True))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def pictures(self):
        encoded = (link.split(",")[1] for link in self.links if link.startswith("data:"))
        return [ElementTree.fromstring(base64.b64decode(each)) for each in encoded]


@pytest.fixture(scope="module")
def plain():
    return quick(customers(), cost=10, benefit=50)


@pytest.fixture(scope="module")
def messy_data():
    data, rng = customers(), np.random.default_rng(1)
    data["plan"] = data["plan"].map({"basic": TAG, "plus": DOLLARS, "gold": CHINESE})
    data = data.rename(columns={"plan": CHINESE + DOLLARS, "calls": TAG})
    data["churn"] = data["churn"].map({"yes": "<b>$走$</b>", "no": "stay"})
    data["customer"] = [f"c{number}" for number in range(len(data))]
    data["country"], data["blank"], data["noise again"] = "NZ", np.nan, data["noise"]
    data["town"] = [f"t{number}" for number in rng.zipf(1.4, len(data)) % 150]
    data["spend"] = np.where(rng.random(len(data)) < 0.2, np.nan, rng.random(len(data)))
    data["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 600), "D")
    data["paperless"] = pd.array(rng.choice([True, False, None], len(data)), "boolean")
    data.loc[1000:1002, "spend"] = [np.inf, 1e308, -1e308]
    data.loc[1003:1004, "churn"] = None
    data.loc[1010:1020, [TAG, CHINESE + DOLLARS, "town"]] = np.nan
    return data


@pytest.fixture(scope="module")
def messy(messy_data):
    return quick(messy_data, title=TAG, cost=1, benefit=4)


def test_figures_of_merit_come_from_the_test_rows(plain):
    test = customers()[plain.split == "test"]
    assert plain.split.value_counts().tolist() == [480, 120, 0, 0]
    assert_allclose(plain.predict(test), plain.predictions)
    for model, row in plain.comparison.iterrows():
        chances, is_event = plain.predictions[model], test["churn"] == "yes"
        assert_allclose(row[["auc_low", "auc", "auc_high"]], rt.roc(is_event, chances).ci)
        assert row["auc"] > 0.75
        acted_on = chances >= row["cutoff"]
        assert row["found"] == (acted_on & is_event).sum()
        earned = 1000 * (acted_on * (50 * is_event - 10)).mean()
        assert plain.profit.loc[model, "profit"] == pytest.approx(earned)
    nodes = plain.models["tree"].predict(test, type="node")
    rates = (test["churn"] == "yes").groupby(nodes).mean()
    assert_allclose(plain.segments.loc[rates.index, "rate"], rates)


def test_nothing_is_fitted_or_chosen_on_the_test_rows(plain):
    data = customers()
    data.loc[plain.split == "test", ["calls", "noise"]] *= -1
    changed = quick(data, cost=10, benefit=50)
    assert changed.split.equals(plain.split)
    assert changed.predict(data).equals(plain.predict(data))
    assert changed.best == plain.best
    assert changed.comparison["cutoff"].equals(plain.comparison["cutoff"])


def test_the_cutoff_is_near_where_a_call_pays_for_itself():
    assert quick(customers(4000), cost=10, benefit=50).cutoff == pytest.approx(0.2, abs=0.06)


def test_drivers_are_the_real_ones(plain):
    assert plain.importance.index.tolist() == ["calls", "plan", "noise"]
    assert plain.partial_dependence["plan"].idxmax() == "basic"
    test = customers()[plain.split == "test"].assign(calls=4)
    expected = plain.predict(test)[plain.best].mean()
    assert plain.partial_dependence["calls"].loc[4] == pytest.approx(expected)


def test_a_seed_repeats_the_page_and_disturbs_nothing(plain, tmp_path):
    data = customers()
    rt.set_seed(7)
    again = quick(data, path=tmp_path / "page.html", cost=10, benefit=50, n_jobs=1)
    drawn = rt.runif(1)
    rt.set_seed(7)
    assert rt.runif(1) == drawn
    assert (tmp_path / "page.html").read_text("utf-8") == again.html == plain.html
    assert data.equals(customers())
    assert not plt.get_fignums()
    call = "rtree.report('churn ~ .', data, positive='yes', cost=10, benefit=50, ntree=25, seed=1)"
    assert call in Page(again.html).text


def test_copies_stay_on_one_side_of_the_split():
    once = customers(300).assign(churn=lambda rows: np.roll(rows["churn"], 1))
    data = pd.concat([once] * 3).assign(ticket=[f"t{number}" for number in range(900)])
    result = quick(data)
    assert result.split.groupby(level=0).nunique().max() == 1
    assert {("Duplicate rows", ""), ("Identifier", "ticket")} <= findings(result)
    assert "No model is shown to be useful" in result.html


def test_a_customers_rows_stay_together():
    data = customers().assign(customer_id=np.arange(600) // 3)
    result = quick(data)
    assert result.split.groupby(data["customer_id"]).nunique().max() == 1
    assert "customer_id" not in result.importance.index


def test_messy_columns_are_reported_and_every_row_is_scored(messy, messy_data):
    left_out = {
        ("Identifier", "customer"),
        ("Constant", "country"),
        ("Empty", "blank"),
        ("Duplicate column", "noise again"),
    }
    kept = {
        ("Missing values", "spend"),
        ("Missing values", "churn"),
        ("Many levels", "town"),
        ("Unseen levels", "town"),
    }
    assert left_out | kept <= findings(messy)
    for fit in messy.models.values():
        assert not {column for _, column in left_out} & set(fit.schema.names)
    assert messy.predict(messy_data).notna().all(axis=None)
    assert messy.comparison["auc"].min() > 0.7
    assert messy.segments["n"].sum() == len(messy.predictions)


def test_names_and_levels_stay_text(messy):
    page = Page(messy.html)
    assert "script" not in page.tags
    assert all(link.startswith(("data:image/svg+xml", "#")) for link in page.links)
    assert all(text in page.text for text in (TAG, DOLLARS, CHINESE, "<b>$走$</b>"))
    drawn = " ".join(text for picture in page.pictures() for text in picture.itertext())
    assert all(text in drawn for text in (TAG, DOLLARS, CHINESE, "<b>$走$</b>"))
    assert "<script" not in messy._repr_html_()


@pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")
@pytest.mark.parametrize(
    "formula", ["churn ~ .", "I(churn == 'stay') ~ scale(spend) + poly(noise, 2) + toupper(town)"]
)
def test_every_model_is_saved_and_scores_the_reports_own_table(messy_data, formula, tmp_path):
    data = messy_data.drop(index=[1000, 1001, 1002])
    result = quick(data, formula)
    expected = result.predict(data)
    for key, fit in result.models.items():
        rt.save(fit, tmp_path / "model.rtree")
        loaded = rt.load(tmp_path / "model.rtree")
        assert_allclose(loaded.predict_probabilities(data)[result.positive], expected[key])
        alone = loaded.predict_probabilities(data.loc[[1010]])[result.positive]
        assert_allclose(alone, expected.loc[[1010], key])


def test_the_command_scores_a_file_with_every_model(tmp_path):
    data, file = customers().assign(closed=lambda rows: rows["noise"] > 0), tmp_path / "data.csv"
    data.loc[1000:1030, ["noise", "plan"]] = np.nan
    data.to_csv(file, index=False)
    result = quick(rt.read_csv(file))
    for key, fit in result.models.items():
        rt.save(fit, tmp_path / key)
        assert not main(["score", str(tmp_path / key), str(file), "-o", str(tmp_path / "out.csv")])
        scores = pd.read_csv(tmp_path / "out.csv")["prob_yes"]
        assert_allclose(scores, result.predict(rt.read_csv(file))[key], atol=1e-4)


def test_yes_is_the_event_even_where_it_is_common():
    data = customers()
    assert quick(data.assign(churn=data["churn"].map({"yes": "No", "no": "Yes"}))).positive == "Yes"


def test_wide_data_give_the_glm_their_best_columns(monkeypatch):
    monkeypatch.setattr("rtree.reporting.contenders.logistic.MOST_COEFFICIENTS", 4)
    assert quick(customers()).models["glm"].variables == ("calls", "plan")


def test_near_duplicates_are_flagged_and_kept():
    result = quick(customers().assign(charge=lambda rows: (0.17 * rows["noise"]).round(3)))
    assert findings(result) == {("Near duplicate", "charge")}
    assert "charge" in result.importance.index


def test_a_segment_at_risk_survives_pruning_though_most_of_it_stays():
    churn = np.r_[np.arange(500) < 10, np.arange(500) < 200].astype(int)
    result = quick(pd.DataFrame({"x": np.repeat([0, 1], 500), "churn": churn}))
    assert result.positive == 1
    assert_allclose(result.segments["training_rate"], [0.4, 0.02], atol=0.04)


def test_a_predictor_that_cannot_split_gives_one_segment():
    result = quick(customers().assign(rare=["a"] + ["b"] * 599), "churn ~ rare")
    assert result.segments["n"].tolist() == [120]
    assert "No model is shown to be useful" in result.html


def test_rows_with_no_predictor_at_all_still_count():
    data = customers()
    result = quick(
        data.assign(refund=data["noise"].where(data["churn"] == "yes")), "churn ~ refund"
    )
    assert result.segments["training_n"].sum() == 480
    assert result.predictions.notna().all(axis=None)


def test_large_data_are_sampled_for_the_glm_at_the_same_rate(monkeypatch):
    monkeypatch.setattr("rtree.reporting.contenders.logistic.MOST_CELLS", 0)
    monkeypatch.setattr("rtree.reporting.contenders.logistic.ROWS_ALWAYS_USED", 200)
    data = customers()
    result = quick(data)
    fitted = result.models["glm"].fitted_values
    assert len(fitted) == 200
    assert fitted.mean() == pytest.approx((data["churn"] == "yes").mean(), abs=0.01)
    assert "a random 200 of the training rows" in result.html


def test_tiny_data_and_computed_terms():
    data = pd.DataFrame({"x": np.arange(1, 11), "churn": ["no", "yes"] * 5})
    result = quick(data, "I(churn == 'no') ~ log(x)", positive=True, cost=5, benefit=1)
    assert "few rows to judge by" in result.html
    assert not re.search(r"\b(nan|inf)\b", Page(result.html).text)
    assert result.predict(data).shape == (10, 4)


@pytest.mark.parametrize(
    ("formula", "rows", "options", "message"),
    [
        ("plan ~ .", 600, {}, "two classes"),
        ("churn ~ .", 8, {}, "at least 5 different rows"),
        ("churn ~ calls * plan", 600, {}, "without interactions"),
        ("churn ~ . - nose", 600, {}, "nose"),
        ("churn ~ I(0 * calls)", 600, {}, "No predictor is left"),
        ("churn ~ .", 600, {"cost": 1}, "Give both"),
        ("churn ~ .", 600, {"positive": "Yes"}, "Did you mean 'yes'"),
        ("churn ~ .", 600, {"path": "no such folder/page.html"}, "no folder"),
    ],
)
def test_bad_input_is_explained(formula, rows, options, message):
    with pytest.raises(rt.RtreeError, match=message):
        quick(customers().head(rows), formula, **options)


MEASURE = """<iframe style="width: 1200px"></iframe><iframe style="width: 375px"></iframe>
<script>for (const frame of document.querySelectorAll("iframe")) {
  frame.onload = () => {
    const page = frame.contentDocument, root = page.documentElement;
    const broken = [...page.images].filter(image => !image.naturalWidth).length;
    const overflow = root.scrollWidth - root.clientWidth;
    document.body.append(`[${page.images.length} ${broken} ${overflow} ${page.scripts.length}]`);
  };
  frame.srcdoc = PAGE;
}</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on PATH")
def test_a_browser_shows_every_picture_and_nothing_overflows(messy, tmp_path):
    harness = tmp_path / "harness.html"
    harness.write_text(MEASURE.replace("PAGE", json.dumps(messy.html).replace("<", "\\u003c")))
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--dump-dom",
    ]
    if os.name == "posix" and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", harness.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    n_pictures = str(len(Page(messy.html).pictures()))
    assert re.findall(r"\[(\d+) (\d+) (\d+) (\d+)\]", shown) == [(n_pictures, "0", "0", "0")] * 2
