"""Which compiled code is loaded, from where, and by how many processes it is compiled."""

import os
import pickle
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rtree.base import kernel_cache
from rtree.base.errors import RtreeError
from rtree.base.kernel_cache import PORTABLE, Entry, Target

pytestmark = pytest.mark.slow

NEWER = Target("newer", f"{PORTABLE.features},+avx512f")
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64's features")

KERNELS = """
from rtree.base.jit import deferred, kernel

@deferred
def rare(number: float) -> float:
    return number * 3

@kernel
def outer(number):
    return rare(number) if number < 0 else number * number - 1 / 3
"""
# Prints the result, and how many functions this process compiled.
CALL = """
import rtree, sys
rtree.__path__.append(".")
from rtree.base.numba_internals.calls import _subroutines
from rtree.kernels import outer, rare
{before}
result = outer({number})
print(result, sum(len(each.stats.cache_misses) for each in (outer, _subroutines[rare].body)))
"""


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    for name in ("RTREE_COMPILE", "NUMBA_DISABLE_JIT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(kernel_cache.PACKAGE.parent))
    monkeypatch.setattr(kernel_cache, "PRECOMPILED", tmp_path / "precompiled")
    monkeypatch.chdir(tmp_path)
    Path("kernels.py").write_text(KERNELS)


def entry(target, toolchain="numba 1"):
    return Entry(kernel_cache.try_lock, "(int64,)", toolchain, target)


def start(number, before="", **settings):
    command = [sys.executable, "-Bc", CALL.format(number=number, before=before)]
    return subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True)


def finish(process):
    result, n_compiled = process.communicate(timeout=200)[0].split()
    return float(result), int(n_compiled)


@on_x86
def test_portable_code_is_loaded_only_where_it_can_run():
    entry(PORTABLE).save(b"I1\n.")
    shutil.move("cache/rtree", "precompiled")
    assert entry(NEWER).load() == 1
    assert entry(NEWER, toolchain="numba 2").load() is None
    for feature in PORTABLE.features.split(","):
        lesser = NEWER.features.replace(f"{feature},", f"-{feature[1:]},")
        assert entry(Target("lesser", lesser)).load() is None
    assert entry(Target("unknown", "")).load() is None


def test_code_for_this_very_processor_comes_first_and_suits_no_other():
    entry(NEWER).save(b"I2\n.")
    assert entry(Target("other", NEWER.features)).load() is None
    entry(PORTABLE).save(b"I1\n.")
    assert entry(NEWER).load() == 2


def test_a_folder_that_cannot_be_written_is_still_read(monkeypatch):
    entry(NEWER).save(b"I1\n.")
    monkeypatch.setattr(kernel_cache, "is_writable", lambda folder: False)
    entry(NEWER, toolchain="numba 2").save(b"I2\n.")
    assert entry(NEWER).load() == 1
    assert entry(NEWER, toolchain="numba 2").load() is None


def test_compiling_can_be_forbidden(monkeypatch):
    monkeypatch.setenv("RTREE_COMPILE", "never")
    with pytest.raises(RtreeError, match=r"kernel_cache\.try_lock has not been compiled"):
        entry(NEWER).load()


@on_x86
def test_portable_code_gives_the_same_bits_and_gives_way_to_numbas_settings(monkeypatch):
    from rtree.base.numba_internals.caching import target

    if not target().runs(PORTABLE):
        pytest.skip("needs x86-64-v3")
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)
    expected = 0.7 * 0.7 - 1 / 3  # A fused multiply-add would round it differently.
    portable = {"NUMBA_CPU_NAME": PORTABLE.name, "NUMBA_CPU_FEATURES": PORTABLE.features}
    assert finish(start(0.7, **portable)) == (expected, 1)
    assert finish(start(0.7)) == (expected, 0)
    assert finish(start(0.7, NUMBA_CPU_NAME="generic")) == (expected, 1)
    assert finish(start(0.7, NUMBA_BOUNDSCHECK="1")) == (expected, 1)


def test_processes_that_need_one_kernel_compile_it_once():
    results = list(map(finish, [start(-1.0) for _ in range(3)]))
    assert {result for result, _ in results} == {-3}
    assert sum(n_compiled for _, n_compiled in results) == 2
    assert {path.suffix for path in Path("cache/rtree").iterdir()} <= {".nbc", ".lock"}


def test_a_rare_path_is_left_on_offer_for_another_process():
    assert finish(start(1.0))[1] == 1
    take = "from rtree.base.kernel_cache import take_offer; assert take_offer() > take_offer()"
    assert finish(start(1.0, before=take))[1] == 1
    assert finish(start(-1.0, RTREE_COMPILE="never")) == (-3, 0)


def test_an_offer_that_has_to_wait_takes_no_other(tmp_path, monkeypatch):
    """One made under other settings is not covered by this process's lock, so it would recur."""
    offer = tmp_path / "some.offer"
    offer.write_bytes(pickle.dumps(kernel_cache.take_offer))
    listed = []
    monkeypatch.setattr(kernel_cache, "_offers", lambda: listed.append(offer) or [offer])
    monkeypatch.setattr(kernel_cache, "is_current", lambda _: True)
    assert kernel_cache.take_offer()
    assert len(listed) == 1
