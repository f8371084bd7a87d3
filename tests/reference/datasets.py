"""The public data sets that the tests share, as `load_dataset` of datasets.R gives them to R."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd

import rtree as rt

FOLDER = Path(__file__).parent / "data"
SHIPPED_WITH_RTREE = ("iris", "mlc_churn", "wa_churn")


def load(name, folder=FOLDER):
    """Return a fresh frame. Its index holds R's row names, or counts from 0 if they are numbers."""
    if name in SHIPPED_WITH_RTREE:
        return rt.data(name)
    content = json.loads(gzip.decompress((folder / f"{name}.json.gz").read_bytes()))
    columns = {label: _column(**column) for label, column in content["columns"].items()}
    return pd.DataFrame(columns, index=content.get("row_names"))


def _column(type, values, levels=None):
    if levels is not None:
        codes = [-1 if code is None else code - 1 for code in values]
        return pd.Categorical.from_codes(codes, levels, ordered=type == "ordered")
    if type == "double" or (type == "integer" and None in values):
        return np.array(values, dtype=float)
    return values
