"""Workbooks, read by python-calamine and written by XlsxWriter."""

from importlib import import_module
from typing import Any

from rtree.base.errors import FileError


def library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise FileError("Workbooks need: pip install python-calamine xlsxwriter") from None
