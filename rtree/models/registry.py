"""The learners. The command line, the model file, the reference and the contract tests read this.

A learner is a folder here, with its function in `entry.py`, the class of its fit in `fit.py`, and
what a model file needs to know in `saved.py`, and any methods for `train` in `train_methods.py`.
Nothing of it is imported until it is used.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from rtree.models.fit import Fit
    from rtree.models.train_method import Method


class Learner(NamedTuple):
    name: str  # of its function
    folder: str
    class_name: str
    record: str  # what model files call its fit, for good
    description: str
    regresses: bool = True
    classifies: bool = True
    train_methods: tuple[str, ...] = ()  # `varImp` measures a bare fit by the first
    streams: bool = False  # whether it takes a `LazyTable` that is too large to load
    # The `compiling.examples` that spare cores compile during its first call. "{mode}" stands for
    # " on R's stream" after `set_seed`.
    likely_examples: tuple[str, ...] = ()
    package: str = "models"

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
        return import_module(f"rtree.{self.package}.{self.folder}.{name}")


_TREES = ("classification trees", "regression trees")
LEARNERS = {
    learner.name: learner
    for learner in (
        Learner(
            "rpart",
            "cart",
            "RpartFit",
            "rpart",
            "A classification, regression, rate or survival tree",
            train_methods=("rpart", "rpart2", "rpart1SE"),
            streams=True,
            likely_examples=_TREES,
        ),
        Learner(
            "randomForest",
            "forest",
            "ForestFit",
            "random_forest",
            "A classification, regression or unsupervised forest",
            train_methods=("rf",),
            # A script seldom grows a forest and no single tree.
            likely_examples=("classification trees", "forests{mode}"),
        ),
        Learner(
            "lm", "lm", "LmFit", "lm", "A linear model", classifies=False, train_methods=("lm",)
        ),
        Learner(
            "glm", "glm", "GlmFit", "glm", "A generalised linear model", train_methods=("glm",)
        ),
        Learner(
            "ctree",
            "conditional",
            "CtreeFit",
            "ctree",
            "A conditional inference tree",
            train_methods=("ctree",),
        ),
        Learner(
            "tree",
            "deviance_tree",
            "DevianceTreeFit",
            "deviance_tree",
            "A tree of R's tree package, grown by deviance",
        ),
        Learner("cforest", "cforest", "CforestFit", "cforest", "A forest of conditional trees"),
        Learner("c45", "c45", "C45Fit", "c45", "A pruned multiway tree", regresses=False),
        Learner("id3", "id3", "Id3Fit", "id3", "An unpruned multiway tree", regresses=False),
        Learner(
            "oblique_tree",
            "oblique",
            "ObliqueFit",
            "oblique_tree",
            "A tree that splits on sums of predictors",
        ),
        Learner(
            "bagging",
            "bagging",
            "BaggingFit",
            "bagging",
            "Trees on bootstrap samples",
            train_methods=("treebag",),
            likely_examples=_TREES,
        ),
        Learner(
            "boosting",
            "boosting",
            "BoostingFit",
            "boosting",
            "AdaBoost",
            regresses=False,
            likely_examples=_TREES,
        ),
        Learner(
            "gbm",
            "gbm",
            "GbmFit",
            "gbm",
            "Gradient boosting",
            train_methods=("gbm",),
            streams=True,
            likely_examples=("gbm{mode}",),
        ),
    )
}
# Everything that makes a fit: `train` and `calibrate` do so by way of a learner.
FIT_MAKERS = (
    *LEARNERS.values(),
    Learner("knn", "knn", "KnnFit", "knn", "Nearest neighbours, for train", train_methods=("knn",)),
    Learner("train", "tuned", "TrainFit", "train", "A tuned learner", package="resampling"),
    Learner(
        "calibrate",
        "calibrated",
        "CalibratedFit",
        "calibrated",
        "A calibrated classifier",
        regresses=False,
        package="resampling",
    ),
)
TRAIN_METHODS = {name: own for own in FIT_MAKERS for name in own.train_methods}


def train_method(name: str) -> "Method":
    return TRAIN_METHODS[name]._module("train_methods").METHODS[name]


def learner_of(fit: object) -> Learner | None:
    """Return the learner that made a fit. One tree taken out of an ensemble has none."""
    return next((own for own in FIT_MAKERS if own.class_name == type(fit).__name__), None)
