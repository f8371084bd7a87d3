import numpy as np
import pytest

import rtree as rt
from rtree.cli import main
from rtree.reporting.arguments.sampling import rows_to_study
from tests.reporting.panels import snapshots


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    data, _ = snapshots(2000, extra=["text_key", "month", "calls"])
    leaves = data["fee"] > 90
    data = data.assign(churn=np.where(leaves ^ (data["age"] % 5 == 0), "yes", "no"))
    data.to_parquet(path := tmp_path_factory.mktemp("sampling") / "history.parquet")
    return data, path


@pytest.mark.parametrize("group", ["text_key", None])
def test_customers_are_drawn_whole(history, group):
    rows, sampled = rows_to_study(history[1], group, None, "500kB")
    assert sampled == (len(rows), 12_000, "text_key")
    assert set(rows["text_key"].value_counts()) == {6}
    assert len(rows) == pytest.approx(500_000 / 4 / 8 / 7, rel=0.15)
    assert rows.equals(history[0].loc[rows.index])


def test_a_table_that_fits_is_taken_whole(history):
    rows, sampled = rows_to_study(history[1], None, None, None)
    assert (len(rows), sampled) == (12_000, None)


def test_the_page_says_so_and_advises_on_the_whole_table(history):
    options = {"group": "text_key", "cost": 1, "benefit": 9, "capacity": 100, "ntree": 20}
    result = rt.report("churn ~ .", history[1], memory="500kB", seed=1, **options)
    sentence = (
        f"sample of {len(result.split):,} of the 12,000 rows, with all the rows of each text_key"
    )
    assert sentence in result.html
    assert sentence in repr(result)
    assert result.profit.loc[result.best, "share"] == pytest.approx(100 / 2000)
    assert result.model.policy.stakes.capacity == 100


def test_the_command_samples(history, tmp_path, capsys):
    options = ["--memory", "200kB", "--ntree", "9", "-o", str(tmp_path / "page.html")]
    assert main(["report", str(history[1]), "churn ~ .", *options]) == 0
    assert "of the 12,000 rows" in capsys.readouterr().out


def test_a_vector_cannot_go_with_a_sample(history):
    with pytest.raises(rt.ArgumentError, match="time must name a column"):
        rt.report("churn ~ .", history[1], time=history[0]["month"], memory="500kB")
