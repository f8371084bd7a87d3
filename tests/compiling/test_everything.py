"""`rtree compile`, on a copy of the package whose examples use one small kernel."""

import os
import shutil
import subprocess
import sys

import pytest

from rtree.base import kernel_cache
from rtree.base.errors import FileError
from rtree.compiling import everything

EXAMPLES = """
from rtree.base.jit import deferred, kernel

@deferred
def rare(number: int) -> int:
    return -number

@kernel
def size(number):
    return rare(number) if number < 0 else number

EXAMPLES = {"small": 1, "large": 1000}

def run_example(name):
    return size(EXAMPLES[name])
"""


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "built" / "rtree"
    shutil.copytree(kernel_cache.PACKAGE, copy, ignore=shutil.ignore_patterns("*.nbc", "*.offer"))
    (copy / "compiling" / "examples.py").write_text(EXAMPLES)
    return copy


def python(package, *arguments, **settings):
    plain = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    plain |= {"PYTHONPATH": str(package.parent), **settings}
    command = [sys.executable, "-P", *arguments]
    return subprocess.run(command, env=plain, capture_output=True, text=True, timeout=200)


@pytest.mark.slow
def test_it_leaves_nothing_to_compile_wherever_the_package_is_moved(package, tmp_path):
    stale = package / "precompiled" / "rtree.base.jit.gone.0123.4567.nbc"
    stale.parent.mkdir(exist_ok=True)
    stale.touch()
    done = python(package, "-m", "rtree", "compile")
    assert (done.returncode, done.stderr) == (0, "")
    assert " 2 of 2," in done.stdout
    assert sorted(path.name.split(".")[3] for path in stale.parent.iterdir()) == ["rare", "size"]

    moved = package.parent.rename(tmp_path / "moved") / "rtree"
    call = "from rtree.compiling.examples import size; print(size(-4))"
    done = python(moved, "-c", call, RTREE_COMPILE="never")
    assert (done.stdout, done.stderr) == ("4\n", "")


def test_a_worker_that_fails_fails_the_command(package):
    (package / "compiling" / "examples.py").write_text(EXAMPLES.replace("size(EX", "1 / 0 * (EX"))
    done = python(package, "-m", "rtree", "compile")
    assert done.returncode == 1
    assert "ZeroDivisionError" in done.stderr


def test_a_read_only_package_is_reported(monkeypatch, tmp_path):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(kernel_cache, "is_writable", lambda folder: tmp_path in folder.parents)
    told = []
    assert everything._destination(told.append) == tmp_path / "rtree"
    assert "read-only, so other users will not get" in told[0]

    monkeypatch.setattr(kernel_cache, "is_writable", lambda folder: False)
    with pytest.raises(FileError, match="set NUMBA_CACHE_DIR"):
        everything._destination(told.append)
