"""Every use of numba's private API: how subroutines compile, and the kernels' disk cache.

A release of numba may change any of it. So pyproject.toml bounds numba's version, and
tests/base/test_numba_internals.py fails when numba no longer calls a method overridden here.
"""

import hashlib
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba import types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.typing.templates import infer_global as register_global

_CONFIG: Any = numba.config  # whose members are set at run time
JIT_IS_DISABLED = bool(_CONFIG.DISABLE_JIT)

# Division follows IEEE, as in R. No fastmath: the order of operations decides R's ties.
KERNEL_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
SUBROUTINE_OPTIONS: Any = {"_nrt": False, **KERNEL_OPTIONS}  # no reference counts

_OWN_IMPORT = re.compile(rb"^from (rtree[\w.]*) import", re.MULTILINE)
_subroutines: list[CPUDispatcher] = []


def cache_on_disk(dispatcher: Any) -> None:
    # numba raises RuntimeError when it finds no writable folder; the kernel then runs uncached.
    with suppress(RuntimeError):
        dispatcher._cache = _SourceKeyedCache(dispatcher.py_func)


def register_subroutine(function: Callable[..., Any], forceinline: bool) -> None:
    # numba's own register_jitable compiles a function again for each kind of caller.
    options: Any = {"nopython": True, "no_cpython_wrapper": True, "forceinline": forceinline}
    options |= SUBROUTINE_OPTIONS
    compiled = _Subroutine(function, targetoptions=options, pipeline_class=_SubroutineCompiler)
    _subroutines.append(compiled)  # numba holds it only weakly
    register_global(function, types.Dispatcher(compiled))


def python_class(named_tuple_type: Any) -> Any:
    return named_tuple_type.instance_class


def data_pointer(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """Within an intrinsic, return the address of an array's first entry."""
    return context.make_array(array_type)(context, builder, array).data


class _Subroutine(CPUDispatcher):
    """Compiled once for a type, where numba would compile again for each constant argument."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _SubroutineCompiler(Compiler):
    def define_pipelines(self) -> Any:
        name = self.state.func_id.func_qualname
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), name)
        return super().define_pipelines()


class _LinkOnlyLibrary(JITCodeLibrary):
    """Leaves optimising and machine code to the kernels that link it, which redo both anyway."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy, from before the change below
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _SourceKeyedCache(FunctionCache):
    """numba's cache watches only the kernel's own file; this one also watches its imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Entries(Path(self._cache_path), self._impl.filename_base)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler, which finished code does not need.
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        settings = numba.__version__, _CONFIG.BOUNDSCHECK, int(_CONFIG.OPT)
        return str(sig), codegen.magic_tuple(), _source_digest(self._py_func.__module__), settings


class _Entries:
    """A file per compiled signature. numba's shared index can pair a signature with another's code
    when two processes compile at once.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name

    def load(self, key: object) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            _announce_compilation()
            return None

    def save(self, key: object, data: object) -> None:
        draft = self._folder / f"{uuid.uuid4().hex}.tmp"
        with suppress(OSError):  # A full disk costs the next run a compile, not this one its fit.
            draft.write_bytes(dumps(data))
            draft.replace(self._path(key))
        draft.unlink(missing_ok=True)

    def _path(self, key: object) -> Path:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        return self._folder / f"{self._name}.{digest}.nbc"


@cache
def _source_digest(module: str) -> str:
    """Hash a module with everything in rtree that it imports, directly or not."""
    digest = hashlib.sha256()
    modules = [module]
    for name in modules:
        source = _source(name)
        digest.update(source)
        imported = dict.fromkeys(match.decode() for match in _OWN_IMPORT.findall(source))
        modules.extend([other for other in imported if other not in modules])
    return digest.hexdigest()


@cache
def _source(module: str) -> bytes:
    return Path(str(sys.modules[module].__file__)).read_bytes()


@cache
def _announce_compilation() -> None:
    print(
        "rtree: compiling kernels for this machine. Later runs load them from the cache.",
        file=sys.stderr,
    )
