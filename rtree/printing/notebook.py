"""R's `invisible`: a notebook does not echo a result that its function has just printed."""

import sys
from typing import Any, TypeVar, cast

from rtree.printing.matrix import Matrix

Result = TypeVar("Result")


def _shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


class _Printed:
    printed_in_cell: int | None = None

    def _ipython_display_(self) -> None:
        """Show nothing, unless it is asked for by name or from a later cell."""
        shell = _shell()
        is_named = any(each is self for each in shell.user_ns.values())
        if is_named or shell.execution_count != self.printed_in_cell:
            raise NotImplementedError  # IPython then shows it in the usual way


class PrintedMatrix(_Printed, Matrix):
    pass


class PrintedDict(_Printed, dict[Any, Any]):
    pass


def invisible(result: Result) -> Result:
    """Return a table or a dict that has been printed. Outside IPython it is `result` itself."""
    if not (shell := _shell()):
        return result
    printed: Any = PrintedDict(result) if isinstance(result, dict) else PrintedMatrix(result)
    printed.printed_in_cell = shell.execution_count
    return cast(Result, printed)
