"""R's randomForest package."""

from rtree.models.forest.entry import randomForest
from rtree.models.forest.fit import ForestFit
from rtree.models.forest.imputation import rfImpute
from rtree.models.forest.joining import combine, grow
from rtree.models.forest.members import getTree, treesize, varUsed
from rtree.models.forest.proximities import MDSplot, classCenter, outlier
from rtree.models.forest.tuning import rfcv, tuneRF

__all__ = [
    "ForestFit",
    "MDSplot",
    "classCenter",
    "combine",
    "getTree",
    "grow",
    "outlier",
    "randomForest",
    "rfImpute",
    "rfcv",
    "treesize",
    "tuneRF",
    "varUsed",
]
