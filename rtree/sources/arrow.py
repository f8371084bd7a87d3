"""Arrow's columns as pandas holds them, where Arrow's own conversion fails."""

from typing import Any

import pandas as pd
import pyarrow as pa


def has_extension_levels(kind: pa.DataType) -> bool:
    """Tell whether a type is that of a Categorical of intervals or periods, as from `pd.cut`."""
    return pa.types.is_dictionary(kind) and isinstance(kind.value_type, pa.ExtensionType)


def to_pandas(column: Any) -> Any:
    if not has_extension_levels(getattr(column, "type", pa.null())):
        return column.to_pandas()
    parts = getattr(column, "chunks", [column]) or [pa.nulls(0, column.type)]
    factors = [
        pd.Categorical.from_codes(
            own.indices.fill_null(-1), own.dictionary.to_pandas(), column.type.ordered
        )
        for own in parts
    ]
    return pd.Series(pd.api.types.union_categoricals(factors))
