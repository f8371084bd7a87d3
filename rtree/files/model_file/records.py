"""The only classes that a model file can name, and the check that their fields are as annotated."""

import dataclasses
from functools import cache
from importlib import import_module
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.files.model_file.damage import Damaged, require

# A name is in files for good. Its class may move or be renamed.
RECORDS = {
    "schema": "rtree.frame.schema:Schema",
    "predictor": "rtree.frame.schema:Predictor",
    "response": "rtree.frame.schema:Response",
    "formula_memory": "rtree.formulas.scope:Memory",
    "column": "rtree.columns.column:Column",
    "tree": "rtree.trees.structure:Tree",
    "node_statistics": "rtree.trees.statistics:NodeStatistics",
    "ensemble": "rtree.trees.ensemble:Ensemble",
    "id3": "rtree.models.id3:Id3Fit",
    "c45": "rtree.models.c45:C45Fit",
    "c45_control": "rtree.growing.multiway.learners:C45Control",
    "oblique_tree": "rtree.models.oblique:ObliqueFit",
    "oblique_control": "rtree.growing.oblique.grow:ObliqueControl",
    "single_tree": "rtree.models.single_tree:TreeFit",
    "rpart": "rtree.models.cart.fit:RpartFit",
    "rpart_control": "rtree.models.cart.control:RpartControl",
    "rpart_parameters": "rtree.models.cart.parameters:Parameters",
    "rpart_hazard": "rtree.growing.cart.survival:Hazard",
    "random_forest": "rtree.models.forest.fit:ForestFit",
    "forest_plan": "rtree.growing.forest.plan:ForestPlan",
    "forest_track": "rtree.growing.forest.tally:HeldOutResults",
    "bagging": "rtree.models.bagging:BaggingFit",
    "boosting": "rtree.models.boosting:BoostingFit",
    "glm": "rtree.models.glm.fit:GlmFit",
    "glm_family": "rtree.models.glm.families:Family",
    "glm_design": "rtree.models.glm.design:Design",
    "glm_coding": "rtree.models.glm.design:Coding",
}
_NAMES = {place: name for name, place in RECORDS.items()}
_ARRAY_KINDS: dict[Any, str] = {Floats: "f", Ints: "iu", Flags: "b"}


def record_name(kind: type) -> str:
    name = _NAMES.get(f"{kind.__module__}:{kind.__qualname__}")
    if name is None:
        raise Damaged(f"it holds a {kind.__name__}, which model files have no record for")
    return name


@cache
def record_class(name: str) -> Any:
    require(name in RECORDS, f"it names the unknown record {name[:40]!r}")
    module, _, kind = RECORDS[name].partition(":")
    return getattr(import_module(module), kind)


@cache
def field_types(kind: Any) -> dict[str, Any]:
    is_dataclass = dataclasses.is_dataclass(kind)
    names = [field.name for field in dataclasses.fields(kind)] if is_dataclass else kind._fields
    hints = get_type_hints(kind)
    return {name: hints[name] for name in names}


def check_fields(name: str, fields: dict[str, Any]) -> None:
    types = field_types(record_class(name))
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
    if origin is np.ndarray:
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
        return isinstance(value, dict) and all(_conforms(v, arguments[1]) for v in value.values())
    return hint is Any or isinstance(value, hint)
