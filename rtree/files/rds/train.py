"""The result of caret's train, as an rtree fit."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import FileError, warn
from rtree.base.messages import listing
from rtree.files.rds.design import read_design
from rtree.files.rds.frames import frame_from_r
from rtree.files.rds.language import Levels, Terms, echo, with_column_types
from rtree.files.rds.models import IMPORTERS, model_from_r
from rtree.files.rds.objects import Parts, RValue, columns_of
from rtree.frame.schema import Response, Schema
from rtree.models.ensemble_fit import EnsembleFit
from rtree.models.fit import Fit
from rtree.models.glm.design import Design
from rtree.models.registry import TRAIN_METHODS, train_method
from rtree.models.single_tree import TreeFit
from rtree.printing.tuning import RULES
from rtree.rcompat.collation import collate
from rtree.resampling.preprocessing.steps import Scaling
from rtree.resampling.tuned.control import TITLES
from rtree.resampling.tuned.fit import TrainFit
from rtree.resampling.tuned.inputs import design_columns
from rtree.resampling.tuned.search import SIZES_SHOWN, HeldOutPredictions, Scores

STEPS = ("center", "scale", "medianImpute")
METHODS = [name for name, learner in TRAIN_METHODS.items() if learner.name in IMPORTERS]
ROUNDING = 1e-10


def from_r(model: RValue, levels: Levels) -> TrainFit:
    parts = model.members()
    (method,), control = parts["method"].labels(), parts["control"].members()
    _check_readable(method, parts, control)
    data = columns_of(parts.get("trainingData"))
    classes = parts["levels"].levels() if parts["modelType"].labels() != ["Regression"] else []
    columns = columns_of(parts.get("ptype")) | data
    final = model_from_r(parts["finalModel"], _levels_in(columns) | dict(levels))
    names = parts["finalModel"].members()["xNames"].labels()
    schema, design = _inputs(parts, classes, columns, names, final.schema)
    # The user's names for the final model's columns are not always those that R saw.
    known_as = schema.names if design is None else design.column_names
    final = replace(final, schema=_renamed(final.schema, known_as))
    steps = _preprocessing(parts["preProcess"], names) if "preProcess" in parts else None
    if design is not None:
        _warn_of_cuts_on_levels(final, schema, design, steps)

    parameters = list(train_method(method).parameters)
    chosen, results = _table(parts["bestTune"], parameters), _table(parts["results"], parameters)
    grid = (results if len(results) else chosen)[parameters]
    best = int(np.flatnonzero(_positions(grid, chosen[parameters]) == 0)[0])
    resamples = control["index"].members() if "index" in control else {}
    scores = _scores(parts, control, results, grid, best) if len(results) else None
    selection = control["selectionFunction"]
    rule = selection.labels()[0] if selection.type == "character" else ""
    return TrainFit(
        schema=schema,
        call=echo(parts["call"], "train"),
        training=None,
        method=method,
        finalModel=final,
        design=design,
        preprocessing=steps,
        grid=tuple(grid.to_dict("index").values()),
        best=best,
        scores=scores,
        class_counts=_class_counts(parts, grid, best, len(classes)),
        held_out=_held_out(parts, grid, scores, classes),
        metric=parts["metric"].labels()[0],
        maximize=bool(parts["maximize"].number()),
        n_rows=_n_rows(data, control),
        resampling=_title(control, len(resamples)),
        sampling=(
            control["sampling"].members()["name"].labels()[0] if "sampling" in control else None
        ),
        selection=rule if rule in RULES else "custom",
        resamples_shown=control["returnResamp"].labels()[0],
        seed=None,
    ).with_unseen_levels_pooled()


def _check_readable(method: str, parts: Parts, control: Parts) -> None:
    if method not in METHODS:
        raise FileError(
            f"This train has the method {method!r}. These can be read: {', '.join(METHODS)}."
        )
    if "recipe" in parts:
        raise FileError("This train has a recipe, whose steps only R can run. Use a formula.")
    bounds = control.get("predictionBounds")
    if bounds and not (bounds.type == "logical" and not np.nan_to_num(bounds.numbers()).any()):
        raise FileError(
            "This train has predictionBounds. In R, set fit$control$predictionBounds to "
            "c(FALSE, FALSE), and clip the predictions yourself."
        )


def _levels_in(columns: Parts) -> dict[str, Any]:
    """Return the levels that a forest forgets."""
    levels = {}
    for name, held in columns.items():
        if "factor" in held.classes:
            levels[name] = held.attributes["levels"].levels()
        elif held.type == "character":
            levels[name] = collate({text for text in held.texts() if text is not None})
    return levels


def _inputs(
    parts: Parts, classes: list[str], columns: Parts, names: list[str], seen: Schema
) -> tuple[Schema, Design | None]:
    """Return the user's variables, and what makes the final model's columns from them."""
    if "terms" not in parts:
        for own, name in zip(seen.predictors, names, strict=True):
            if not own.levels and name in columns and columns[name].type == "character":
                raise FileError(
                    f"This train keeps no levels for the text in {name}. Give them in R's order, "
                    f"as readRDS(file, levels={{{name!r}: [...]}}), or the data as levels=."
                )
        schema = replace(_renamed(seen, names), formula="", response=Response("y", (*classes,)))
        return with_column_types(schema, columns), None
    response = Terms(parts["terms"]).response(classes)
    dummies = [name.replace("`", "").replace("\\", "") for name in parts["coefnames"].labels()]
    schema, design = read_design(parts, response, columns, dummies)
    return schema, replace(design, intercept=False)


def _renamed(schema: Schema, names: Iterable[str]) -> Schema:
    pairs = zip(schema.predictors, names, strict=False)
    return replace(schema, predictors=tuple(own._replace(name=name) for own, name in pairs))


def _preprocessing(held: RValue, names: list[str]) -> Scaling:
    parts = held.members()
    steps = {step: own.labels() for step, own in parts["method"].members().items() if own.length}
    steps.pop("ignore", None)
    if others := [step for step in steps if step not in STEPS]:
        named = ["zv, nzv or corr" if step == "remove" else step for step in others]
        raise FileError(
            f"This train is preprocessed with {listing(named)}. Only {', '.join(STEPS)} can be "
            "read. In R, apply the others to the data before train()."
        )

    def by_column(step: str, part: str, otherwise: float) -> Floats:
        if step not in steps:
            return np.full(len(names), otherwise, float)
        found = dict(zip(parts[part].names, parts[part].numbers(), strict=True))
        applied = set(steps[step])
        return np.array([found[name] if name in applied else otherwise for name in names], float)

    return Scaling(
        tuple(steps),
        np.isin(names, [name for own in steps.values() for name in own]),
        by_column("center", "mean", 0),
        by_column("scale", "std", 1),
        by_column("medianImpute", "median", np.nan),
    )


def _warn_of_cuts_on_levels(
    final: Fit, schema: Schema, design: Design, steps: Scaling | None
) -> None:
    """R works out polynomial contrasts anew to predict, and their last bits depend on its BLAS."""
    if not isinstance(final, TreeFit | EnsembleFit):
        return
    tree = final.tree if isinstance(final, TreeFit) else final.trees.expanded().packed
    splits, doubtful = tree.nodes[~tree.is_leaf], []
    for term, columns in zip(design.terms, design.term_columns, strict=True):
        if len(term) > 1 or term[0].matrix is None or not (term[0].matrix % 1).any():
            continue
        x = np.zeros((len(schema.predictors), term[0].width + 1))
        x[term[0].position] = np.arange(x.shape[1])
        values = steps.apply(design_columns(design, x)) if steps else design_columns(design, x)
        own = splits[(splits["variable"] >= columns.start) & (splits["variable"] < columns.stop)]
        if (np.abs(values[own["variable"]] - own["cut"][:, None]) < ROUNDING).any():
            doubtful.append(schema.names[term[0].position])
    if doubtful:
        warn(
            f"Some cuts lie exactly on levels of {listing(doubtful)}, where rounding decides in R, "
            "so a few predictions may differ from R's. train(x, y) keeps ordered factors whole."
        )


def _table(held: RValue, parameters: Iterable[Any]) -> pd.DataFrame:
    """Return one of caret's tables, with our spelling of the tuning parameters."""
    return frame_from_r(held).rename(columns={own.replace("_", "."): own for own in parameters})


def _positions(table: pd.DataFrame, grid: pd.DataFrame) -> Ints:
    """Return where in `grid` each row's setting is, or -1."""
    if grid.columns.empty:
        return np.zeros(len(table), np.int64)
    # caret merges its tables on the settings, which can change their last digit.
    same = np.ones((len(table), len(grid)), bool)
    for name in grid:
        own, wanted = table[name].to_numpy(float), grid[name].to_numpy(float)
        same &= np.isclose(own[:, None], wanted, rtol=1e-14, atol=0)
    return np.where(same.any(axis=1), same.argmax(axis=1), -1)


def _scores(
    parts: Parts, control: Parts, results: pd.DataFrame, grid: pd.DataFrame, best: int
) -> Scores:
    measures = parts["perfNames"].labels()
    index, held_out = (
        control[name].elements() if name in control else [] for name in ("index", "indexOut")
    )
    has_spread = f"{measures[0]}SD" in results
    names = control["index"].names if has_spread else []
    cube = None
    if "resample" in parts and has_spread:
        table = _table(parts["resample"], grid)
        settings = _positions(table, grid) if set(grid) <= set(table) else best
        cube = np.full((len(names), len(grid), len(measures)), np.nan)
        cube[pd.Index(names).get_indexer(table["Resample"]), settings] = table[measures]
    digest = hashlib.sha256()
    for rows in (*index, *held_out):
        digest.update(np.sort(rows.integers()).data)
    means = results[measures].to_numpy(float)
    return Scores(
        tuple(measures),
        means,
        results.reindex(columns=[f"{name}SD" for name in measures]).to_numpy(float),
        np.full(means.shape, max(len(names), 1)),
        cube,
        tuple(names),
        tuple(rows.length for rows in index[: SIZES_SHOWN + 1]),
        digest.hexdigest(),
        any(rows.length == 1 for rows in held_out),
    )


def _class_counts(parts: Parts, grid: pd.DataFrame, best: int, n_classes: int) -> Ints | None:
    if "resampledCM" not in parts:
        return None
    table = _table(parts["resampledCM"], grid)
    cells = [f"cell{number + 1}" for number in range(n_classes**2)]
    counts = table.loc[_positions(table, grid) == best, cells].sum().to_numpy(np.int64)
    return np.ascontiguousarray(counts.reshape(n_classes, n_classes).T)


def _held_out(
    parts: Parts, grid: pd.DataFrame, scores: Scores | None, classes: list[str]
) -> HeldOutPredictions | None:
    if "pred" not in parts or scores is None:
        return None
    table = _table(parts["pred"], grid)
    rows = table["rowIndex"].to_numpy(np.int64) - 1
    resamples = rows
    if scores.resample_names:
        resamples = pd.Index(scores.resample_names).get_indexer(table["Resample"])
    if classes:
        codes = {level: float(code) for code, level in enumerate(classes)}
        table[["obs", "pred"]] = table[["obs", "pred"]].astype(object).map(codes.get)
    observed, predicted = table[["obs", "pred"]].to_numpy(float).T.copy()
    probabilities = table[classes if set(classes) <= set(table) else []].to_numpy(float)
    found = HeldOutPredictions(
        resamples, _positions(table, grid), rows, observed, predicted, probabilities
    )
    # Some schemes also predict the training rows, under a name that is no resample's.
    return found.take((found.resamples >= 0) & (found.settings >= 0))


def _n_rows(data: Parts, control: Parts) -> int:
    if ".outcome" in data:
        return data[".outcome"].length
    every = (
        own for name in ("index", "indexOut") if name in control for own in control[name].elements()
    )
    return max((int(rows.integers().max(initial=0)) for rows in every), default=0)


def _title(control: Parts, count: int) -> str:
    (scheme,) = control["method"].labels()
    numbers = {name: f"{control[name].number():g}" for name in ("number", "repeats", "horizon")}
    return TITLES.get("boot" if "boot" in scheme else scheme, "{scheme}").format(
        **numbers,
        scheme=scheme,
        count=count,
        percent=round(100 * control["p"].number(), 1),
        window="a fixed" if control["fixedWindow"].number() else "no fixed",
    )
