"""R's `lines`, `points`, `abline` and `legend`, and a colour for each point."""

import pytest

import rtree as rt

IRIS = rt.data("iris")


def colours_of(lines):
    return [line.get_color() for line in lines]


def test_a_factor_colours_each_point_by_its_level():
    rows = IRIS.sample(frac=1, random_state=0)
    ax = rt.plot(rows["Petal.Length"], rows["Petal.Width"], col=rows["Species"])
    keys = rt.legend("top", ["a", "b", "c"], col=[1, 2, 3], pch=19).get_legend().legend_handles
    drawn = {line.get_color(): line.get_xdata().tolist() for line in ax.lines}
    for key, (_, own) in zip(keys, rows.groupby("Species", observed=True), strict=True):
        assert drawn[key.get_color()] == own["Petal.Length"].tolist()


def test_lines_and_points_join_the_current_plot():
    ax = rt.plot([5, 3, 4])
    assert rt.lines([1, 2], [7, 8], lty=2) is rt.points(2, 3, col="red") is ax
    assert [line.get_linestyle() for line in ax.lines] == ["None", "--", "None"]
    assert [line.get_xydata().tolist() for line in ax.lines[1:]] == [[[1, 7], [2, 8]], [[2, 3]]]


def test_an_added_survival_curve_keeps_the_legend_of_the_others():
    ax = rt.plot(rt.survfit("Surv(Sepal.Length) ~ Species", IRIS))
    before = [text.get_text() for text in ax.get_legend().texts]
    rt.lines(rt.survfit("Surv(Sepal.Length) ~ 1", IRIS), col="red")
    assert [text.get_text() for text in ax.get_legend().texts][:3] == before
    assert colours_of(ax.get_legend().legend_handles) == colours_of(ax.lines[:3])


def test_abline_leaves_the_limits():
    ax = rt.plot([1, 2, 3])
    limits = ax.axis()
    rt.abline(100, 2, h=[50, 60], v=-9)
    assert (len(ax.lines), ax.axis(), ax.lines[1].get_slope()) == (5, limits, 2)


def test_a_legend_in_rs_default_colours_takes_those_of_the_curves():
    ax = rt.lines([2, 1], col="red", ax=rt.plot([1, 2], type="l"))
    rt.abline(h=1.5)
    legend = rt.legend("top", ["$old$", "_new"], col=["black", "red"], lty=1).get_legend()
    assert colours_of(legend.legend_handles) == colours_of(ax.lines[:2])
    assert legend.texts[0].get_text() == r"\$old\$"


def test_a_level_plot_has_a_cell_for_each_setting():
    control = rt.trainControl("cv", 2)
    fit = rt.train("Sepal.Length ~ .", IRIS, "gbm", trControl=control, tuneLength=2, seed=1)
    cells = fit.results.pivot(index="interaction_depth", columns="n_trees", values="RMSE")
    assert rt.plot(fit, plotType="level").images[0].get_array().tolist() == cells.values.tolist()


def test_the_curves_of_colauc_have_its_areas():
    import matplotlib.pyplot as plt

    areas = rt.colAUC(IRIS.iloc[50:, :2], IRIS["Species"][50:], plotROC=True)
    labels = [text.get_text() for text in plt.gca().get_legend().texts]
    assert labels[:2] == [f"{name}, AUC {area:.3f}" for name, area in areas.iloc[0].items()]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.abline(1), "a and b"),
        (lambda: rt.abline(rt.lm("Sepal.Length ~ .", IRIS)), "a and b"),
        (lambda: rt.abline(0, 1, ax=rt.plot([1, 2], log="y")), "logarithmic"),
        (lambda: rt.legend("north", "a"), "topleft"),
        (lambda: rt.points([1, 2], col=[]), "at least one"),
    ],
)
def test_a_bad_addition_names_its_cause(call, message):
    rt.plot([1, 2])
    with pytest.raises(rt.RtreeError, match=message):
        call()


def test_a_densityplot_has_a_curve_around_each_models_scores():
    control = rt.trainControl("cv", 5)
    fits = {
        m: rt.train("Sepal.Length ~ .", IRIS, m, trControl=control, seed=1) for m in ("lm", "rpart")
    }
    ax = rt.densityplot(rt.resamples(fits), "MAE")
    for line, fit in zip(ax.lines, fits.values(), strict=True):
        places, density = line.get_xydata().T
        assert places @ density / density.sum() == pytest.approx(fit.resample["MAE"].mean(), 1e-3)
