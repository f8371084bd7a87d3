"""Every use of numba's private API.

A release of numba may change any of it. So pyproject.toml bounds numba's version, and
tests/base/test_numba_internals.py fails when numba no longer calls a method overridden here.
"""

from typing import Any

import numba

CONFIG: Any = numba.config  # whose members are set at run time
JIT_IS_DISABLED = bool(CONFIG.DISABLE_JIT)


def data_pointer(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """Within an intrinsic, return the address of an array's first entry."""
    return context.make_array(array_type)(context, builder, array).data
