"""Every type of column gives the same predictions by every way out, for every learner."""

from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.cli import main
from tests.contract.learners import LEARNERS, scores
from tests.sql.databases import ENGINES, assert_predicted, scored

# Numbers that came as text, and glm's rows without a prediction, are warned of.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")]

# Each column takes four values, and the last two make "yes" likely. Where it can be, a value is
# chosen so that a careless reading (as text, in local time, in other precision) changes sides.
RANKS = np.tile(np.arange(4), 16)
IS_MISSING = np.isin(np.arange(len(RANKS)), [4, 7, 9])
OUTCOME = np.where((RANKS >= 2) != np.isin(np.arange(len(RANKS)), range(60, 64)), "yes", "no")
HOURS = pd.date_range("2024-03-09 23:00", periods=4, freq="h")
DAYS = pd.date_range("2024-02-27", periods=4)
DOSES = 0.1 * np.array([1, 2, 3, 4])
WORDS = ["Polish", "it's", "polish", "Genève"]

VALUES = {
    "doubles": pd.Series(DOSES),
    "4-byte floats": pd.Series([4.7, 4.9, 5.1, 5.3], dtype="float32"),
    "integers": pd.Series([5, 10, 99_990, 100_000]),
    "nullable integers": pd.Series([5, 9, 100, 110], dtype="Int64"),
    "nullable floats": pd.Series([4.7, 4.9, 5.1, 5.3], dtype="Float32"),
    "decimals": pd.Series([Decimal(text) for text in ("0.10", "0.30", "0.70", "0.90")]),
    "numbers as text": pd.Series(["5", "9.5", "100", "120"]),
    "logicals": pd.Series([False, False, True, True]),
    "nullable logicals": pd.Series([False, False, True, True], dtype="boolean"),
    "text": pd.Series(WORDS),
    "codes as text": pd.Series(["007", "1.10", "7", "1.1"]),
    "categories": pd.Series(pd.Categorical(WORDS, ["unused", *WORDS[::-1]])),
    "ordered categories": pd.Series(pd.Categorical(list("SMLX"), list("SMLX"), ordered=True)),
    "doubles as levels": pd.Series(DOSES, dtype="category"),
    "integers as levels": pd.Series([5, 200_000, 100_000, 7], dtype="category"),
    "long integers as levels": pd.Series([5, 2**53, 7, 2**53 + 1], dtype="category"),
    "logicals as levels": pd.Series([False, False, True, True], dtype="category"),
    "dates as levels": pd.Series(DAYS, dtype="category"),
    "intervals": pd.Series(pd.cut([1, 2, 3, 4], range(5))),
    "dates": pd.Series(DAYS.date),
    "midnights": pd.Series(DAYS),
    "times": pd.Series(HOURS),
    "zoned times": pd.Series(HOURS.tz_localize("Asia/Tokyo")),
    "durations": pd.Series(pd.to_timedelta([21, 23, 25, 27], unit="h")),
}
# The formula's term for x, and the values of x.
COLUMNS = {name: ("x", values) for name, values in VALUES.items()} | {
    "factor of doubles": ("factor(x)", VALUES["doubles"]),
    "term of numbers as text": ("sqrt(x)", VALUES["numbers as text"]),
}
# A missing value would make pandas change their type.
COMPLETE = ("integers", "logicals", "long integers as levels")
# What a database has no type for.
REFUSED = {("durations", "sqlite")}

every_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: learner.name)
every_column = pytest.mark.parametrize("column", COLUMNS)


@cache
def rows_of(column):
    x = COLUMNS[column][1].take(RANKS).reset_index(drop=True)
    if column not in COMPLETE:
        x = x.mask(IS_MISSING, " ") if "numbers as text" in column else x.mask(IS_MISSING)
    return pd.DataFrame({"x": x, "y": OUTCOME, "amount": (OUTCOME == "yes") * 1.0})


@cache
def fitted(learner, column):
    """Return the fit and its own rows' probabilities or, if it only regresses, numbers."""
    rows = rows_of(column)
    fit = learner(f"{'y' if learner.classifies else 'amount'} ~ {COLUMNS[column][0]}", rows)
    return fit, scores(fit, rows)


@every_column
@every_learner
def test_the_column_drives_predictions_alone_and_after_saving(learner, column, tmp_path):
    rows, (fit, expected) = rows_of(column), fitted(learner, column)
    assert ((expected.iloc[:, -1] > 0.5) == (RANKS >= 2))[~IS_MISSING].all()
    for row in range(5):
        for alone in (rows.iloc[[row]], rows.iloc[row]):
            np.testing.assert_allclose(scores(fit, alone), expected[row : row + 1], 1e-14)
    rt.save(fit, tmp_path / "model")
    loaded = scores(rt.load(tmp_path / "model"), rows, unseen="error")
    pd.testing.assert_frame_equal(loaded, expected, check_exact=True)


@every_column
@every_learner
def test_a_file_is_scored_as_predict_does(learner, column, tmp_path):
    fit, expected = fitted(learner, column)
    model, new, output = (str(tmp_path / name) for name in ("model", "new.csv", "scores.csv"))
    rt.save(fit, model)
    rows_of(column).to_csv(new, index=False)
    assert main(["score", model, new, "-o", output]) == 0
    np.testing.assert_allclose(
        pd.read_csv(output)["prob_yes" if fit.classes else "prediction"],
        expected.iloc[:, -1],
        1e-13,
        1e-15,
    )


@pytest.mark.parametrize("engine", ENGINES)
@every_column
def test_sql_agrees_with_predict(column, engine):
    rows = rows_of(column)
    for learner in LEARNERS:
        fit, _ = fitted(learner, column)
        if (column, engine) in REFUSED:
            with pytest.raises(rt.RtreeError):
                rt.to_sql(fit, dialect=engine)
        else:
            result = scored(engine, fit, rows, zone="America/New_York")
            assert_predicted(result, fit, rows, learner.name)


@every_column
def test_drift_is_seen_only_where_there_is_some(column):
    for learner in LEARNERS:
        assert_drift_is_seen(fitted(learner, column)[0], rows_of(column))


def assert_drift_is_seen(fit, rows):
    assert not rt.drift(fit, rows)["drifted"].any()
    assert rt.drift(fit, rows[RANKS == 3].sample(200, replace=True, random_state=0))[
        "drifted"
    ].iloc[0]
