"""Error against the size of a tree, and rpart's other diagnostic plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.plots import canvas
from rtree.plots.parameters import COMPANION
from rtree.pruning.cp_choice import chosen_rows

MOST_TICKS = 10
# Longer sequences get a band and no markers, which would run together.
MOST_MARKERS = 40


def plot_cp(
    cptable: pd.DataFrame, minline: bool = True, upper: str = "size", ax: Axes | None = None
) -> Axes:
    """Draw R's `plotcp` from a cross-validated table, marking the minimum and 1-SE trees.

    `upper` labels the top axis with each tree's "size" or "splits", or is "none".
    """
    cp, splits = cptable["CP"].to_numpy(), cptable["nsplit"].to_numpy().astype(int)
    errors, spread = cptable["xerror"].to_numpy(), cptable["xstd"].to_numpy()
    ax = canvas.new_axes(ax)
    _draw_errors(ax, errors, spread, cptable["rel error"].to_numpy())
    if np.isfinite(errors).any():
        best, simplest = chosen_rows(errors, spread)
        _mark_choices(ax, errors, spread if minline else None, splits + 1, best, simplest)
    # As in R, a tree stands at the geometric mean of the range of cp that gives it.
    middles = np.sqrt(np.maximum(cp[1:] * cp[:-1], 0))
    _label_positions(ax, "cp", ["Inf", *(f"{middle:.2g}" for middle in middles)])
    if upper != "none":
        title, counts = ("leaves", splits + 1) if upper == "size" else ("splits", splits)
        _label_positions(ax.secondary_xaxis("top"), title, list(map(str, counts)))
    ax.set_ylabel("error, relative to the root")
    ax.legend(frameon=False)
    return canvas.finish(ax)


def plot_loss_path(path: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the loss of each tree on a cost-complexity path."""
    ax = canvas.new_axes(ax)
    loss = path["loss"].to_numpy()[::-1]
    ax.plot(loss, color=canvas.BLUE, marker=_marker(loss), label="best subtree of its size")
    return _finish_path(ax, path, "loss on the training rows")


def plot_validated_path(path: pd.DataFrame, best: int, simplest: int, ax: Axes | None) -> Axes:
    """Draw each tree's cross-validated error, marking the rows `best` and `simplest` of `path`."""
    ax = canvas.new_axes(ax)
    errors, spread, leaves = (path[c].to_numpy()[::-1] for c in ("cv_error", "cv_se", "n_leaves"))
    _draw_errors(ax, errors, spread)
    _mark_choices(ax, errors, spread, leaves, len(path) - 1 - best, len(path) - 1 - simplest)
    return _finish_path(ax, path, "mean error on held-out rows")


def plot_rsq(cptable: pd.DataFrame, ax: Sequence[Axes] | None = None) -> Axes:
    """Draw `rsq.rpart`'s two plots, on a pair of Axes, and return the first."""
    if ax is not None and np.shape(np.asarray(ax, dtype=object)) != (2,):
        raise ArgumentError("ax must be a pair of Axes, as from plt.subplots(1, 2): two plots.")
    left, right = canvas.new_panels(2, (9.5, 4)) if ax is None else map(canvas.new_axes, ax)
    splits, marker = cptable["nsplit"].to_numpy(), _marker(cptable["nsplit"].to_numpy())
    left.plot(splits, 1 - cptable["rel error"], color=canvas.MUTED, marker=marker, label="training")
    if "xerror" in cptable:
        errors = cptable["xerror"].to_numpy()
        left.plot(splits, 1 - errors, color=canvas.BLUE, marker=marker, label="cross-validated")
        _draw_errors(right, errors, cptable["xstd"].to_numpy(), positions=splits)
    else:
        right.plot(
            splits, cptable["rel error"], color=canvas.MUTED, marker=marker, label="training"
        )
    for panel, title in ((left, "R squared"), (right, "error, relative to the root")):
        panel.set(xlabel="splits", ylabel=title)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        panel.grid(axis="y", color=canvas.GRID)
        panel.legend(frameon=False)
    return canvas.finish(left)


def plot_mean_variance(
    means: Floats,
    variances: Floats,
    numbers: Ints,
    ax: Axes | None = None,
    xlab: str = "ave(y)",
    ylab: str = "ave(deviance)",
) -> Axes:
    """Draw each leaf, with its number, at its mean and its mean deviance."""
    ax = canvas.new_axes(ax)
    ax.scatter(means, variances, color=canvas.BLUE, s=22, label="leaf, with its node number")
    for mean, variance, number in zip(means, variances, numbers, strict=True):
        ax.annotate(str(number), (mean, variance), (4, 4), textcoords="offset points", fontsize=9)
    ax.set(xlabel=canvas.plain(xlab), ylabel=canvas.plain(ylab))
    ax.margins(0.08)
    ax.grid(color=canvas.GRID)
    ax.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    return canvas.finish(ax)


def _draw_errors(
    ax: Axes,
    errors: Floats,
    spread: Floats,
    training: Floats | None = None,
    positions: Floats | None = None,
) -> None:
    at = np.arange(len(errors)) if positions is None else positions
    label = "cross-validated, ± 1 SE"
    ax.plot(at, errors, color=canvas.BLUE, marker=_marker(errors), markersize=4, label=label)
    if len(errors) <= MOST_MARKERS:
        ax.vlines(
            at, errors - spread, errors + spread, color=canvas.BLUE, linewidth=1, gid=COMPANION
        )
    else:
        ax.fill_between(at, errors - spread, errors + spread, color=canvas.BLUE, alpha=0.2, lw=0)
    if training is not None:
        ax.plot(
            at,
            training,
            color=canvas.MUTED,
            linewidth=1,
            marker=".",
            label="training",
            gid=COMPANION,
        )
    ax.grid(axis="y", color=canvas.GRID)


def _mark_choices(
    ax: Axes, errors: Floats, spread: Floats | None, leaves: Ints, best: int, simplest: int
) -> None:
    if spread is not None:
        limit = errors[best] + spread[best]
        ax.axhline(limit, color=canvas.MUTED, linestyle=":", linewidth=1, label="minimum + 1 SE")
    for at, name, marker, size, colour in (
        (best, "minimum", "o", 11, canvas.ORANGE),
        (simplest, "1-SE tree", "s", 14, canvas.GREEN),
    ):
        label = f"{name}: {leaves[at]} {'leaf' if leaves[at] == 1 else 'leaves'}"
        ax.plot(
            at,
            errors[at],
            marker,
            ms=size,
            mfc="none",
            mec=colour,
            mew=1.8,
            label=label,
            gid=COMPANION,
        )


def _finish_path(ax: Axes, path: pd.DataFrame, ylabel: str) -> Axes:
    _label_positions(ax, "leaves", [str(leaves) for leaves in path["n_leaves"][::-1]])
    alphas = [f"{alpha:.2g}" for alpha in path["alpha"][::-1]]
    _label_positions(ax.secondary_xaxis("top"), "least alpha that gives the tree", alphas)
    ax.set_ylabel(ylabel)
    ax.grid(axis="y", color=canvas.GRID)
    ax.legend(frameon=False)
    return canvas.finish(ax)


def _label_positions(ax: Any, title: str, labels: list[str]) -> None:
    """Label a sequence of trees that stand at 0, 1, 2, ..., or as many of them as fit."""
    step = -(-len(labels) // MOST_TICKS)
    ax.set_xticks(range(0, len(labels), step), labels[::step], fontsize=8)
    ax.set_xlabel(title)


def _marker(values: Floats) -> str:
    return "o" if len(values) <= MOST_MARKERS else ""
