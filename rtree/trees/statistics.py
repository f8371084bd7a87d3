"""What the training rows looked like at each node of a single tree."""

from typing import NamedTuple

from rtree.base.arrays import Floats, Ints


class NodeStatistics(NamedTuple):
    """Arrays with one entry per node. The last two have no columns in a regression tree."""

    n: Floats  # rows; fractional where a learner shares rows among branches
    weight: Floats
    value: Floats  # the class code, mean or rate that the node predicts
    risk: Floats  # the weighted loss of predicting `value`: rpart's `dev`
    impurity: Floats  # weight × the Gini, entropy in bits, variance or mean deviance grown on
    class_weights: Floats
    probabilities: Floats

    def take(self, nodes: Ints) -> "NodeStatistics":
        return NodeStatistics(*(column[nodes] for column in self))
