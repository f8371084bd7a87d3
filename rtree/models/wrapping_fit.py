"""What the fits that hold another fit share: those of `train` and of `calibrate`."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import pandas as pd

from rtree.base.arrays import Floats
from rtree.frame.schema import Unseen
from rtree.metrics.training_summary import TrainingSummary
from rtree.models.fit import Fit
from rtree.models.predictions import as_class_table, labelled_responses
from rtree.models.train_method import Prediction


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WrappingFit(Fit):
    """A fit that changes what goes into another, or what comes out of it."""

    inner_field: ClassVar[str]  # the field that holds the other fit

    @property
    def inner(self) -> Fit:
        return getattr(self, self.inner_field)

    @abstractmethod
    def _predict_coded(
        self, x: Floats, offset: Floats | None = None, n_jobs: int | None = None
    ) -> Prediction: ...

    @property
    def has_link(self) -> bool:
        return self.inner.has_link

    @property
    def memorises_training_rows(self) -> bool:
        return self.inner.memorises_training_rows

    def outputs(self, x: Floats, n_jobs: int | None = None) -> Floats:
        values, probabilities = self._predict_coded(x, None, n_jobs)
        return values[:, None] if probabilities is None else probabilities

    def _predicted(self, newdata: Any, as_probabilities: bool, unseen: Unseen) -> Any:
        x, offset, index = self.coded_rows(newdata, unseen)
        return self._labelled(self._predict_coded(x, offset), as_probabilities, index)

    def _labelled(self, prediction: Prediction, as_probabilities: bool, index: pd.Index) -> Any:
        values, probabilities = prediction
        if as_probabilities and probabilities is not None:
            return as_class_table(probabilities, self.response, index)
        return labelled_responses(values, self.response, index)

    def without_training(self) -> Self:
        # The inner fit gets an empty training summary, since only this fit's is ever read.
        bare = replace(self.inner, kept_summary=TrainingSummary()).without_training()
        inner: dict[str, Any] = {self.inner_field: bare}
        return replace(super().without_training(), **inner)
