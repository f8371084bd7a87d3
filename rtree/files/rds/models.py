"""Which of R's models can be read, and by what."""

from importlib import import_module

from rtree.files.rds.language import Levels
from rtree.files.rds.objects import RValue
from rtree.models.fit import Fit

# For each class of R, the module here whose ``from_r(model, levels)`` gives the fit.
IMPORTERS = {
    "rpart": "rpart",
    "randomForest": "forest",
    "gbm": "gbm",
    "glm": "linear",
    "lm": "linear",
    "train": "train",
}


def model_from_r(model: RValue, levels: Levels) -> Fit:
    module = next(IMPORTERS[own] for own in model.classes if own in IMPORTERS)
    return import_module(f"rtree.files.rds.{module}").from_r(model, levels)
