"""R's rpart package: the entry function, its fit, and the functions that take such a fit."""

from rtree.models.cart.control import RpartControl, rpart_control
from rtree.models.cart.cross_prediction import xpred_rpart
from rtree.models.cart.fit import RpartFit
from rtree.models.cart.fitting import rpart
from rtree.models.cart.inspection import (
    labels,
    meanvar,
    path_rpart,
    plotcp,
    printcp,
    rsq_rpart,
    snip_rpart,
)

__all__ = [
    "RpartControl",
    "RpartFit",
    "labels",
    "meanvar",
    "path_rpart",
    "plotcp",
    "printcp",
    "rpart",
    "rpart_control",
    "rsq_rpart",
    "snip_rpart",
    "xpred_rpart",
]
