"""R's randomForest package."""

from rtree.models.forest.entry import randomForest
from rtree.models.forest.fit import ForestFit
from rtree.models.forest.imputation import rfImpute
from rtree.models.forest.joining import combine, grow
from rtree.models.forest.margins import margin
from rtree.models.forest.members import getTree, treesize, varUsed
from rtree.models.forest.partial import partialPlot
from rtree.models.forest.proximities import MDSplot, classCenter, outlier
from rtree.models.forest.tuning import rfcv, tuneRF
from rtree.models.forest.variable_importance import importance, varImpPlot

__all__ = [
    "ForestFit",
    "MDSplot",
    "classCenter",
    "combine",
    "getTree",
    "grow",
    "importance",
    "margin",
    "outlier",
    "partialPlot",
    "randomForest",
    "rfImpute",
    "rfcv",
    "treesize",
    "tuneRF",
    "varImpPlot",
    "varUsed",
]
