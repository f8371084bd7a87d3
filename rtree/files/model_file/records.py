"""The only classes that a model file can name, and the check that their fields are as annotated."""

import dataclasses
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.integrity import Damaged, require
from rtree.columns.column import Column
from rtree.formulas.scope import Memory
from rtree.frame.schema import Predictor, Response, Schema
from rtree.metrics.training_summary import ColumnSummary, Histogram, ScoreSummary, TrainingSummary
from rtree.models.given_arguments import Arguments
from rtree.models.registry import FIT_MAKERS, learner_of
from rtree.models.single_tree import TreeFit
from rtree.trees.ensemble import Ensemble
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree
from rtree.trees.survival import RiskTable

# The classes that any learner's file may hold; each learner adds its own in its `saved.py`.
# A name is in files for good, whatever its class comes to be called.
SHARED_RECORDS: dict[str, type] = {
    "schema": Schema,
    "predictor": Predictor,
    "response": Response,
    "formula_memory": Memory,
    "column": Column,
    "arguments": Arguments,
    "tree": Tree,
    "node_statistics": NodeStatistics,
    "risk_table": RiskTable,
    "ensemble": Ensemble,
    "single_tree": TreeFit,
    "training_summary": TrainingSummary,
    "column_summary": ColumnSummary,
    "score_summary": ScoreSummary,
    "histogram": Histogram,
}
_LEARNERS_BY_RECORD = {learner.record: learner for learner in FIT_MAKERS}
ARRAY_ORIGIN = get_origin(Floats)  # ndarray, or from numpy 2.5 the alias NDArray
_ARRAY_KINDS: dict[Any, str] = {Floats: "f", Ints: "iu", Flags: "b"}


class Records:
    """The classes that one file may name: the shared ones, and those of the learners in it."""

    def __init__(self) -> None:
        self._classes = dict(SHARED_RECORDS)

    def name_of(self, value: object) -> str:
        if learner := learner_of(value):
            self._classes |= learner.records
        for name, kind in self._classes.items():
            if kind is type(value):
                return name
        raise Damaged(f"it holds a {type(value).__name__}, which model files have no record for")

    def class_of(self, name: str) -> Any:
        if learner := _LEARNERS_BY_RECORD.get(name):
            self._classes |= learner.records
        require(name in self._classes, f"it names the unknown record {name[:40]!r}")
        return self._classes[name]


@cache
def field_types(kind: Any) -> dict[str, Any]:
    is_dataclass = dataclasses.is_dataclass(kind)
    names = [field.name for field in dataclasses.fields(kind)] if is_dataclass else kind._fields
    hints = get_type_hints(kind)
    return {name: hints[name] for name in names}


def check_fields(name: str, kind: type, fields: dict[str, Any]) -> None:
    types = field_types(kind)
    require(fields.keys() == types.keys(), f"the {name} does not have its usual fields")
    for field, value in fields.items():
        require(_conforms(value, types[field]), f"the {name}'s {field} is of the wrong type")


def _conforms(value: Any, hint: Any) -> bool:
    if hint in (str, NoneType):
        return isinstance(value, hint)
    if hint is bool:
        return isinstance(value, bool | np.bool_)
    if hint in (int, float):
        if isinstance(value, Integral):
            return abs(int(value)) < 2**64 and not isinstance(value, bool)
        return hint is float and isinstance(value, Real)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return any(_conforms(value, choice) for choice in arguments)
    if origin is Literal:
        return isinstance(value, str | int) and value in arguments
    if origin is ARRAY_ORIGIN:
        kinds = _ARRAY_KINDS.get(hint, "Vfiub")
        if not isinstance(value, np.ndarray) or value.dtype.kind not in kinds:
            return False
        return value.ndim > 0 and (kinds != "f" or value.dtype == np.float64)
    if origin is tuple:
        if type(value) is not tuple:
            return False
        hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return len(hints) == len(value) and all(map(_conforms, value, hints))
    if origin is dict:
        return isinstance(value, dict) and all(
            _conforms(key, arguments[0]) and _conforms(item, arguments[1])
            for key, item in value.items()
        )
    return hint is Any or isinstance(value, hint)
