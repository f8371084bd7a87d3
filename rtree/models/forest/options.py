"""`randomForest`'s options, checked and turned into a plan."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, check_number
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import counted, listing
from rtree.columns.coercion import as_factor
from rtree.columns.column import Column
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Response
from rtree.growing.forest.plan import ForestPlan
from rtree.models.limits import check_proximity_size, check_table_size, check_tree_count
from rtree.rcompat.sums import r_sum

# One number per class or stratum: in the order of the levels, or by label.
PerClass: TypeAlias = Sequence[float] | Floats | Mapping[Any, float] | pd.Series


@dataclass(frozen=True, eq=False, kw_only=True)
class ForestOptions:
    """The arguments of `randomForest` that say how to grow, as the user gave them."""

    ntree: int = 500
    mtry: float | Literal["log2"] | None = None
    replace: bool = True
    classwt: PerClass | None = None
    cutoff: PerClass | None = None
    strata: Column | None = None  # a value for each row of the data, before any were left out
    sampsize: float | PerClass | None = None
    nodesize: int | None = None
    maxnodes: int | None = None
    importance: bool = False
    localImp: bool = False
    nPerm: int = 1
    proximity: bool | None = None
    oob_prox: bool | None = None
    norm_votes: bool = True
    do_trace: bool | int = False
    keep_forest: bool | None = None
    corr_bias: bool = False
    keep_inbag: bool = False
    seed: int | None = None
    n_jobs: int | None = None
    executor: Any = None


def count_classes(response: Response | None) -> int:
    """An unsupervised forest tells two classes apart: the real rows and the synthetic ones."""
    return 2 if response is None else len(response.levels)


def make_plan(options: ForestOptions, rows: ModelFrame, n_test_rows: int = 0) -> ForestPlan:
    """Check the options against the rows, and fill in R's defaults."""
    response, (n_variables, n_rows) = rows.schema.response, rows.x.shape
    n_classes = count_classes(response)
    _check_applicable(options, rows)

    def flag(name: str, default: bool = False) -> bool:
        value = getattr(options, name)
        return default if value is None else check_flag(name, value)

    def count(name: str, low: int, default: Any) -> Any:
        value = getattr(options, name)
        return default if value is None else check_count(name, value, low)

    ntree = check_tree_count("ntree", options.ntree)
    proximity = flag("proximity", response is None)
    if proximity:
        remedy = "Pass proximity=False, or fit a sample of the rows."
        check_proximity_size(n_rows, n_rows, remedy)
        check_proximity_size(n_test_rows, n_test_rows + n_rows, remedy)
    if flag("keep_inbag"):
        check_table_size("keep_inbag", n_rows, ntree)
    sample_sizes, strata = _sampling(options, rows, flag("replace", True))
    return ForestPlan(
        ntree=ntree,
        mtry=read_mtry(options.mtry, n_variables, n_classes),
        nodesize=count("nodesize", 1, 1 if n_classes else 5),
        maxnodes=count("maxnodes", 2 if n_classes else 1, None),
        replace=flag("replace", True),
        sample_sizes=sample_sizes,
        strata=strata,
        sample_weights=rows.weights,
        cutoff=read_cutoff(options.cutoff, response),
        class_priors=_class_priors(options.classwt, response),
        importance=flag("importance") or flag("localImp"),
        local_importance=flag("localImp"),
        n_permutations=1 if n_classes else check_count("nPerm", options.nPerm, 1, 1000),
        proximity=proximity,
        oob_proximity=flag("oob_prox", True) and proximity,
        correct_bias=flag("corr_bias") and not n_classes,
        keep_forest=flag("keep_forest", response is not None and not n_test_rows),
        keep_inbag=flag("keep_inbag"),
    )


def read_mtry(mtry: object, n_variables: int, n_classes: int, name: str = "mtry") -> int:
    if mtry is None:
        return math.isqrt(n_variables) if n_classes else max(n_variables // 3, 1)
    if isinstance(mtry, str):
        check_choice(f"{name}, if it is not a number,", mtry, ("log2",))
        return max(n_variables.bit_length() - 1, 1)
    given = check_number(name, mtry)
    usable = min(max(round(given), 1), n_variables)
    if not 1 <= given <= n_variables:
        warn(f"{name} counts predictors, from 1 to {n_variables}, so {mtry} is taken as {usable}.")
    return usable


def read_cutoff(cutoff: PerClass | None, response: Response | None) -> Floats:
    n_classes = count_classes(response)
    if cutoff is None:
        return np.ones(n_classes) / n_classes
    shares = _per_level("cutoff", cutoff, _classes_for("cutoff", response))
    if r_sum(shares) > 1 + 1e-9:
        raise ArgumentError(
            f"cutoff holds shares of the votes, which must not add up to more than 1, but these "
            f"add up to {shares.sum():g}."
        )
    return shares


def _check_applicable(options: ForestOptions, rows: ModelFrame) -> None:
    """Refuse what has no meaning for this kind of forest, and say what is of no effect."""
    response = rows.schema.response
    if rows.weights is not None and not rows.weights.all():
        raise ArgumentError("weights must be positive. Leave rows out with subset= instead.")
    if response is None:
        given = {"weights": rows.weights is not None, "localImp": options.localImp}
        for name in filter(given.get, given):
            raise ArgumentError(f"{name} needs a response; this forest is unsupervised.")
    if count_classes(response):
        for name in ("nPerm", "corr_bias"):
            if getattr(options, name) != getattr(ForestOptions, name):
                warn(f"{name} applies only to regression, so it has no effect here.")


def _classes_for(argument: str, response: Response | None) -> Response:
    if response is None:
        return Response("an unsupervised forest", ("1", "2"))
    if not response.levels:
        raise ArgumentError(
            f"{argument} needs classes, but {response.name} is numeric, so this is a regression. "
            f"To classify, write factor({response.name}) on the left of the formula."
        )
    return response


def _class_priors(classwt: PerClass | None, response: Response | None) -> Floats | None:
    if classwt is None:
        return None
    return _per_level("classwt", classwt, _classes_for("classwt", response))


def _per_level(name: str, given: Any, factor: Response) -> Floats:
    """Read one positive number for each level of `factor`."""
    if isinstance(given, Mapping | pd.Series):
        by_code = {factor.code(label): value for label, value in given.items()}
        if lacking := [level for at, level in enumerate(factor.levels) if at not in by_code]:
            raise ArgumentError(f"{name} has no entry for {listing(lacking)}. Give one for each.")
        values = [by_code[code] for code in range(len(by_code))]
    else:
        values = np.ravel(np.array(given, dtype=object)).tolist()
    if len(values) != len(factor.levels):
        raise ArgumentError(
            f"{name} has {counted(len(values), 'value')}, but needs one for each level of "
            f"{factor.name}: {listing(factor.levels)}."
        )
    numbers = np.array([check_number(f"Each entry of {name}", value) for value in values])
    if numbers.min() <= 0:
        raise ArgumentError(f"Each entry of {name} must be positive, not {numbers.min():g}.")
    return numbers


def _sampling(options: ForestOptions, rows: ModelFrame, replace: bool) -> tuple[Ints, Ints | None]:
    """Return the size of each stratum's sample, and each row's stratum if there are several."""
    response, sampsize = rows.schema.response, options.sampsize
    if isinstance(sampsize, Mapping | pd.Series) or np.size(np.array(sampsize, dtype=object)) != 1:
        return _stratified(options, rows)
    if options.strata is not None:
        warn("strata has no effect unless sampsize gives one size for each stratum.")
    n_rows = rows.x.shape[1] * (2 if response is None else 1)
    if sampsize is None:
        return np.array([n_rows if replace else math.ceil(0.632 * n_rows)]), None
    fewest = 2 if count_classes(response) else 1
    size = int(check_number("sampsize", np.array(sampsize, dtype=object).item(), fewest))
    if size > n_rows:
        raise ArgumentError(f"sampsize is {size}, but there are only {n_rows} rows. Lower it.")
    return np.array([size]), None


def _stratified(options: ForestOptions, rows: ModelFrame) -> tuple[Ints, Ints]:
    if rows.schema.response is None:
        raise ArgumentError("An unsupervised forest cannot be stratified. Give one sampsize.")
    factor, codes = _classes_for("A sampsize for each stratum", rows.schema.response), rows.y
    if options.strata is not None:
        column = options.strata._replace(values=options.strata.values[rows.rows])
        if n_missing := int(np.isnan(column.values).sum()):
            raise DataError(
                f"strata is missing in {counted(n_missing, 'row')}. Give each a stratum."
            )
        column = as_factor(column, "strata")
        factor, codes = Response("strata", column.levels), column.values
    strata = codes.astype(np.int64)
    sizes = _per_level("sampsize", options.sampsize, factor)
    for level, size, held in zip(factor.levels, sizes, np.bincount(strata), strict=True):
        if not 1 <= int(size) <= held:
            raise ArgumentError(
                f"sampsize asks for {size:g} rows of {level!r}, which has {held}. "
                f"Ask for 1 to {held}."
            )
    return sizes.astype(np.int64), strata
