"""ctree's controls, and the refusal of those of R's that it does not have."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, Literal

from rtree.base.arguments import (
    Params,
    Result,
    check_choice,
    check_count,
    check_flag,
    check_number,
    checked,
)
from rtree.base.errors import ArgumentError
from rtree.growing.conditional.grow import CtreeControl
from rtree.models.given_arguments import control_arguments

TestType = Literal["Bonferroni", "Univariate"]

_HEAVIER_CHILD = "A row with a missing value always follows the heavier child."
_ALL_PREDICTORS = "Every node tests all predictors."
_ASYMPTOTIC = "Tests use the chi-squared distribution."
_QUADRATIC = "Tests and splits use the quadratic statistic."
_OBSERVED_CUT = "A split is binary, and cuts at the observed value with the best statistic."
_SCORES = "Responses and ordered factors have R's default scores: recode the column for others."
# For each of R's other arguments: the value that describes what ctree does, and that in words.
FIXED: dict[str, tuple[object, str]] = {
    **dict.fromkeys(("teststat", "splitstat"), ("quadratic", _QUADRATIC)),
    **dict.fromkeys(("pargs", "nresample"), (None, _ASYMPTOTIC)),
    "splittest": (False, _ASYMPTOTIC),
    "majority": (True, _HEAVIER_CHILD),
    "maxsurrogate": (0, _HEAVIER_CHILD),
    **dict.fromkeys(("numsurrogate", "MIA"), (False, _HEAVIER_CHILD)),
    **dict.fromkeys(("mtry", "maxvar"), (math.inf, _ALL_PREDICTORS)),
    **dict.fromkeys(("multiway", "intersplit", "lookahead"), (False, _OBSERVED_CUT)),
    "splitflavour": ("ctree", _OBSERVED_CUT),
    "nmax": (math.inf, _OBSERVED_CUT),
    **dict.fromkeys(("ytrafo", "scores", "offset", "converged"), (None, _SCORES)),
    "update": (False, _SCORES),
    "cluster": (None, "Rows are taken to be independent."),
    "caseweights": (True, "Weights count as cases."),
    "logmincriterion": (None, "Give mincriterion or alpha."),
    "tol": (None, "A variable is tested unless it is constant."),
    "saveinfo": (True, "Every node keeps its tests."),
    "doFit": (True, "The tree is always grown."),
    **dict.fromkeys(("applyfun", "cores"), (None, "A tree grows on one thread.")),
}


def refusing_unsupported(function: Callable[Params, Result]) -> Callable[Params, Result]:
    """Accept R's other arguments only with the value that changes nothing."""

    @wraps(function)
    def without_fixed(*args: Params.args, **kwargs: Params.kwargs) -> Result:
        for name in [name for name in kwargs if name in FIXED]:
            value, (only, behaviour) = kwargs.pop(name), FIXED[name]
            if value is not None and not (isinstance(value, str | int | float) and value == only):
                given = f"={value!r}" if isinstance(value, str | int | float) else ""
                raise ArgumentError(
                    f"{function.__name__}() does not support partykit's {name}{given}. {behaviour}"
                )
        return function(*args, **kwargs)

    return without_fixed


@refusing_unsupported
@checked
def ctree_control(
    *,
    testtype: TestType = "Bonferroni",
    alpha: float | None = None,
    mincriterion: float | None = None,
    minsplit: float = 20,
    minbucket: float = 7,
    minprob: float = 0.01,
    stump: bool = False,
    maxdepth: float | None = None,
    splittry: int = 2,
) -> CtreeControl:
    """Gather the controls of `ctree`, which also takes each of them directly.

    Args:
        testtype: "Bonferroni" adjusts p-values for the number of predictors tested, and
            "Univariate" does not.
        alpha: A node is split only on a p-value below this: 0.05 by default.
        mincriterion: The same limit, given as 1 - `alpha`.
        minsplit: The least weight of a node that may be split.
        minbucket: The least weight on either side of a split.
        minprob: The least share of a node's weight on either side.
        stump: Whether to split only the root.
        maxdepth: The greatest depth, with the root at 0. By default there is no limit.
        splittry: How many of the best predictors are tried, until one has a split.

    >>> import rtree as rt
    >>> rt.ctree_control(alpha=0.01, stump=True)
    ctree_control(mincriterion=0.99, maxdepth=1)
    """
    criterion = 1 - (0.05 if alpha is None else check_number("alpha", alpha, 0, 1))
    if mincriterion is not None:
        mincriterion = check_number("mincriterion", mincriterion, 0, 1)
        if alpha is not None and not math.isclose(mincriterion, criterion):
            raise ArgumentError(
                f"alpha={alpha} and mincriterion={mincriterion} disagree, and R would ignore "
                "alpha. Give one of them, or None for the other."
            )
    depth = None
    if maxdepth is not None and not (isinstance(maxdepth, float) and maxdepth == math.inf):
        depth = check_count("maxdepth", maxdepth)
    return CtreeControl(
        check_choice("testtype", testtype, ("Bonferroni", "Univariate")),
        criterion if mincriterion is None else mincriterion,
        check_number("minsplit", minsplit, 0),
        check_number("minbucket", minbucket, 0),
        check_number("minprob", minprob, 0, 1),
        int(depth != 0) if check_flag("stump", stump) else depth,
        check_count("splittry", splittry, 1),
    )


def choose_control(control: object, direct: dict[str, Any]) -> CtreeControl:
    return ctree_control(**control_arguments(control, direct, CtreeControl, "ctree_control"))
