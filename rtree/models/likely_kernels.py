"""Which of `EXAMPLES` spare cores should compile during a learner's first call."""

from rtree.rcompat.random import uses_r_stream

_TREES = ("classification trees", "regression trees")


def likely_examples(learner: str, seed: int | None) -> tuple[str, ...]:
    """Return the examples that hold the kernels which the next calls are likeliest to need."""
    mode = " on R's stream" if uses_r_stream(seed) else ""
    if learner == "randomForest":  # A script seldom grows a forest and no single tree.
        return _TREES[0], f"forests{mode}"
    if learner == "gbm":
        return (f"gbm{mode}",)
    return _TREES if learner in ("rpart", "bagging", "boosting") else ()
