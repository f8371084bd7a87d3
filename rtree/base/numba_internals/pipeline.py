"""The steps of a compile, without those that plain loops do not need."""

from typing import Any

from numba import types
from numba.core import ir, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass

from rtree.base.numba_internals.lowering import UncountedLower

# These serve `with`, closures, comprehensions, numba's own inlining, and its reports.
_UNUSED_PASSES = {
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    typed_passes.AnnotateTypes,
    typed_passes.DumpParforDiagnostics,
}
_VIEWS = {"getitem", "static_getitem", "exhaust_iter", "pair_first"}


class KernelCompiler(Compiler):
    """Compiles to machine code."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
            if step not in _UNUSED_PASSES
        ]
        return [pipeline]


class SubroutineCompiler(KernelCompiler):
    """Leaves optimising and machine code to the kernels that link the result."""

    def define_pipelines(self) -> Any:
        name = self.state.func_id.func_qualname
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), name)
        return super().define_pipelines()


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    """Counts references only in a kernel that needs it."""

    _name = "rtree_lowering"

    def run_pass(self, state: Any) -> Any:
        if state.targetctx.enable_nrt and not _may_own_arrays(state):
            state.targetctx = state.targetctx.subtarget(enable_nrt=False)
        is_counted = state.targetctx.enable_nrt
        if state.library is None:
            kind = _CountingLibrary if is_counted else _Library
            state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        lowering = typed_passes.NativeLowering() if is_counted else _UncountedLowering()
        return lowering.run_pass(state)


class _UncountedLowering(typed_passes.NativeLowering):
    lowering_class = UncountedLower


def _may_own_arrays(state: Any) -> bool:
    """Whether a typed function returns an array, or makes one that is more than a view.

    A named tuple that a call returns is taken to hold views.
    """
    steps = [step for step in state.calltypes.items() if step[1] is not None]
    return _holds_array(state.return_type) or any(_makes_array(*step) for step in steps)


def _makes_array(line: Any, signature: Any) -> bool:
    if not isinstance(line, ir.Expr) or line.op in _VIEWS:
        return any(map(_holds_array, signature.args[1:]))  # as an index, or a value to be copied
    result = signature.return_type
    return _holds_array(result) and not isinstance(result, types.BaseNamedTuple)


def _holds_array(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(_holds_array, kind))
    return isinstance(kind, types.Array | types.List | types.Optional)


class _CountingLibrary(JITCodeLibrary):
    """Optimises a kernel and its subroutines together, where numba would first do each alone."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        super()._optimize_functions(self._final_module)
        super()._optimize_final_module()


class _Library(_CountingLibrary):
    """Optimises once. numba's two earlier rounds are there to cancel reference counts."""

    def _optimize_final_module(self) -> None:
        passes = self._codegen._module_pass_manager()
        if isinstance(passes, tuple):
            passes[0].run(self._final_module, passes[1])
        else:  # Before numba 0.62, the last round builds on the others.
            super()._optimize_final_module()


class _LinkOnlyLibrary(_CountingLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy, from before the change below
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()
