"""Which class a Series of scores points to, so that a curve need not guess."""

import zlib

import pandas as pd

KEY = "event"


def with_event(scores: pd.Series, label: str) -> pd.Series:
    """Note the class that high scores stand for.

    pandas copies `attrs` to ``1 - scores`` too, so the note holds only for these very values.
    """
    scores.attrs[KEY] = [label, _checksum(scores)]
    return scores


def event_of(scores: object) -> object:
    """Return the class noted for the scores, or else their name, which may be a class."""
    if isinstance(scores, pd.Series):
        match scores.attrs.get(KEY):
            case [str(label), checksum] if checksum == _checksum(scores):
                return label
    return getattr(scores, "name", None)


def _checksum(scores: pd.Series) -> int:
    return zlib.crc32(scores.to_numpy().tobytes())
