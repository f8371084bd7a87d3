"""Less LLVM code for the same program. Writing that code, and tidying it, is most of a compile.

numba copies every variable and array through the stack, and passes each field of each array in a
named tuple as an argument of its own.
"""

from collections import Counter
from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs
from numba.core.datamodel import default_manager, models
from numba.core.lowering import Lower
from numba.np import arrayobj


class _PassedByAddress(models.TupleModel):
    """A named tuple that is handed on, as it came, in one pointer."""

    def get_argument_type(self) -> Any:
        return self.get_value_type().as_pointer()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return getattr(value, "address", None) or cgutils.alloca_once_value(builder, value)

    def from_argument(self, builder: Any, value: Any) -> Any:
        value.add_attribute("noalias")  # so that a loop need not read the fields again
        loaded = builder.load(value)
        loaded.address = value
        return loaded


def _named_tuple_model(manager: Any, kind: Any) -> Any:
    is_ours = kind.instance_class.__module__.startswith("rtree.")
    return (_PassedByAddress if is_ours else models.TupleModel)(manager, kind)


default_manager.register(types.NamedTuple, _named_tuple_model)


class UncountedLower(Lower):
    """For a function that counts no references, and so has nothing to release."""

    def _find_singly_assigned_variable(self) -> None:
        """Keep a variable off the stack if its one assignment comes before every use."""
        assigned = (line for block in self.blocks.values() for line in block.find_insts(ir.Assign))
        counts = Counter(line.target.name for line in assigned)
        uses, definitions = compute_use_defs(self.blocks)
        dominators = compute_cfg_from_blocks(self.blocks).dominators()
        homes = {name: label for label, names in definitions.items() for name in names}
        for label, names in uses.items():
            earlier = {other for other in dominators[label] if other < label}
            counts.update(name for name in names if homes.get(name) not in earlier)
        self._singly_assigned_vars = {name for name in homes if counts[name] == 1}
        self._blk_local_varmap: dict[str, Any] = {}

    def delvar(self, name: str) -> None:
        pass

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not _is_one_entry(*signature.args):
            return super().lower_getitem(resty, expr, value, index, signature)
        address = self._entry_address(value, index, signature)
        entry = arrayobj.load_item(self.context, self.builder, signature.args[0], address)
        return self.context.cast(self.builder, entry, signature.return_type, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        array, index, _ = signature.args
        if not _is_one_entry(array, index):
            return super().lower_setitem(target_var, index_var, value_var, signature)
        address = self._entry_address(target_var, index_var, signature)
        entry = self._cast_var(value_var, array.dtype)
        return arrayobj.store_item(self.context, self.builder, array, entry, address)

    def _entry_address(self, array: Any, index: Any, signature: Any) -> Any:
        context, builder = self.context, self.builder
        kind, index_kind = signature.args[:2]
        index_kinds, indices = [index_kind], [self._cast_var(index, index_kind)]
        if isinstance(index_kind, types.BaseTuple):
            index_kinds, indices = list(index_kind), cgutils.unpack_tuple(builder, indices[0])
        fields = _Fields(builder, context.data_model_manager[kind], self._cast_var(array, kind))
        normal = arrayobj.normalize_indices(context, builder, index_kinds, indices)
        checked = context.enable_boundscheck
        return arrayobj.basic_indexing(context, builder, kind, fields, *normal, checked)[0]


class _Fields:
    """An array's fields, read from its value and not from a copy on the stack."""

    def __init__(self, builder: Any, model: Any, array: Any) -> None:
        self.data, self.shape, self.strides = (
            model.get(builder, array, name) for name in ("data", "shape", "strides")
        )


def _is_one_entry(array: Any, index: Any) -> bool:
    indices = list(index) if isinstance(index, types.BaseTuple) else [index]
    is_whole = all(isinstance(each, types.Integer) for each in indices)
    return isinstance(array, types.Array) and is_whole and len(indices) == array.ndim
