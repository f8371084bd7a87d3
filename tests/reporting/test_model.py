"""The choice among the models, and the one that is kept."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import rtree as rt
from rtree.reporting.contenders.choice import Choice, choose
from rtree.reporting.contenders.ridge import Ridge
from tests.reporting.test_report import customers, quick


@pytest.fixture(scope="module")
def data():
    data, rng = customers(), np.random.default_rng(2)
    data["fee"] = np.where(rng.random(600) < 0.1, np.nan, rng.uniform(20, 200, 600))
    data["email"] = [f"person{number}@example.com" for number in range(600)]
    return data.assign(paperless=rng.random(600) < 0.5)


@pytest.fixture(scope="module", params=["tree", "glm", "gbm", "forest"])
def won(request, data):
    def rigged(*arguments):
        return Choice(request.param, request.param, choose(*arguments).losses)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rtree.reporting.analysis.comparison.choose", rigged)
        return quick(data, cost=10, value="fee", save_rate=0.3, capacity=100)


@pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")
def test_the_model_is_saved_and_scores_every_row(won, data, tmp_path):
    rt.save(won.model, tmp_path / "model.rtree")
    loaded = rt.load(tmp_path / "model.rtree")
    new = customers(2000, seed=5).assign(fee=50.0, paperless=True)
    new.loc[1000:1004, "plan"], new.loc[1003:1008, ["calls", "noise", "fee"]] = "unheard of", np.nan
    chances = loaded.predict_probabilities(new)["yes"]
    assert chances.between(0, 1, inclusive="neither").all()
    assert_allclose(chances, won.model.predict_probabilities(new)["yes"])
    assert_allclose(loaded.predict_probabilities(new.loc[[1003]])["yes"], chances[[1003]])
    assert (loaded.predict(new) == "yes").tolist() == (chances >= won.cutoff).tolist()
    assert chances.mean() == pytest.approx((new["churn"] == "yes").mean(), abs=0.04)
    assert loaded.policy == won.model.policy
    assert rt.drift(loaded, data).index[:-1].tolist() == [*data.columns.drop(["churn", "email"])]
    assert loaded.training is None
    assert "email" not in loaded.schema.inputs


def test_the_model_promises_what_the_test_rows_showed(won):
    promised, row = won.model.policy.promised, won.comparison.loc[won.best]
    assert (promised.n_rows, promised.auc, promised.brier) == (120, row["auc"], row["brier"])
    assert promised.profit_per_1000 == won.profit.loc[won.best, "profit"]
    assert won.model.policy.stakes[2:] == ("fee", 0.3, 100)
    assert len(won.model.training.y) == 600


def test_the_auc_rests_on_the_top_driver(won):
    assert won.top_driver == "calls"
    assert 0.5 < won.auc_without_top_driver < won.comparison.loc[won.best, "auc"] - 0.1


def test_update_says_to_run_the_report_again(won):
    with pytest.raises(rt.RtreeError, match=r"Run rtree.report\('churn ~ .', data, positive"):
        rt.update(won.model)
    assert rt.calibrate(won.model) is won.model
    later = customers(seed=5).assign(fee=50.0, paperless=True)
    assert rt.calibrate(won.model, later).policy.cutoff == won.cutoff


def test_the_shape_of_the_truth_decides_the_winner():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(1500, 4)), columns=list("abcd"))
    links = {"glm": x.sum(axis=1), "gbm": 2 * x["a"].abs() - 2 * x["b"].abs() + x["c"]}
    for best, link in links.items():
        assert quick(x.assign(churn=rng.random(1500) < expit(link))).best == best


def test_a_simpler_model_wins_only_within_chance():
    rng = np.random.default_rng(0)
    link = rng.normal(size=5000)
    is_event, noise = rng.random(5000) < expit(link), rng.normal(size=5000)

    def chosen(blur, groups):
        chances = {
            "tree": np.full(5000, 0.5),
            "glm": expit(link + blur * noise),
            "gbm": expit(link),
        }
        return choose(chances, is_event, groups)

    assert chosen(0.03, np.arange(5000)).best == "glm"
    assert chosen(0.5, np.arange(5000))[:2] == ("gbm", "gbm")


def test_the_ridge_is_scikit_learns_on_a_column_for_every_level():
    rng = np.random.default_rng(0)
    number, level = rng.normal(50, 7, 200), rng.integers(0, 3, 200)
    is_event, dummies = rng.random(200) < expit(number / 7 - 7 + level), np.eye(3)[level]
    design = np.vstack([np.ones(200), number, dummies.T[1:]])
    ridge = Ridge.of(design, [0, 3])
    x = np.column_stack([number / (2 * number.std()), dummies])
    peer = LogisticRegression(tol=1e-10, solver="newton-cholesky")
    peer.fit(x, is_event, sample_weight=np.full(200, 1 / 3))  # as is a penalty of 3
    links = ridge.unscaling @ ridge.solve(is_event, 3) @ design
    assert_allclose(links, peer.decision_function(x), atol=1e-4)
