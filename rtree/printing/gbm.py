"""The printouts of R's gbm."""

from collections.abc import Mapping

import numpy as np

from rtree.base.arrays import Floats

BEST_ITERATIONS = {"cv": "cross-validation", "test": "test-set"}


def format_gbm(
    call: str,
    distribution: str,
    n_trees: int,
    best: Mapping[str, int],
    influence: Floats,
    scale: str | None,
) -> str:
    """Return R's `print.gbm`, with a line that names the `scale` of the scores if there is one."""
    lines = [
        call,
        f"A gradient boosted model with {distribution} loss function.",
        *([f"It models the {scale}."] if scale else []),
        f"{n_trees} iterations were performed.",
        *(
            f"The best {name} iteration was {best[method]}."
            for method, name in BEST_ITERATIONS.items()
            if method in best
        ),
        f"There were {len(influence)} predictors of which {np.count_nonzero(influence)} "
        "had non-zero influence.",
    ]
    return "\n".join(lines)


def format_iterations(errors: Floats, shrinkage: float, first: int = 0) -> str:
    """Return what `verbose` shows of the iterations from `first`: ten, every 20th, and the last."""
    lines = ["Iter   TrainDeviance   ValidDeviance   StepSize   Improve"]
    for count, (train, valid, gain) in enumerate(errors[first:].tolist(), start=first + 1):
        if count <= first + 10 or count % 20 == 0 or count == len(errors):
            lines.append(f"{count:6d} {train:13.4f} {valid:15.4f} {shrinkage:10.4f} {gain:9.4f}")
    return "\n".join(lines) + "\n"
