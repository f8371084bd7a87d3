"""One warning for a job, where each of its batches would give its own."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rtree.base.errors import RtreeWarning, warn

_QUOTED = re.compile(r"""(?<!\w)(?:'.*?'|".*?")(?!\w)""")


@contextmanager
def warnings_once() -> Iterator[None]:
    """Hold rtree's warnings back until the end, and give the first of each kind.

    Two are of a kind if they differ only in numbers, and in the values after the first in quotes.
    """
    first: dict[tuple[str, ...], str] = {}
    show = warnings.showwarning

    def note(message: Any, category: type[Warning], *where: Any) -> None:
        if not issubclass(category, RtreeWarning):
            return show(message, category, *where)
        text = str(message)
        words = re.sub(r"[\d,\s]", "", _QUOTED.sub("", text))
        first.setdefault((words, *_QUOTED.findall(text)[:1]), text)
        return None

    try:
        with warnings.catch_warnings(action="always", category=RtreeWarning):
            warnings.showwarning = note  # type: ignore[assignment]
            yield
    finally:
        for message in first.values():
            warn(message)
