"""Pictures of any single tree, in rtree's style and in those of rpart.plot, rattle and rpart."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

from matplotlib.axes import Axes

from rtree.base.arguments import Params, Result, check_choice, check_count, check_flag, checked
from rtree.base.errors import ArgumentError
from rtree.models.single_tree import TreeFit, check_tree
from rtree.models.survival import time_name
from rtree.plots.survival import plot_curves
from rtree.plots.tree import Request, plot_tree, relabel_tree
from rtree.plots.tree_style import (
    FANCY,
    OWN,
    PRP,
    RPART_PLOT,
    Colours,
    Style,
    Styling,
    checked_style,
)
from rtree.plots.tree_view import TreeView
from rtree.printing.cart_labels import minlength_for
from rtree.printing.rules import leaf_rules
from rtree.trees.collapse import collapse

FANCY_PALETTES = ("Greens", "Blues", "Oranges", "Purples", "Reds", "Greys")


def _styled(defaults: Style) -> Callable[[Callable[Params, Result]], Callable[Params, Result]]:
    """Spell out a function's ``**styling`` in its signature, so that help and errors list it."""

    def decorate(function: Callable[Params, Result]) -> Callable[Params, Result]:
        signature, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
        *named, _ = signature.parameters.values()
        named += [
            inspect.Parameter(name, keyword, default=dict(defaults)[name], annotation=annotation)
            for name, annotation in Styling.__annotations__.items()
        ]
        vars(function)["__signature__"] = signature.replace(parameters=named)
        return checked(function)

    return decorate


@_styled(RPART_PLOT)
def rpart_plot(
    x: TreeFit,
    type: int | None = None,
    extra: int | str | None = None,
    *,
    curves: bool = False,
    ax: Axes | None = None,
    maxdepth: int | None = None,
    positive: object = None,
    main: str | None = None,
    sub: str | None = None,
    **styling: Unpack[Styling],
) -> Axes:
    r"""Draw any single tree, and return the Axes.

    By default each node shows its prediction, its probability and its share of the rows, and each
    branch has a label. With `type`, `extra` or any styling argument but `nn`, the picture is that
    of R's rpart.plot, with R's defaults for the rest. `docs/tree-plots.md` lists the styling
    arguments.

    Args:
        x: A single tree, from any learner or out of an ensemble.
        type: 0 labels splits and leaves; 1 all nodes, with splits above; 2 with splits below; 3
            each branch and the leaves; 4 each branch and all nodes; 5 names variables in the nodes.
        extra: 1 adds counts; 2 and 3 the rows that are right or wrong; 4 each class's probability;
            6 the second class's; 8 the predicted class's; 9 and 10 are 4 and 6 as shares of all
            rows; 5, 7 and 11 are 4, 6 and 10 without the class. Add 100 for the share of rows.
        curves: Whether to draw a survival tree's Kaplan-Meier curves below its leaves.
        ax: The Axes to draw on. By default, a new figure of the size that the tree needs.
        maxdepth: Nodes below it are folded away. By default a tree is drawn as deep as 60 leaves,
            and the room on `ax`, allow.
        positive: The class whose probability is shown. Unstyled it is by default the event of two,
            and in R's styles the second class.
        main: A title.
        sub: A line of text below the picture.
        styling: `under`, `digits`, `fallen_leaves`, `box_palette`, `cex`, `tweak`, `nn` and others.

    >>> import rtree as rt
    >>> fit = rt.rpart("Species ~ .", data=rt.data("iris"))
    >>> "Petal.Width" in [text.get_text() for text in rt.rpart_plot(fit).texts]
    True
    >>> rt.rpart_plot(fit, type=4, extra=101, box_palette="Blues").texts[0].get_text().split("\n")
    ['setosa', '50  50  50', '100%']
    """
    check_tree("rpart_plot", x)
    given = {"type": type, "extra": extra, **styling}
    if all(value is None or name == "nn" for name, value in given.items()):
        nn = styling.get("nn", False)
        return TreeFit.plot(
            x, curves=curves, ax=ax, maxdepth=maxdepth, positive=positive, main=main, sub=sub, nn=nn
        )
    request = Request(ax, maxdepth, main, sub, added=x.plot_additions(curves))
    return _draw(x, RPART_PLOT, given, positive, request)


@_styled(PRP)
def prp(
    x: TreeFit,
    type: int = 0,
    extra: int | str = 0,
    *,
    ax: Axes | None = None,
    maxdepth: int | None = None,
    positive: object = None,
    main: str | None = None,
    sub: str | None = None,
    **styling: Unpack[Styling],
) -> Axes:
    """Draw a tree as `rpart_plot` does, but by default bare: no colours, and short names.

    Its arguments are those of `rpart_plot`.

    >>> import rtree as rt
    >>> ax = rt.prp(rt.rpart("Species ~ .", data=rt.data("iris")))
    >>> [text.get_text() for text in ax.texts][:4]
    ['yes', 'Petal.Le < 2.45', 'no', 'setosa']
    """
    check_tree("prp", x)
    given = {"type": type, "extra": extra, **styling}
    return _draw(x, PRP, given, positive, Request(ax, maxdepth, main, sub))


@_styled(FANCY)
def fancyRpartPlot(
    model: TreeFit,
    main: str | None = None,
    sub: str | None = None,
    caption: str | None = None,
    palettes: str | Sequence[str] | None = None,
    type: int = 2,
    *,
    extra: int | str | None = None,
    ax: Axes | None = None,
    maxdepth: int | None = None,
    positive: object = None,
    **styling: Unpack[Styling],
) -> Axes:
    """Draw a tree in rattle's style: numbered nodes with shadows, on dotted branches.

    The arguments not listed here are those of `rpart_plot`.

    Args:
        model: Any single tree.
        main: A title.
        sub, caption: Text to put below the picture.
        palettes: A palette for each class, by default "Greens", "Blues", "Oranges" and so on.

    >>> import rtree as rt
    >>> ax = rt.fancyRpartPlot(rt.rpart("Species ~ .", data=rt.data("iris")), caption="Iris")
    >>> ax.texts[-1].get_text()
    'Iris'
    """
    check_tree("fancyRpartPlot", model)
    n_classes = len(model.response.levels)
    palette: Colours = "auto"  # which has enough colours for any number of classes
    if palettes is not None or n_classes <= len(FANCY_PALETTES):
        names = [palettes] if isinstance(palettes, str) else palettes
        names = FANCY_PALETTES if names is None else names
        if not hasattr(names, "__len__") or not len(names):
            raise ArgumentError(f'palettes must name palettes, such as "Greens", not {palettes!r}.')
        names = list(names)
        palette = [names[at % len(names)] for at in range(n_classes)] or names[0]
    defaults = FANCY | Style(extra=104 if n_classes else 101, box_palette=palette)
    below = "\n".join(str(line) for line in (sub, caption) if line)
    given = {"type": type, "extra": extra, **styling}
    return _draw(model, defaults, given, positive, Request(ax, maxdepth, main or None, below))


@checked
def text(
    x: TreeFit,
    splits: bool = True,
    *,
    all: bool = False,
    pretty: bool | int | None = None,
    digits: int = 4,
    use_n: bool = False,
    fancy: bool = False,
    minlength: int = 1,
    cex: float = 1,
    col: Colours | None = None,
    font: int = 1,
    xpd: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Relabel the tree that ``plot(x)`` drew on `ax`, or on the current Axes, as R's `text` does.

    The picture becomes R's: bare lines, with the condition for going left above each split.

    Args:
        x: The tree that was drawn.
        splits: Whether to label the splits.
        all: Whether to label all nodes, and not only the leaves.
        pretty: 0 spells levels out, and True abbreviates them. It overrides `minlength`.
        digits: The significant digits of the nodes' values.
        use_n: Whether to add the counts: by class, of rows, or of events and rows.
        fancy: Whether to frame all nodes and label each branch.
        minlength: 0 spells levels out, 1 gives each a letter, and more abbreviates them to that.
        cex: The size of the text, beside the usual one.
        col: Its colour.
        font: 1 is plain, 2 bold, 3 italic and 4 both.
        xpd: Has no effect, since no label is ever cut off.
        ax: The Axes that `plot` returned.

    >>> import rtree as rt
    >>> fit = rt.rpart("Species ~ .", data=rt.data("iris"))
    >>> ax = rt.plot(fit, uniform=True)
    >>> [label.get_text() for label in rt.text(fit, use_n=True).texts][:2]
    ['Petal.Length< 2.45', 'setosa\\n50/0/0']
    """
    check_tree("text", x)
    if pretty is not None:
        minlength = minlength_for(pretty)
    given = {
        "extra": int(check_flag("use_n", use_n)),
        "faclen": check_count("minlength", minlength, 0, 1000),
        "digits": check_count("digits", digits, 1, 22),
        **{"splits": splits, "all": all, "fancy": fancy, "cex": cex},
        **{"col": col, "split_col": col, "font": font, "split_font": font},
    }
    return relabel_tree(x.plot_view(None), given, ax)


def plot_own_style(
    fit: TreeFit,
    type: str,
    curves: bool,
    positive: object,
    nn: bool,
    shape: Mapping[str, Any],
    ax: Axes | None,
    maxdepth: int | None,
    main: str | None,
    sub: str | None,
) -> Axes:
    """Draw what `TreeFit.plot` does. `shape` holds the styling arguments that `text` keeps."""
    style = checked_style(OWN, {**shape, "nn": nn})
    default = fit.default_event if len(fit.classes) == 2 else None
    view = fit.plot_view(_class_shown(fit, positive, default))
    if check_choice("type", type, ("tree", "survival")) == "tree":
        added = fit.plot_additions(curves)
        return plot_tree(view, style, Request(ax, maxdepth, main, sub, shape, added))
    if style != checked_style(OWN, {}):
        raise ArgumentError('type="survival" draws no tree: it takes ax, maxdepth, main and sub.')
    return _plot_leaf_curves(fit, view, Request(ax, maxdepth, main, sub))


def _plot_leaf_curves(fit: TreeFit, view: TreeView, request: Request) -> Axes:
    tree, maxdepth = view.tree, request.maxdepth
    depth = tree.n_nodes if maxdepth is None else check_count("maxdepth", maxdepth)
    top, kept, _ = collapse(tree, tree.depths() >= depth)
    rules = leaf_rules(top, view.predictors)
    leaves = kept[list(rules)].tolist()
    curves = list(map(fit.survival_curve, leaves))
    names = [f"node {view.numbers[at]}, n = {view.statistics.n[at]:,.0f}" for at in leaves]
    label = "\n".join(str(line) for line in (time_name(fit.response), request.sub) if line)
    title = None if request.main is None else str(request.main)
    return plot_curves(curves, names, list(rules.values()), label, title, request.ax)


def _draw(
    fit: TreeFit, defaults: Style, given: Mapping[str, Any], positive: object, request: Request
) -> Axes:
    """Draw in one of R's styles, which show the probability of the second class."""
    second = min(1, len(fit.classes) - 1) if fit.classes else None
    view = fit.plot_view(_class_shown(fit, positive, second))
    return plot_tree(view, checked_style(defaults, given), request)


def _class_shown(fit: TreeFit, positive: object, default: int | None) -> int | None:
    if positive is None:
        return default
    if not fit.classes:
        raise ArgumentError("positive= names a class, but this is a regression tree.")
    return fit.response.code(positive)
