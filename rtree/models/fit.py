"""What every fitted model has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from rtree.base.errors import ArgumentError
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Response, Schema

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(ABC):
    """A fitted model.

    A fit is plain data, so that it can be saved without pickle: its fields hold numbers, text,
    arrays, and tuples, dicts, named tuples and dataclasses of those. Tables are derived on request.
    """

    schema: Schema
    call: str
    # The only field that holds training predictors. A loaded or imported fit has none.
    training: ModelFrame | None

    @abstractmethod
    def predict(self, newdata: Any = None, type: Any = None) -> Any:
        """Predict one result per row of `newdata`."""

    @abstractmethod
    def summary(self) -> Any:
        """Describe the fit at length."""

    @abstractmethod
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the fit's most telling picture."""

    @abstractmethod
    def __repr__(self) -> str:
        """Return what R's `print` shows."""

    @property
    def response(self) -> Response:
        assert self.schema.response is not None
        return self.schema.response

    def without_training(self) -> Self:
        """Return the fit as it is saved: whole, but for the training rows."""
        return replace(self, training=None)

    def training_rows(self, data: Any, purpose: str, argument: str = "data") -> ModelFrame:
        """Return the rows that the model was fitted on, from `data` if it is given."""
        if data is not None:
            return self.schema.model_frame(data)
        if self.training is None:
            raise ArgumentError(
                f"{purpose} needs the training rows, which a loaded model does not hold. "
                f"Pass them as {argument}=."
            )
        return self.training
