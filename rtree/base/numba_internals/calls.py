"""How compiled code calls a subroutine: linked in, chosen by class, or compiled when reached."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args, get_type_hints

from llvmlite import ir
from numba import types
from numba.core import cgutils, typing
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import infer_global

from rtree.base.numba_internals.caching import CachedDispatcher
from rtree.base.numba_internals.pipeline import KernelCompiler, SubroutineCompiler

Callee = Callable[..., Any]

# Division follows IEEE, as in R. No fastmath: the order of operations decides R's ties.
_OPTIONS: dict[str, Any] = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_SUBROUTINE_OPTIONS = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True}
_RESULT_TYPES = {
    type(None): types.none,
    bool: types.boolean,
    int: types.int64,
    float: types.float64,
}
_NOT_KEPT = "nocapture" if "nocapture" in ir.values.ArgumentAttributes._known else "captures(none)"

_subroutines: dict[Callee, Any] = {}  # numba holds them only weakly


def make_kernel(function: Callee) -> Any:
    options = _OPTIONS | {"nogil": True}
    return CachedDispatcher(function, targetoptions=options, pipeline_class=KernelCompiler)


def register_subroutine(function: Callee, forceinline: bool) -> None:
    # numba's own register_jitable compiles a function again for each kind of caller.
    options = _SUBROUTINE_OPTIONS | {"forceinline": forceinline}
    _register(_Subroutine(function, targetoptions=options, pipeline_class=SubroutineCompiler))


def register_by_class(function: Callee, versions: dict[type, Callee]) -> None:
    _register(_ByClass(function, versions))


def register_deferred(function: Callee) -> None:
    _register(_Deferred(function))


def _register(subroutine: Any) -> None:
    _subroutines[subroutine.py_func] = subroutine
    infer_global(subroutine.py_func, types.Dispatcher(subroutine))


class _Subroutine(CPUDispatcher):
    """Compiled once for a type, where numba would compile again for each constant argument."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _ByClass(CPUDispatcher):
    """Stands for the version that the class of the first argument names."""

    def __init__(self, function: Callee, versions: dict[type, Callee]) -> None:
        super().__init__(function, targetoptions=_SUBROUTINE_OPTIONS)
        self._versions = versions

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return _subroutines[self._versions[args[0].instance_class]].get_call_template(args, kws)

    def get_overload(self, sig: Any) -> Any:
        return _subroutines[self._versions[sig[0].instance_class]].get_overload(sig)


class _Deferred(CPUDispatcher):
    """Typed by its annotation, and called through an address that its first call looks up."""

    def __init__(self, function: Callee) -> None:
        super().__init__(function, targetoptions=_SUBROUTINE_OPTIONS)
        hint = get_type_hints(function)["return"]
        parts = [_RESULT_TYPES[part] for part in get_args(hint)]
        result = types.BaseTuple.from_types(parts) if parts else _RESULT_TYPES[hint]
        self.body = CachedDispatcher(
            function, targetoptions=_SUBROUTINE_OPTIONS, pipeline_class=KernelCompiler
        )
        self._result = result

    def get_call_template(self, args: Any, kws: Any) -> Any:
        parameters, args = self._compiler.fold_argument_types(
            tuple(map(types.unliteral, args)), kws
        )
        signature = self._result(*args)
        self.body.offer(signature, partial(_address_of, self.py_func, signature))
        self.targetctx.insert_func_defn([(self._call, (self, args), args)])
        template = typing.make_concrete_template(self.__name__, self.__name__, [signature])
        return template, parameters, args, {}

    def get_overload(self, sig: Any) -> Any:
        return self, tuple(sig)

    def _call(self, context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention, kinds = context.call_conv, signature.args
        address = _look_up_once(context, builder, (self.py_func, self._result(*kinds)))
        pointer = convention.get_function_type(self._result, kinds).as_pointer()
        status, result = convention.call_function(
            builder, builder.inttoptr(address, pointer), self._result, kinds, args
        )
        call = status.code
        for at, argument in enumerate(call.args):
            if isinstance(getattr(argument.type, "pointee", None), ir.LiteralStructType):
                call.arg_attributes[at] = ir.values.ArgumentAttributes([_NOT_KEPT])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result


def _look_up_once(context: Any, builder: Any, request: tuple[Callee, Any]) -> Any:
    """Write the code for ``_address_of(*request)``, with the answer kept for later calls."""
    name = builder.module.get_unique_name("deferred")
    kept = cgutils.add_global_variable(builder.module, cgutils.intp_t, name)
    kept.linkage, kept.initializer = "internal", cgutils.intp_t(0)
    is_unknown = cgutils.is_null(builder, builder.load_atomic(kept, "acquire", 8))
    with cgutils.if_unlikely(builder, is_unknown):
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        job = python.unserialize(python.serialize_object(partial(_address_of, *request)))
        answer = python.call_function_objargs(job, [])
        python.decref(job)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        builder.store_atomic(python.long_as_longlong(answer), kept, "release", 8)
        python.decref(answer)
        python.gil_release(lock)
    return builder.load_atomic(kept, "acquire", 8)


def _address_of(function: Callee, signature: Any) -> int:
    body = _subroutines[function].body
    body.compile(signature)
    compiled = body.overloads[signature.args]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))
