"""The exceptions and the warning that rtree raises."""

import sys
import warnings
from types import FrameType


class RtreeError(Exception):
    """The base of every error that rtree raises on purpose."""


class FormulaError(RtreeError, ValueError):
    """A formula cannot be read, or names something that is not there."""


class DataError(RtreeError, ValueError):
    """The data cannot be used as they are."""


class ArgumentError(RtreeError, ValueError):
    """An argument has a value that the function cannot use."""


class UnknownArgumentError(RtreeError, TypeError):
    """A function got an argument that it does not have, or an object of the wrong kind."""


class LimitError(RtreeError, ValueError):
    """The input is past a stated limit of size or nesting."""


class FileError(RtreeError, ValueError):
    """A file cannot be read or written."""


class NotExpressibleError(RtreeError, ValueError):
    """A model cannot be written as SQL."""


class RtreeWarning(UserWarning):
    """The call went through, but the input may not mean what the caller thinks."""


def calling_frame() -> tuple[FrameType, int]:
    """Return the nearest stack frame outside rtree, and how far it is above the caller."""
    frame, distance = sys._getframe(1), 0
    while frame.f_back and _is_ours(frame):
        frame, distance = frame.f_back, distance + 1
    return frame, distance


def _is_ours(frame: FrameType) -> bool:
    """contextlib counts, since it stands between our context managers and their callers."""
    package = str(frame.f_globals.get("__package__")).split(".")[0]
    return package == "rtree" or frame.f_globals.get("__name__") == "contextlib"


def warn(message: str) -> None:
    """Issue an `RtreeWarning` that points at the user's own line."""
    warnings.warn(message, RtreeWarning, stacklevel=calling_frame()[1] + 1)
