"""Calls that calls.R recorded, and the check that they give R's answers."""

import gzip
import json
import re
import warnings

import pytest

import rtree as rt
from tests.scripts.compare import flatten, same


def each_call(path):
    calls = json.loads(gzip.decompress(path.read_bytes()))
    return pytest.mark.parametrize("call", calls, ids=lambda call: call["python"][:50])


def check_call(call, **names):
    words = set(re.findall(r"\w+", call["python"]))
    functions = {name: getattr(rt, name) for name in words.intersection(rt.__all__)}
    with warnings.catch_warnings(action="ignore", category=rt.RtreeWarning):
        result = eval(call["python"], functions | names)
    if "text" in call:
        ours, theirs = (_words(own, call["but"]) for own in (str(result), call["text"]))
        assert ours == theirs, f"{ours}\n{theirs}"
        return
    pairs = zip(flatten(result), call["values"], strict=True)
    unequal = [pair for pair in pairs if not same(*pair)]
    assert not unequal, unequal


def _words(text, but):
    lines = (line for line in text.splitlines() if not re.search(but, line))
    return " ".join(" ".join(lines).split())
