"""numba still works in the way that `numba_internals` relies on."""

import inspect
import re
from pathlib import Path

import numba
import numpy as np
import pytest

import rtree as rt
from rtree.base import numba_internals
from rtree.base.jit import inlined, kernel, subroutine

pytestmark = pytest.mark.skipif(numba_internals.JIT_IS_DISABLED, reason="needs the compiler")

HOOKS = {
    (kind, name)
    for _, kind in inspect.getmembers(numba_internals, inspect.isclass)
    if kind.__module__ == numba_internals.__name__
    for name, member in vars(kind).items()
    if inspect.isfunction(member)
}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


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
    def double(number):
        return 2 * number

    def outer(number):
        return double(number) + double(1)

    assert kernel(outer)(3) == 8
    assert HOOKS
    assert called == HOOKS

    again = kernel(outer)
    assert again(3) == 8
    assert sum(again.stats.cache_hits.values()) == 1


def test_a_subroutine_is_compiled_once_for_all_constants_and_can_be_inlined():
    @inlined
    def double(number):
        return 2 * number

    assert kernel(lambda: double(1) + double(2))() == 6
    compiled = numba_internals._subroutines[-1]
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
    users = [path.name for path in package.rglob("*.py") if private.search(path.read_text("utf-8"))]
    assert users == ["numba_internals.py"]
