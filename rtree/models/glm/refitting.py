"""The training rows of an lm or glm fit, recovered by fitting it again."""

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import listing

if TYPE_CHECKING:
    from rtree.models.glm.linear_fit import LinearFit

Refitted = TypeVar("Refitted", bound="LinearFit")
# The share by which two fits of the same rows may differ, as on two machines.
SAME_FIT = 1e-6


def with_rows(fit: Refitted, data: Any, purpose: str) -> Refitted:
    """Return the fit with its training rows, from `data` if it is given."""
    if data is None:
        fit.training_rows(None, purpose)
        return fit
    return refitted(fit, data, purpose)


def refitted(fit: Refitted, data: Any, purpose: str) -> Refitted:
    """Fit the model again, on `data` or its own, and check that it comes out the same."""
    unsaved = [own for own in fit.given_arguments.unsaved if own != "data" or data is None]
    if unsaved == ["data"]:
        raise ArgumentError(
            f"{purpose} needs the training rows, which a loaded model does not hold. "
            "Pass them as data=."
        )
    if unsaved:
        wanted = ", ".join(f"{name}=..." for name in fit.given_arguments.unsaved)
        raise ArgumentError(
            f"{purpose} needs {listing(unsaved)}, which a loaded model does not hold. "
            f"Use it on update(fit, {wanted})."
        )
    again = fit.update(data=data)
    is_same = (again.design.column_names, again.nobs) == (fit.design.column_names, fit.nobs)
    slack = np.nan_to_num(SAME_FIT * (np.abs(fit.estimates) + fit.standard_errors))
    if not (
        is_same
        and np.allclose(again.estimates, fit.estimates, SAME_FIT, slack, equal_nan=True)
        and np.isclose(again.null_deviance, fit.null_deviance, SAME_FIT, 0, equal_nan=True)
    ):
        cause = "data gives another model" if data is not None else "its data have changed"
        raise DataError(
            f"{purpose} needs the rows that the model was fitted on, but {cause}. "
            "Pass those rows as data=, or fit it again with update()."
        )
    return again
