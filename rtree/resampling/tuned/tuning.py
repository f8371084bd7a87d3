"""The steps of `train`: draw the resamples, search the grid, and fit the best setting.

R parity: every step draws from R's stream in caret's order.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

from rtree.base.arguments import check_flag
from rtree.base.arrays import Ints
from rtree.base.errors import ArgumentError, warn
from rtree.base.messages import listing
from rtree.base.threads import thread_count
from rtree.folds.engine import Resample
from rtree.frame.model_frame import ModelFrame
from rtree.models.glm.design import Design
from rtree.models.registry import train_method
from rtree.models.train_method import Grid, Method
from rtree.rcompat.random import draw_positions, private_stream, runif, set_seed
from rtree.resampling.tuned.control import TrainControl, make_resamples
from rtree.resampling.tuned.fit import TrainFit
from rtree.resampling.tuned.inputs import learner_rows, prepare
from rtree.resampling.tuned.search import (
    Fitter,
    HeldOutPredictions,
    Scores,
    Search,
    choose,
    with_own_seed,
)

MINIMISED = ("RMSE", "MAE", "logLoss")
LARGEST_SEED = 10**6


@dataclass(frozen=True, eq=False, kw_only=True)
class TuningPlan:
    """The arguments of `train` that say how to tune."""

    method: str
    control: TrainControl
    steps: tuple[str, ...]  # of preprocessing
    arguments: dict[str, Any]  # for the learner
    grid: Grid | None  # None for the method's own
    grid_length: int
    metric: str | None
    maximize: bool | None
    seed: int | None  # None for R's stream
    n_jobs: int | None
    executor: Any

    @property
    def learner(self) -> Method:
        return train_method(self.method)

    @property
    def threads(self) -> int:
        return thread_count(self.n_jobs) if self.control.allowParallel else 1

    def learner_arguments(self, n_jobs: int | None) -> dict[str, Any]:
        """Return `arguments`, with `n_jobs` and `seed` if the learner takes them."""
        shared = {"n_jobs": n_jobs} | ({} if self.seed is None else {"seed": self.seed})
        taken = self.learner.argument_names
        return self.arguments | {name: value for name, value in shared.items() if name in taken}


class _Choice(NamedTuple):
    """The chosen setting and the evidence for it, as fields of a `TrainFit`."""

    best: int
    metric: str
    maximize: bool
    scores: Scores | None = None
    class_counts: Ints | None = None
    held_out: HeldOutPredictions | None = None


def tune(plan: TuningPlan, rows: ModelFrame, design: Design | None, n_data_rows: int) -> TrainFit:
    """`n_data_rows` counts the user's rows, before any were left out."""
    control, columns = plan.control, learner_rows(rows, design)
    arguments = plan.learner_arguments(plan.threads)
    with nullcontext() if plan.seed is None else private_stream(plan.seed):
        with private_stream(int(draw_positions(2**31 - 1, 1)[0]) + 1):
            resamples = make_resamples(control, rows, n_data_rows)
        grid = _settings_to_try(plan, columns)
        if resamples:
            choice = _search(plan, columns, resamples, grid)
        else:
            choice = _only_setting(plan, rows, grid)
        final_rows, preprocessing = prepare(columns, control.sampling, plan.steps)
        final = plan.learner.fit(final_rows, grid[choice.best], with_own_seed(arguments))
    fit = TrainFit(
        schema=rows.schema,
        training=rows,
        method=plan.method,
        finalModel=final,
        design=design,
        preprocessing=preprocessing,
        grid=tuple(grid),
        n_rows=len(rows.y),
        resampling=control.title(len(resamples)),
        sampling=control.sampling,
        selection=control.selectionFunction,
        resamples_shown=control.returnResamp,
        seed=plan.seed,
        **choice._asdict(),
    ).with_unseen_levels_pooled()
    if fit.scores and (n_scored := fit.fewest_scores) < len(fit.scores.resample_names):
        warn(
            f"Some settings have a value of {fit.metric} in only {n_scored} of {len(resamples)} "
            f"resamples, so their means may not be comparable. See {fit.metric}N in the results."
        )
    return fit


def _settings_to_try(plan: TuningPlan, columns: ModelFrame) -> Grid:
    """Return the user's grid or the method's own, without repeated settings."""
    learner, grid = plan.learner, plan.grid
    if grid is None:
        make = learner.random_grid if plan.control.search == "random" else learner.default_grid
        grid = make(columns, plan.grid_length)
    for setting in grid:
        learner.complexity(setting)  # which refuses a value that is out of range
    distinct = dict.fromkeys(tuple(setting.values()) for setting in grid)
    return [dict(zip(learner.parameters, values, strict=True)) for values in distinct]


def _search(
    plan: TuningPlan, columns: ModelFrame, resamples: list[Resample], grid: Grid
) -> _Choice:
    """Score every setting and choose one. The stream is left seeded for the final fit."""
    learner, control = plan.learner, plan.control
    groups = learner.shared_fits(grid)
    *seeds, last_seed = _seeds(control, len(resamples), len(groups))
    threads = min(plan.threads, len(seeds))
    fitter = Fitter(
        columns,
        learner,
        [[grid[at] for at in group] for group in groups],
        plan.learner_arguments(1 if threads > 1 else plan.n_jobs),
        control.sampling,
        plan.steps,
    )
    search = Search(fitter, plan.method, control, resamples, groups)
    scores, tables, held_out = search.run(seeds, threads, plan.executor)
    metric = _metric(plan.metric, scores.measures)
    maximize = metric not in MINIMISED if plan.maximize is None else plan.maximize
    maximize = check_flag("maximize", maximize)
    simplest_first = sorted(range(len(grid)), key=lambda at: learner.complexity(grid[at]))
    best = choose(scores, metric, maximize, control.selectionFunction, simplest_first)
    set_seed(last_seed)
    if control.savePredictions == "none":
        held_out = None
    elif held_out and control.savePredictions == "final":
        held_out = held_out.take(held_out.settings == best)
    class_counts = None if tables is None else tables[best]
    return _Choice(best, metric, maximize, scores, class_counts, held_out)


def _only_setting(plan: TuningPlan, rows: ModelFrame, grid: Grid) -> _Choice:
    if len(grid) > 1:
        raise ArgumentError(f'trainControl("none") fits one setting, but there are {len(grid)}.')
    # R parity: caret tries its summary on made-up rows, and here no seed hides those draws.
    n_rows, n_classes = len(rows.y), len(rows.response.levels)
    size = min(10, n_rows)
    for _ in range(2):
        draw_positions(size if n_classes else n_rows, size)
    runif(size * n_classes * plan.control.classProbs)
    for _ in range(1 + (rows.weights is not None)):
        draw_positions(n_rows, size)
    return _Choice(0, plan.metric or "", bool(plan.maximize))


def _seeds(control: TrainControl, n_resamples: int, n_fits: int) -> list[int]:
    """Return a seed for each fit of each resample, and one for the final fit."""
    if control.seeds is None:
        count = n_resamples * n_fits + 1
        return (draw_positions(LARGEST_SEED, count, count > LARGEST_SEED) + 1).tolist()
    wanted = [n_fits] * n_resamples + [1]
    is_short = any(len(own) < count for own, count in zip(control.seeds, wanted, strict=False))
    if is_short or len(control.seeds) != len(wanted):
        raise ArgumentError(
            f"seeds needs {n_resamples} lists of {n_fits} seeds, and then one for the final fit."
        )
    return [seed for own, count in zip(control.seeds, wanted, strict=True) for seed in own[:count]]


def _metric(metric: str | None, measures: tuple[str, ...]) -> str:
    if metric in measures:
        return str(metric)
    if metric is None:
        return next((name for name in ("Accuracy", "RMSE") if name in measures), measures[0])
    hint = " ROC needs trainControl(summaryFunction=twoClassSummary)." * (metric == "ROC")
    warn(f"metric {metric!r} is not among {listing(measures)}, so the first is used.{hint}")
    return measures[0]
