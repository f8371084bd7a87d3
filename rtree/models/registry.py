"""The learners. The command line, the model file, the reference and the contract tests read this.

A learner is a folder here, with its function in `entry.py`, the class of its fit in `fit.py`, and
what a model file needs to know in `saved.py`. Nothing of it is imported until it is used.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from rtree.models.fit import Fit


class Learner(NamedTuple):
    name: str  # of its function
    folder: str
    class_name: str
    record: str  # what model files call its fit, for good
    description: str
    regresses: bool = True
    classifies: bool = True

    @property
    def function(self) -> Callable[..., "Fit"]:
        return getattr(self._module("entry"), self.name)

    @property
    def fit_class(self) -> type["Fit"]:
        return getattr(self._module("fit"), self.class_name)

    @property
    def records(self) -> dict[str, type]:
        """The classes that only this learner's files hold, by their names there."""
        return {self.record: self.fit_class, **self._module("saved").RECORDS}

    def validate(self, fit: "Fit") -> None:
        """Raise `Damaged` unless the parts of a loaded fit agree with each other."""
        self._module("saved").validate(fit)

    def _module(self, name: str) -> Any:
        return import_module(f"rtree.models.{self.folder}.{name}")


LEARNERS = {
    learner.name: learner
    for learner in (
        Learner(
            "rpart",
            "cart",
            "RpartFit",
            "rpart",
            "A classification, regression, rate or survival tree",
        ),
        Learner(
            "randomForest",
            "forest",
            "ForestFit",
            "random_forest",
            "A classification, regression or unsupervised forest",
        ),
        Learner("lm", "lm", "LmFit", "lm", "A linear model", classifies=False),
        Learner("glm", "glm", "GlmFit", "glm", "A generalised linear model"),
        Learner("c45", "c45", "C45Fit", "c45", "A pruned multiway tree", regresses=False),
        Learner("id3", "id3", "Id3Fit", "id3", "An unpruned multiway tree", regresses=False),
        Learner(
            "oblique_tree",
            "oblique",
            "ObliqueFit",
            "oblique_tree",
            "A tree that splits on sums of predictors",
        ),
        Learner("bagging", "bagging", "BaggingFit", "bagging", "Trees on bootstrap samples"),
        Learner("boosting", "boosting", "BoostingFit", "boosting", "AdaBoost", regresses=False),
    )
}


def learner_of(fit: object) -> Learner | None:
    """Return the learner that made a fit. One tree taken out of an ensemble has none."""
    return next((own for own in LEARNERS.values() if own.class_name == type(fit).__name__), None)
