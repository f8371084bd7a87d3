"""Resampled scores: along a tuning parameter, and of several models."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rtree.base.arrays import Floats
from rtree.plots.canvas import BLUE, GRID, INK, MUTED, colours, finish, grid_panels, new_axes, plain

LONGEST_NAME_IN_ROW = 14


def plot_tuning(
    settings: pd.DataFrame, means: Floats, errors: Floats, best: int, title: str, ax: Axes | None
) -> Axes:
    """Draw the means along the parameter of most values, with a line for each of the others."""
    ax, along = new_axes(ax), settings.nunique().idxmax()
    x, others = settings[along].to_numpy(np.float64), settings.drop(columns=along)
    names = np.array(
        [", ".join(f"{name} {own[at]:g}" for name, own in others.items()) for at in range(len(x))]
    )
    lines = list(dict.fromkeys(names.tolist()))
    has_errors = not np.isnan(errors).all()
    for name, colour in zip(lines, colours(len(lines)), strict=True):
        rows = np.flatnonzero(names == name)[np.argsort(x[names == name])]
        bars = errors[rows] if has_errors else None
        label = plain(name) or ("mean ± standard error" if has_errors else "score")
        ax.errorbar(x[rows], means[rows], bars, marker="o", color=colour, capsize=3, label=label)
    ax.plot(x[best], means[best], "o", ms=13, mfc="none", color=INK, label="chosen")
    if (x % 1 == 0).all():
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=plain(along), ylabel=plain(title))
    ax.grid(axis="y", color=GRID)
    ax.legend(frameon=False)
    return finish(ax)


def plot_levels(settings: pd.DataFrame, means: Floats, title: str, ax: Axes | None) -> Axes:
    """Draw the means as colours: across the parameter of most values, and down the others."""
    ax, along = new_axes(ax), settings.nunique().idxmax()
    others = list(settings.columns.drop(along))
    grid = settings.assign(mean=means).pivot(index=others, columns=along, values="mean")
    image = ax.imshow(grid, cmap="viridis", aspect="auto", origin="lower")
    ax.figure.colorbar(image, ax=ax, label=plain(title))
    for axis, labels in ((ax.xaxis, grid.columns), (ax.yaxis, grid.index)):
        texts = [", ".join(f"{value:g}" for value in np.ravel(own)) for own in labels]
        axis.set_ticks(range(len(texts)), texts)
    ax.set(xlabel=plain(along), ylabel=plain(", ".join(others)))
    return finish(ax)


def plot_spreads(scores: Floats, names: Sequence[str], measure: str, ax: Axes | None) -> Axes:
    """Draw a box of ``scores[resample, model]`` for each model, over the scores themselves."""
    ax = new_axes(ax, _size(len(names)))
    known = [own[~np.isnan(own)] for own in scores.T]
    places = np.arange(len(names))
    boxes = ax.boxplot(
        known,
        positions=places,
        orientation="horizontal",
        widths=0.5,
        showfliers=False,
        medianprops={"color": INK},
    )
    (dots,) = ax.plot(scores.ravel(), np.resize(places, scores.size), "o", color=BLUE, alpha=0.4)
    key = {"one resample": dots, "median and quartiles": boxes["boxes"][0]}
    return _finish_models(ax, names, measure, key)


def plot_means(
    means: pd.Series, margins: pd.Series, level: float, measure: str, ax: Axes | None
) -> Axes:
    """Draw each model's mean score with its interval."""
    ax = new_axes(ax, _size(len(means)))
    bars = ax.errorbar(means, np.arange(len(means)), xerr=margins, fmt="o", color=BLUE, capsize=3)
    key = {f"mean and {100 * level:g}% interval": bars}
    return _finish_models(ax, list(means.index), measure, key)


def plot_profiles(scores: pd.DataFrame, measure: str, ax: Axes | None) -> Axes:
    """Join the models' scores on each resample."""
    ax, places = new_axes(ax, _size(scores.shape[1])), np.arange(scores.shape[1])
    lines = ax.plot(scores.to_numpy().T, places, "o-", color=BLUE, alpha=0.4)
    return _finish_models(ax, list(scores.columns), measure, {"one resample": lines[0]})


def plot_differences(pairs: pd.DataFrame, measure: str, ax: Axes) -> Axes:
    """Draw the mean difference of each two models, with its corrected interval."""
    means, margins = pairs["estimate"], pairs["high"] - pairs["estimate"]
    ax.axvline(0, color=MUTED, linewidth=0.9, linestyle="--")
    bars = ax.errorbar(means, np.arange(len(means)), xerr=margins, fmt="o", color=BLUE, capsize=3)
    names = [f"{first} − {second}" for first, second in pairs.index]
    return _finish_models(ax, names, f"Difference in {measure}", {"mean and interval": bars})


def model_panels(count: int, n_models: int, shape: tuple[int, int] | None) -> list[Axes]:
    width, height = _size(n_models)
    return grid_panels(count, (width - 0.8 if count == 1 else 3.4, height), shape)


def share_key(panels: list[Axes], main: str | None) -> Axes:
    """Leave the legend and the axis title to the first panel, and return it."""
    first, *others = panels
    for ax in others:
        ax.set_ylabel("")
        if legend := ax.get_legend():
            legend.remove()
    if main is not None and others:
        first.figure.suptitle(plain(main))
    elif main is not None:
        first.set_title(plain(main), pad=30)
    return first


def plot_scores(
    learners: pd.Series,
    settings: list[str],
    means: pd.Series,
    errors: pd.Series,
    measure: str,
    ax: Axes | None,
) -> Axes:
    """Draw a line for each learner and setting: its mean score and one standard error."""
    ax = new_axes(ax, (6.4, min(1.8 + 0.32 * len(means), 20)))
    names, key = learners.unique(), {}
    for name, colour in zip(names, colours(len(names)), strict=True):
        rows, label = np.flatnonzero(learners == name), plain(name)
        x, margins = means.iloc[rows], errors.iloc[rows]
        key[label] = ax.errorbar(x, rows, None, margins, "o", color=colour, capsize=3, label=label)
    ticks = [setting or name for name, setting in zip(learners, settings, strict=True)]
    per_row = 4 if max(map(len, names)) <= LONGEST_NAME_IN_ROW else 1
    return _finish_models(ax, ticks, f"{measure}, mean ± standard error over folds", key, per_row)


def _size(n_models: int) -> tuple[float, float]:
    return 6.4, min(1.6 + 0.55 * n_models, 20)


def _finish_models(
    ax: Axes, names: Sequence[str], measure: str, key: dict[str, Any], ncols: int = 2
) -> Axes:
    ax.set_yticks(np.arange(len(names)), map(plain, names))
    ax.set(xlabel=plain(measure), ylabel="Model", ylim=(len(names) - 0.5, -0.5))
    ax.grid(axis="x", color=GRID)
    ax.legend(
        key.values(), key, frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=ncols
    )
    return finish(ax)
