"""What the nodes say in R's plots: under rpart.plot's `extra`, and under text.rpart's `use.n`."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.plots.tree_labels import Boxes, in_one_notation
from rtree.plots.tree_palettes import palette_fills
from rtree.plots.tree_splits import shortened
from rtree.plots.tree_style import Style
from rtree.plots.tree_view import TreeView
from rtree.rcompat.number_format import format_number

R_DIGITS = 7
WITHOUT_CLASS = (5, 7, 11)
# One line of every node's text: what it means, and how it reads in each node.
TextLine = tuple[str, list[str]]


def extra_boxes(view: TreeView, style: Style) -> Boxes:
    """Describe the nodes as rpart.plot does."""
    extra, digits = style["extra"], style["digits"] or R_DIGITS
    if isinstance(extra, str):
        extra = {0: 100, 1: 100, 2: 106}.get(len(view.classes), 104)
    has_share, extra = divmod(extra, 100)
    if view.classes:
        lines = [_predicted(view, style["varlen"])] * (extra not in WITHOUT_CLASS)
        lines += [_class_line(view, extra, digits, style["xsep"])] if extra else []
        share_fits_beside = style["under"] and extra in (6, 8, 10)
    else:
        lines = [(view.value_name, _numbers(view.statistics.value, digits))]
        lines += [_count_line(view, extra, digits, style["xsep"])] if extra else []
        share_fits_beside = extra == 1 and view.events is None
    fills, ramps = palette_fills(view, style["box_palette"], style["pal_thresh"], lines[0][1])
    if has_share:
        percents = 100 * view.statistics.weight / view.statistics.weight[0]
        meaning, texts = "share of rows", [f"{p:.{max(abs(digits) - 2, 0)}f}%" for p in percents]
        if share_fits_beside:
            before, others = lines.pop()
            meaning = f"{before}, {meaning}"
            texts = [f"{other}  {text}" for other, text in zip(others, texts, strict=True)]
        lines.append((meaning, texts))
    boxes = _boxes(lines, fills)
    if style["box_col"] is not None:
        ramps = []
    return boxes._replace(ramps=ramps, meanings=boxes.meanings if extra or ramps else [])


def text_boxes(view: TreeView, style: Style) -> Boxes:
    """Describe the nodes as text.rpart does, with counts if `extra` is 1."""
    statistics = view.statistics

    def spell(values: Floats) -> list[str]:
        return [f"{value:.{style['digits']}g}" for value in values]

    if view.classes:
        counts = _joined(statistics.class_weights, lambda c: _counts(c, spell), "/")
        lines = [_predicted(view, 0), (f"rows of {'/'.join(view.classes)}", counts)]
    else:
        lines = [(view.value_name, spell(statistics.value))]
        if view.events is None:
            lines.append(("rows", [f"n={n}" for n in _counts(statistics.n, spell)]))
        else:
            pairs = np.column_stack([view.events, statistics.n])
            lines.append(("events/rows", _joined(pairs, lambda c: _counts(c, spell), "/")))
    boxes = _boxes(lines if style["extra"] else lines[:1], ["none"] * view.tree.n_nodes)
    return boxes if style["extra"] else boxes._replace(meanings=[])


def _boxes(lines: list[TextLine], fills: list[str]) -> Boxes:
    nodes = list(zip(*(texts for _, texts in lines), strict=True))
    meanings = [meaning for meaning, _ in lines]
    return Boxes([n[0] for n in nodes], [list(n[1:]) for n in nodes], fills, meanings, [])


def _predicted(view: TreeView, varlen: int) -> TextLine:
    names = shortened(view.classes, varlen)
    return f"predicted {view.response}", [names[code] for code in view.predicted]


def _class_line(view: TreeView, extra: int, digits: int, xsep: str | None) -> TextLine:
    statistics, classes = view.statistics, ", ".join(view.classes)
    own = np.arange(view.tree.n_nodes), view.predicted
    between, spell = "  " if xsep is None else xsep, partial(_numbers, digits=digits)
    if extra == 1:
        return f"rows of {classes}", _joined(statistics.class_weights, spell, between)
    if extra in (2, 3):
        right, total = statistics.class_weights[own], statistics.class_weights.sum(axis=1)
        pairs = np.column_stack([right if extra == 2 else total - right, total])
        texts = _joined(pairs, lambda c: _counts(c, spell), " / " if xsep is None else xsep)
        return f"{'correct' if extra == 2 else 'misclassified'} / rows", texts

    def decimals(values: Floats) -> list[str]:
        return [f"{value:.{abs(digits)}f}" for value in values]

    probabilities, among = statistics.probabilities, ""
    if extra == 8:
        return "its probability", decimals(probabilities[own])
    if extra >= 9:
        probabilities = probabilities * (statistics.weight / statistics.weight[0])[:, None]
        among = " and this node"
    if extra in (4, 5, 9):
        texts = _joined(
            probabilities, lambda p: [t.removeprefix("0") for t in decimals(p)], between
        )
        return f"P({classes}{among})", texts
    assert view.positive is not None
    meaning = f"P({view.response} = {view.classes[view.positive]}{among})"
    return meaning, decimals(probabilities[:, view.positive])


def _count_line(view: TreeView, extra: int, digits: int, xsep: str | None) -> TextLine:
    if view.events is None and extra == 1:
        return "rows", [f"n={n}" for n in _numbers(view.statistics.n, digits)]
    if view.events is not None and extra == 1:
        pairs, between = np.column_stack([view.events, view.statistics.n]), xsep or " / "
        return "events / rows", _joined(pairs, lambda c: _numbers(c, digits), between)
    if view.events is not None and extra == 2:
        return "events", _numbers(view.events, digits)
    kind, legal = ("a regression tree", "1") if view.events is None else ("a tree of rates", "1, 2")
    raise ArgumentError(
        f"extra={extra} (or {100 + extra}) describes classes, but this is {kind}. "
        f'Use "auto", 0, {legal}, or one of those plus 100.'
    )


def _joined(table: Floats, spell: Callable[[Floats], list[str]], between: str) -> list[str]:
    texts, width = spell(table.ravel()), table.shape[1]
    return [between.join(texts[at : at + width]) for at in range(0, len(texts), width)]


def _counts(values: Floats, spell: Callable[[Floats], list[str]]) -> list[str]:
    """Spell whole counts in full, and weighted ones as other numbers."""
    values = values.round(9)
    return [f"{value:.0f}" for value in values] if (values % 1 == 0).all() else spell(values)


def _numbers(values: Floats, digits: int) -> list[str]:
    if digits < 0:
        return in_one_notation(values, -digits)
    return [_engineering(value, digits) for value in values.tolist()]


def _engineering(value: float, digits: int) -> str:
    """Outside 0.001 to 9999, use an exponent that is a multiple of three.

    >>> _engineering(15743.5, 2), _engineering(7629.05, 2), _engineering(0.00012, 2)
    ('16e+3', '7629', '120e-6')
    """
    if value == 0 or 0.001 <= abs(value) <= 9999 or not 1e-300 < abs(value) < math.inf:
        return format_number(value, digits)
    power = 3 * math.floor(math.log10(abs(value)) / 3)
    return f"{format_number(value / 10.0**power, digits)}e{power:+d}"
