"""scikit-learn's conventions for X, y and weights, put in front of an entry function."""

from abc import ABC, abstractmethod
from copy import deepcopy
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import (
    Tags,
    check_array,
    check_consistent_length,
    check_random_state,
    column_or_1d,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.columns.source import as_pandas
from rtree.models.fit import Fit
from rtree.rcompat.random import uses_r_stream


class Estimator(BaseEstimator, ABC):
    """scikit-learn's conventions. A subclass is a dataclass of parameters, and supplies `_grow`.

    Attributes:
        model_: After `fit`, the rtree model, which prints, plots and saves like any other.
        feature_importances_: Each column's share of the impurity that the splits remove.

    Methods:
        fit
    """

    @abstractmethod
    def _grow(self, formula: str, data: pd.DataFrame, weights: Floats | None) -> Fit:
        """Call the entry function."""

    @abstractmethod
    def _read_response(self, y: np.ndarray) -> Any:
        """Return `y` as the column that makes the learner classify or regress."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model, and return the estimator.

        Args:
            X: The predictors. A data frame may hold text, categories and missing values.
            y: The response of each row.
            sample_weight: A weight for each row. A row of weight 0 is left out.
        """
        table = self._read_table(X, reset=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(table, y)
        self._names = list(getattr(self, "feature_names_in_", _numbered(table.shape[1])))
        response = "y"
        while response in self._names:
            response += "_"
        data = table.set_axis(self._names, axis="columns")
        data = data.assign(**{response: self._read_response(y)})
        weights = None
        if sample_weight is not None:
            weights = _read_weights(sample_weight, len(y))
            data, weights = data[weights > 0], weights[weights > 0]
        self.model_ = self._grow(f"{response} ~ .", data, weights)
        return self

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the impurity that the splits remove."""
        check_is_fitted(self)
        own_measure = self.model_.importance_measures.table.iloc[:, -1]
        importance = own_measure.reindex(self.model_.schema.names, fill_value=0).to_numpy()
        return importance / (importance.sum() or 1)

    def _seeded_arguments(self) -> dict[str, Any]:
        """Return the parameters, with `random_state` as a learner's `seed`."""
        arguments = self.get_params()
        seed = arguments.pop("random_state")
        if not isinstance(seed, Integral) and not uses_r_stream(seed):
            seed = check_random_state(seed).randint(2**31 - 1)
        return arguments | {"seed": seed}

    def _new_rows(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self._read_table(X, reset=False).set_axis(self._names, axis="columns")

    def _read_table(self, X: Any, reset: bool) -> pd.DataFrame:
        if hasattr(X, "columns"):
            table = as_pandas(X, "X")
            return validate_data(self, table, reset=reset, skip_check_array=True)
        # A ColumnTransformer hands on text and numbers together as an array of objects.
        cells = np.array(X, dtype=object) if isinstance(X, list) else X
        if _holds_text(cells):
            cells = validate_data(self, cells, reset=reset, dtype=None, ensure_all_finite=False)
            return pd.DataFrame(cells).infer_objects()
        numbers = validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
        return pd.DataFrame(numbers, copy=False)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is made to be shipped, so it holds the model as `rtree.save` would write it."""
        state = dict(super().__getstate__())
        if "model_" in state:
            state["model_"] = state["model_"].without_rows()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib may map the arrays read-only, and kernels would be compiled again for those.
        super().__setstate__(deepcopy(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Classifier(ClassifierMixin, Estimator):
    """An estimator of classes.

    Attributes:
        classes_: After `fit`, the classes in sorted order.

    Methods:
        predict, predict_proba
    """

    def _read_response(self, y: np.ndarray) -> pd.Categorical:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return pd.Categorical.from_codes(codes, self.classes_)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of each row of `X`."""
        rows = self._new_rows(X)
        predicted = self.model_.predict_classes(rows)
        return self.classes_[pd.Index(self.classes_).get_indexer(predicted)]

    def predict_proba(self, X: Any) -> Floats:
        """Return the probabilities of each row of `X`, with a column for each of `classes_`."""
        rows = self._new_rows(X)
        probabilities = self.model_.predict_probabilities(rows)
        return probabilities.reindex(columns=self.classes_, fill_value=0.0).to_numpy(copy=True)


class Regressor(RegressorMixin, Estimator):
    """An estimator of numbers.

    Methods:
        predict
    """

    def _read_response(self, y: np.ndarray) -> Floats:
        return y.astype(np.float64)

    def predict(self, X: Any) -> Floats:
        """Return the predicted number for each row of `X`."""
        rows = self._new_rows(X)
        return self.model_.predict_numbers(rows).to_numpy(copy=True)


def _numbered(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]


def _holds_text(cells: Any) -> bool:
    return (
        isinstance(cells, np.ndarray)
        and cells.dtype.kind in "OU"
        and any(isinstance(cell, str) for cell in cells.flat)
    )


def _read_weights(sample_weight: Any, n_rows: int) -> Floats:
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise DataError(
            f"sample_weight has the shape {weights.shape}. Give one weight for each of the "
            f"{n_rows:,} rows."
        )
    if weights.min() < 0 or not weights.any():
        raise DataError("sample_weight must have no negative weight, and must not be all zero.")
    return weights
