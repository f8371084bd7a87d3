"""What the sums of gbm's trees measure, and how they become predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.frame.schema import Response
from rtree.growing.gradient_boosting.losses import ADABOOST, MULTINOMIAL, POISSON
from rtree.models.gbm.options import TWO_CLASSES
from rtree.models.predictions import as_class_table, as_classes, as_numbers
from rtree.trees.combination import Link, LinkedSum, winners


@dataclass(frozen=True)
class ScoreScale:
    distribution: int
    n_columns: int
    event: int  # of two classes, the one whose log-odds the scores are
    response: Response

    @property
    def link(self) -> Link:
        links: dict[int, Link] = {POISSON: "log", MULTINOMIAL: "softmax"}
        code = self.distribution
        return "logit" if code in TWO_CLASSES else links.get(code, "identity")

    @property
    def factor(self) -> float:
        """What turns a score into the link, which of two classes is the second's log-odds.

        Adaboost's scores are half log-odds.
        """
        return (2.0 if self.distribution == ADABOOST else 1.0) * (1 if self.event else -1)

    def name(self, column: int = 0) -> str:
        """Say what a column of scores measures."""
        name, classes, code = self.response.name, self.response.levels, self.distribution
        if code == MULTINOMIAL:
            return f"score for {name} = {classes[column]}"
        if code in TWO_CLASSES:
            return f"{'half ' * (code == ADABOOST)}log-odds that {name} = {classes[self.event]}"
        return f"log {name}" if code == POISSON else name

    def outputs(self, scores: Floats) -> Floats:
        """Turn ``scores[row, column]`` into probabilities or means."""
        from_zero = LinkedSum(np.zeros(0), np.zeros(self.n_columns), self.link)
        return from_zero.output(self.factor * scores)

    def labelled(self, scores: Floats, index: pd.Index, kind: str) -> Any:
        """Return what `predict` gives for the type `kind`."""
        response = self.response
        values = scores if kind == "link" else self.outputs(scores)
        if kind == "class":
            return as_classes(winners(values), response, index)
        if kind == "prob" or self.n_columns > 1:
            return as_class_table(values, response, index)
        if not response.levels:
            return as_numbers(values[:, 0], response, index)
        if kind == "link":
            return pd.Series(values[:, 0], index, name=self.name())
        name = f"P({response.name} = {response.levels[self.event]})"
        return pd.Series(values[:, self.event], index, name=name)
