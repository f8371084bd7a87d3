"""numba still works in the way that `numba_internals` relies on."""

import inspect
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import rtree as rt
from rtree.base import numba_internals
from rtree.base.jit import by_class, deferred, inlined, kernel, subroutine
from rtree.base.numba_internals import caching, calls, lowering, pipeline

pytestmark = pytest.mark.skipif(numba_internals.JIT_IS_DISABLED, reason="needs the compiler")

HOOKS = {
    (kind, name)
    for module in (caching, calls, lowering, pipeline)
    for _, kind in inspect.getmembers(module, inspect.isclass)
    if kind.__module__ == module.__name__
    for name, member in vars(kind).items()
    if inspect.isfunction(member) and name != "__init__"
}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("RTREE_COMPILE", raising=False)


class Scaled(NamedTuple):
    values: np.ndarray
    factor: int


Scaled.__module__ = "rtree.example"  # Only rtree's own named tuples are passed by address.


@deferred
def total(scaled: Scaled, start: int) -> tuple[int, bool]:
    for value in scaled.values:
        start += value * scaled.factor
    return start, start > 0


@deferred
def first(values: np.ndarray) -> float:
    return values[0]


def test_numba_calls_every_hook(monkeypatch):
    called = set()

    def spy_on(kind, name):
        method = getattr(kind, name)

        def spy(*args, **kwargs):
            called.add((kind, name))
            return method(*args, **kwargs)

        monkeypatch.setattr(kind, name, spy)

    for hook in HOOKS:
        spy_on(*hook)

    @subroutine
    def store(scaled, number):
        scaled.values[0] = number * scaled.values[1]

    chosen = by_class({Scaled: store})

    def outer(values):
        scaled = Scaled(values, 2)
        chosen(scaled, 3)
        return total(scaled, 1)[0]

    assert kernel(outer)(np.array([0, 1])) == 9
    assert kernel(lambda: np.ones(2))().tolist() == [1, 1]
    assert HOOKS
    assert called == HOOKS

    again = kernel(outer)
    assert again(np.array([0, 1])) == 9
    assert sum(again.stats.cache_hits.values()) == 1


def test_a_deferred_subroutine_is_compiled_when_reached_and_an_interrupt_gets_through(monkeypatch):
    def interrupt(signature):
        raise KeyboardInterrupt

    outer = kernel(lambda values: first(values) if len(values) else -1.0)
    body = calls._subroutines[first].body
    assert outer(np.empty(0)) == -1
    assert not body.signatures
    with monkeypatch.context() as patch:
        patch.setattr(body, "compile", interrupt)
        with pytest.raises(KeyboardInterrupt):
            outer(np.array([2.5]))
    assert outer(np.array([2.5])) == 2.5


def test_an_interrupt_that_a_callback_drops_is_raised_after_the_compile(monkeypatch):
    def drop_interrupt(*_):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(caching._Cache, "save_overload", drop_interrupt)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            kernel(lambda: 1)()
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)


def test_entries_are_reached_as_numpy_reaches_them():
    def shuffle(table, row, column):
        table[row, column] = table[column, row] + 0.75
        table[row][np.uint32(1)] += table[-1, -2]
        return table[row, column]

    compiled = kernel(shuffle)
    for arrange in (np.array, np.transpose, lambda table: table[::2, ::-2]):
        tables = [arrange(np.arange(36, dtype=np.int16).reshape(6, 6)) for _ in range(2)]
        assert compiled(tables[0], -3, 2) == shuffle(tables[1], -3, 2)
        np.testing.assert_array_equal(*tables)


def test_a_kernel_that_returns_a_view_or_allocates_counts_references():
    def copy_back(values):
        spare = np.empty(len(values))
        spare[0] = values[1]
        values[0] = spare[0]

    values = np.arange(3.0)
    before = sys.getrefcount(values)
    compiled = kernel(copy_back)
    compiled(values)
    assert "NRT_MemInfo_call_dtor" in compiled.inspect_llvm(compiled.signatures[0])
    assert kernel(lambda values: values[:2])(values).tolist() == [1, 1]
    assert sys.getrefcount(values) == before


def test_a_subroutine_is_compiled_once_for_all_constants_and_can_be_inlined():
    @inlined
    def double(number):
        return 2 * number

    assert kernel(lambda: double(1) + double(2))() == 6
    compiled = calls._subroutines[double]
    (signature,) = compiled.signatures
    assert "alwaysinline" in compiled.inspect_llvm(signature)


def test_a_subroutine_counts_no_references_and_so_cannot_allocate():
    @subroutine
    def allocate():
        return np.zeros(3)[0]

    with pytest.raises(Exception, match="NRT"):
        kernel(lambda: allocate())()


def test_no_other_module_imports_from_inside_numba():
    private = re.compile(r"\bnumba\.(?!extending\b|njit\b)\w+|\bllvmlite\.\w+")
    package = Path(rt.__file__).parent
    users = [path for path in package.rglob("*.py") if private.search(path.read_text("utf-8"))]
    assert {path.parent.name for path in users} == {"numba_internals"}
