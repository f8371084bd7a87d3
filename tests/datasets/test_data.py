import pytest

import rtree as rt


def test_the_data_have_rs_levels_and_values():
    churn, iris = rt.data("mlc_churn"), rt.data("iris")
    assert rt.table(churn["churn"]).to_dict() == {"yes": 707, "no": 4293}
    assert list(churn["international_plan"].cat.categories) == ["no", "yes"]
    assert churn.loc[0, ["state", "total_day_minutes"]].tolist() == ["KS", 265.1]
    assert iris.iloc[-1].tolist() == [5.9, 3.0, 5.1, 1.8, "virginica"]
    assert rt.data("watermelon").loc[17, ["density", "ripe"]].tolist() == [0.719, "no"]


def test_each_call_gives_a_fresh_frame():
    rt.data("iris").pop("Species")
    assert "Species" in rt.data("iris")


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(rt.ArgumentError, match="Did you mean 'mlc_churn'"):
        rt.data("mlcchurn")
