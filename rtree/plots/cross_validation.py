"""Cross-validated scores of several learners and settings."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rtree.plots.canvas import GRID, colours, finish, new_axes, plain

LONGEST_NAME_IN_ROW = 14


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
    names = learners.unique()
    for name, colour in zip(names, colours(len(names)), strict=True):
        rows = np.flatnonzero(learners == name)
        ax.errorbar(
            means.iloc[rows],
            rows,
            xerr=errors.iloc[rows],
            fmt="o",
            color=colour,
            capsize=3,
            label=plain(name),
        )
    ticks = [setting or name for name, setting in zip(learners, settings, strict=True)]
    ax.set_yticks(range(len(means)), map(plain, ticks))
    ax.set_ylim(len(means) - 0.5, -0.5)
    ax.set(xlabel=f"{plain(measure)}, mean ± standard error over folds", ylabel="Model")
    ax.grid(axis="x", color=GRID)
    per_row = 4 if max(map(len, names)) <= LONGEST_NAME_IN_ROW else 1
    ax.legend(
        frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=min(len(names), per_row)
    )
    return finish(ax)
