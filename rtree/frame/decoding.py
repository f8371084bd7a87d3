"""Coded values as the columns that they stand for."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.columns.column import SECONDS_PER_DAY
from rtree.frame.schema import Predictor


def decoded(predictor: Predictor, values: Floats) -> Any:
    """Return a predictor's levels, booleans, times (in UTC) or numbers. NaN stays missing."""
    if predictor.kind == "factor":
        codes = np.nan_to_num(values, nan=-1).astype(np.int32)
        return pd.Categorical.from_codes(codes, list(predictor.levels), predictor.ordered)
    if predictor.kind == "logical":
        return pd.arrays.BooleanArray(values == 1, np.isnan(values))
    if predictor.kind in ("date", "datetime"):
        seconds = values * (SECONDS_PER_DAY if predictor.kind == "date" else 1)
        return np.round(seconds * 1e6).astype("datetime64[us]")
    return values
