"""R's randomForest package."""

from rtree.models.forest.entry import randomForest
from rtree.models.forest.fit import ForestFit

__all__ = ["ForestFit", "randomForest"]
