"""All text lies inside the figure, in every plot, however long the names are."""

from functools import cache
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import rtree as rt
from rtree.plots.wrapping import wrapped

STEMS = {
    "words": "Number of calls that the customer made to the help desk in the twelve months before",
    "widest": "W" * 82 + "$",
}


@cache
def fitted(stem):
    y, two, x, g, z, *labels = (STEMS[stem] + letter for letter in "YTXGZabcdef")
    rng = np.random.default_rng(1)
    signal = rng.normal(size=90)
    data = pd.DataFrame({x: signal + rng.normal(size=90), g: rng.choice(labels, 90), z: signal})
    data[y] = pd.cut(signal, [-9, -0.5, 0.5, 9], labels=labels[:3])
    data[two] = np.where(signal > 0.3, labels[1], labels[0])
    many, binary, number = (f"`{response}` ~ `{x}` + `{g}`" for response in (y, two, z))
    glm = rt.glm(binary, data=data, family="binomial")
    return SimpleNamespace(
        **locals(),
        forest=rt.randomForest(many, data, ntree=9, importance=True, proximity=True, seed=1),
        tree=rt.rpart(many, data, minsplit=9, seed=1),
        anova=rt.rpart(number, data, seed=1),
        roc=rt.roc(data[two], data[x]),
    )


def two_curves(m):
    ax = rt.partialPlot(m.forest, m.data, m.x, m.labels[0])
    return rt.partialPlot(m.forest, m.data, m.x, m.labels[1], ax=ax)


def with_fixed_margins(m):
    ax = m.roc.plot(ax=plt.figure(figsize=(3.9, 3.7)).add_axes((0.19, 0.14, 0.76, 0.83)))
    assert "…" in ax.get_ylabel()


PLOTS = {
    "tree": lambda m: m.tree.plot(main=m.x),
    "root": lambda m: rt.prune(m.tree, cp=1).plot(main=m.x),
    "regression tree": lambda m: m.anova.plot(),
    "oblique tree": lambda m: rt.oblique_tree(f"`{m.two}` ~ `{m.x}` + `{m.z}`", m.data).plot(),
    "ctree of classes": lambda m: rt.ctree(m.many, m.data).plot(main=m.x),
    "ctree of numbers": lambda m: rt.ctree(m.number, m.data).plot(),
    "ctree of times": lambda m: rt.ctree(f"Surv(exp(`{m.z}`)) ~ `{m.x}`", m.data).plot(),
    "rpart_plot": lambda m: rt.rpart_plot(m.tree, 4, 101, under=True, main=m.x, sub=m.g),
    "prp": lambda m: rt.prp(rt.prune(m.tree, cp=1), main=m.x, cex_main=2),
    "fancyRpartPlot": lambda m: rt.fancyRpartPlot(m.anova, m.x, caption=m.g, cex=1.5),
    "text": lambda m: rt.text(m.tree, use_n=True, pretty=0, ax=m.tree.plot(main=m.x)),
    "plotcp": lambda m: rt.plotcp(m.tree),
    "rsq": lambda m: rt.rsq_rpart(m.anova),
    "meanvar": lambda m: rt.meanvar(m.anova, xlab=m.x, ylab=m.z),
    "path": lambda m: rt.cost_complexity_path(m.tree).plot(),
    "forest": lambda m: m.forest.plot(main=m.x),
    "bagging": lambda m: rt.bagging(m.many, m.data, nbagg=3, seed=1).plot(),
    "boosting": lambda m: rt.boosting(m.many, m.data, mfinal=3, seed=1).plot(),
    "tuneRF": lambda m: rt.tuneRF(m.many, m.data, ntreeTry=5, trace=False, seed=1),
    "varImpPlot": lambda m: rt.varImpPlot(m.forest, main=m.x),
    "varImpPlot of a class": lambda m: rt.varImpPlot(m.forest, class_=m.labels[0]),
    "partialPlot": lambda m: rt.partialPlot(m.forest, m.data, m.x),
    "partialPlot of levels": lambda m: rt.partialPlot(m.forest, m.data, m.g, scale="prob"),
    "two partialPlots": two_curves,
    "MDSplot": lambda m: rt.MDSplot(m.forest),
    "MDSplot of 3": lambda m: rt.MDSplot(m.forest, k=3),
    "margin": lambda m: rt.margin(m.forest).plot(),
    "effects": lambda m: m.glm.plot(),
    "residuals": lambda m: m.glm.plot(which="residuals"),
    "confusion": lambda m: rt.confusionMatrix(m.forest.predict(m.data), m.data[m.y]).plot(),
    "roc": lambda m: m.roc.plot(label=m.x),
    "roc_test": lambda m: rt.roc_test(m.roc, rt.roc(m.data[m.two], m.data[m.z].round())).plot(),
    "roc with notes": lambda m: m.roc.plot(main=m.x, print_auc=True, print_thres=True),
    "performance": lambda m: rt.performance(
        rt.prediction(m.data[m.x], m.data[m.two]), "tpr", "fpr"
    ).plot(main=m.x, label=m.x, colorize=True, print_cutoffs_at=[-9, 0, 9]),
    "gains": lambda m: rt.lift(m.data[m.two], m.data[m.x]).plot(),
    "fixed margins": with_fixed_margins,
    "lift": lambda m: rt.lift(m.data[m.two], m.data[m.x]).plot("lift"),
    "cross_validate": lambda m: rt.cross_validate(
        m.many, m.data, {m.x: rt.rpart, m.g: rt.rpart}, folds=2, seed=1
    ).plot(),
}


@pytest.mark.parametrize("most_lines", [1, 2, 3])
def test_names_that_differ_at_either_end_stay_apart(most_lines):
    names = [f"{first}{STEMS['words']}{last}" for first in "ab" for last in "12"]
    shown = {wrapped(name, 10, 100, most_lines) for name in names}
    assert [text.count("\n") + 1 for text in shown] == [most_lines] * 4


def test_wrapping_keeps_every_character_that_fits():
    assert wrapped(STEMS["words"], 10, 200).split() == STEMS["words"].split()


def drawn_texts(figure, monkeypatch):
    """Return what is really drawn, since an axis also keeps ticks that are out of its range."""
    figure.draw_without_rendering()
    boxes, draw = [], Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            boxes.append((text.get_text(), text.get_window_extent(renderer)))

    monkeypatch.setattr(Text, "draw", record)
    figure.set_layout_engine("none")
    figure.draw_without_rendering()
    return boxes


@pytest.mark.slow
@pytest.mark.filterwarnings("error:constrained_layout")
@pytest.mark.parametrize(
    ("plot", "stem"),
    [(plot, "words") for plot in PLOTS]
    + [(plot, "widest") for plot in ("root", "partialPlot of levels", "margin", "confusion")],
)
def test_all_text_is_inside_the_figure(plot, stem, monkeypatch):
    PLOTS[plot](fitted(stem))
    figure = plt.gcf()
    boxes, page = drawn_texts(figure, monkeypatch), figure.bbox.padded(1)
    assert boxes
    assert [text for text, box in boxes if page.count_contains(box.corners()) < 4] == []
    assert figure.axes[0].bbox.size.min() > 0.7 * figure.dpi
