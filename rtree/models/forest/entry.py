"""The `randomForest` function."""

from typing import Any, Literal

from rtree.base.arguments import check_choice
from rtree.base.errors import ArgumentError
from rtree.formulas.terms import is_formula
from rtree.frame.schema import Response
from rtree.models.entry_point import entry_point
from rtree.models.forest.fit import ForestFit
from rtree.models.forest.fitting import fit_forest
from rtree.models.forest.options import ForestOptions, PerClass
from rtree.models.forest.rows import read_test, read_training


@entry_point
def randomForest(
    formula: Any = None,
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    xtest: Any = None,
    ytest: Any = None,
    ntree: int = 500,
    mtry: float | Literal["log2"] | None = None,
    weights: Any = None,
    replace: bool = True,
    classwt: PerClass | None = None,
    cutoff: PerClass | None = None,
    strata: Any = None,
    sampsize: float | PerClass | None = None,
    nodesize: int | None = None,
    maxnodes: int | None = None,
    importance: bool = False,
    localImp: bool = False,
    nPerm: int = 1,
    proximity: bool | None = None,
    oob_prox: bool | None = None,
    norm_votes: bool = True,
    do_trace: bool | int = False,
    keep_forest: bool | None = None,
    corr_bias: bool = False,
    keep_inbag: bool = False,
    type: Literal["classification", "regression", "unsupervised"] | None = None,
    subset: Any = None,
    na_action: Any = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    executor: Any = None,
    memory: int | str | None = None,
) -> ForestFit:
    """Grow a random forest: ``randomForest("y ~ .", data)`` or ``randomForest(x, y)``.

    Text, categorical and boolean responses classify, and numbers regress. Without a response the
    forest is unsupervised. After `set_seed` the numbers are R's; otherwise, or with `seed`, the
    trees grow in parallel.

    Args:
        formula: R's formula as text, or the predictors `x`.
        data: The table that the formula reads, or the response `y`.
        x: A table or matrix of predictors, instead of a formula.
        y: The response of each row of `x`.
        xtest: Test rows to score as the trees grow; the results are in ``fit.test``.
        ytest: Their responses, as a vector or the name of a column of `xtest`.
        ntree: The number of trees.
        mtry: How many of the p predictors to try at each split: by default √p for classes and
            p/3 for numbers, rounded down. "log2" gives log₂ p, rounded down.
        weights: Positive weights for drawing each tree's sample: a vector, a column's name or an
            R expression.
        replace: Whether to draw rows with replacement.
        classwt: The priors of the classes, in level order or by label.
        cutoff: A share for each class, in level order or by label. The class with the most votes
            per share wins.
        strata: What to stratify the samples by, instead of the classes; given like `weights`.
        sampsize: The rows in each sample: one number, or one for each stratum, in level order or by
            label. By default all, or 63.2% without replacement.
        nodesize: A node this small is not split: by default 1 for classes and 5 for numbers.
        maxnodes: The most leaves that a tree may have.
        importance: Whether to measure permutation importance on the out-of-bag rows.
        localImp: Whether to measure it for each row too.
        nPerm: How often a regression permutes each predictor for each tree.
        proximity: Whether to find how often each two rows share a leaf; by default only when
            unsupervised. The limit is 20,000 rows.
        oob_prox: Whether a tree counts only when both rows are out of its bag, as by default.
        norm_votes: Whether ``fit.votes`` holds shares or counts.
        do_trace: Print the errors after every so many trees.
        keep_forest: Whether to keep the trees; by default unless unsupervised or given `xtest`.
        corr_bias: Whether a regression corrects its predictions by a line fitted out of bag.
        keep_inbag: Whether to keep how often each tree drew each row.
        type: The kind of forest that you expect. The response decides; another kind is an error.
        subset: The rows to use: booleans, an R condition, index labels, or row numbers from 1.
        na_action: `na_omit`, `na_fail` or `na_roughfix`. By default only rows without a response
            are dropped, and each split learns where missing values go.
        seed: Gives each tree its own random stream, so that any `n_jobs` grows the same forest.
        n_jobs: The number of threads; by default all cores.
        executor: A Dask client or a `concurrent.futures.Executor` to grow the trees on.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> rt.set_seed(1)
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), importance=True)
    >>> forest.confusion
                setosa  versicolor  virginica  class.error
    setosa          50           0          0         0.00
    versicolor       0          47          3         0.06
    virginica        0           5         45         0.10
    """
    given = dict(locals())
    first, second = _model_and_data(formula, data, x, y)
    rows, strata_column = read_training(
        first, second, weights=weights, strata=strata, subset=subset, na_action=na_action
    )
    if type is not None:
        _check_type(type, rows.schema.response)
    test = read_test(rows.schema, xtest, ytest)
    options = {name: given[name] for name in ForestOptions.__dataclass_fields__}
    options["strata"] = strata_column
    return fit_forest(rows, ForestOptions(**options), test)


def _model_and_data(formula: Any, data: Any, x: Any, y: Any) -> tuple[Any, Any]:
    """As in R, the first two arguments are a formula and its data, or x and y."""
    first = formula if x is None else x
    has_two_of_a_kind = (formula is not None and x is not None) or (
        y is not None and (data is not None or is_formula(first))
    )
    if first is None or has_two_of_a_kind:
        raise ArgumentError(
            'Give either a formula and its data, as in randomForest("y ~ .", data=frame), '
            "or predictors and a response, as in randomForest(x=frame, y=labels)."
        )
    return first, data if y is None else y


def _check_type(wanted: str, response: Response | None) -> None:
    check_choice("type", wanted, ("classification", "regression", "unsupervised"))
    if response is None:
        found, cause = "unsupervised", "there is no response"
    elif response.levels:
        found, cause = "classification", f"{response.name} holds classes"
    else:
        found, cause = "regression", f"{response.name} holds numbers"
    if wanted != found:
        raise ArgumentError(
            f"type is {wanted!r}, but {cause}, which means {found!r}. The response decides: "
            "factor(y) classifies, numbers regress, and without one the forest is unsupervised."
        )
