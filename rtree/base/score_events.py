"""Which class a Series of scores points to, so that a curve need not guess.

pandas hands a Series' name and `attrs` on to ``1 - scores``, which points the other way. So each
note in `attrs` has a checksum of the values that it speaks of.
"""

import zlib

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats

EVENT, REVERSED = "event", "reversed"
ROWS_CHECKED = 256


def with_event(scores: pd.Series, label: str) -> pd.Series:
    """Note the class that high scores stand for, as long as they are unchanged."""
    scores.attrs[EVENT] = [label, _checksum(scores.to_numpy(), scores.index)]
    return scores


def with_reversals(table: pd.DataFrame) -> pd.DataFrame:
    """Note one minus each of two columns of probabilities, since that will bear the wrong name."""
    if table.shape[1] == 2:
        columns = zip(table.columns.tolist(), table.to_numpy().T, strict=True)
        table.attrs[REVERSED] = {
            str(name): _checksum(1 - own, table.index) for name, own in columns
        }
    return table


def event_of(scores: object) -> object:
    """Return the class noted for the scores, or else their name, which may be a class."""
    if not isinstance(scores, pd.Series) or scores.dtype != np.float64:
        return getattr(scores, "name", None)
    own = _checksum(scores.to_numpy(), scores.index)
    match scores.attrs.get(EVENT), scores.attrs.get(REVERSED):
        case [label, checksum], _ if checksum == own:
            return label
        case _, dict(checksums) if checksums.get(str(scores.name)) == own:
            return None
    return scores.name


def _checksum(values: Floats, index: pd.Index) -> int:
    sample = values[:: 1 + len(values) // ROWS_CHECKED]
    rows = f"{len(index)} from {index[0] if len(index) else None}"
    return zlib.crc32(rows.encode(errors="replace") + sample.tobytes())
