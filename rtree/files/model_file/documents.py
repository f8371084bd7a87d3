"""A fit as a JSON document and blocks of arrays, and back.

Numbers, text, booleans and null stand for themselves, and a list for a tuple. An object is one of
``{"float": "nan"}``, ``{"dict": {...}}``, ``{"pairs": [[key, value], ...]}``,
``{"array": ..., "shape": ..., "stored": ...}`` and ``{"record": name, "fields": {...}}``.
"""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from rtree.base.errors import ArgumentError, DataError
from rtree.base.integrity import Damaged, require
from rtree.columns.originals import pack_original, unpack_original
from rtree.files.model_file import format_1
from rtree.files.model_file.blocks import BlockReader, BlockWriter
from rtree.files.model_file.records import Records, check_fields, field_types

MOST_NESTING = 32


def to_document(record: object) -> tuple[Any, list[np.ndarray]]:
    writer, records = BlockWriter(), Records()

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray):
            return writer.add(value)
        if type(value) is tuple:
            return list(map(encode, value))
        if isinstance(value, dict):
            if all(isinstance(key, str) for key in value):
                return {"dict": {key: encode(item) for key, item in value.items()}}
            return {"pairs": list(map(encode, value.items()))}
        name, kind = records.name_of(value), value.__class__
        fields = {field: getattr(value, field) for field in field_types(kind)}
        check_fields(name, kind, fields)
        if "originals" in fields:
            fields["originals"] = tuple(map(pack_original, fields["originals"]))
        return {"record": name, "fields": {key: encode(item) for key, item in fields.items()}}

    return encode(record), writer.blocks


def from_document(version: int, document: Any, arrays: memoryview, max_bytes: int) -> Any:
    reader, records = BlockReader(arrays, max_bytes), Records()

    def decode(node: Any, depth: int) -> Any:
        require(depth <= MOST_NESTING, "it is nested too deeply")
        match node:
            case None | str() | int() | float():
                return node
            case list():
                return tuple(decode(item, depth + 1) for item in node)
            case {"float": "nan" | "inf" | "-inf" as text}:
                return float(text)
            case {"dict": dict(items)}:
                return {key: decode(item, depth + 1) for key, item in items.items()}
            case {"pairs": list(pairs)}:
                with suppress(TypeError, ValueError):
                    return dict(decode(pairs, depth))
            case {"array": element, "shape": shape, "stored": stored}:
                return reader.take(element, shape, stored)
            case {"record": str(name), "fields": dict(items)}:
                kind = records.class_of(name)
                return build(name, kind, decode({"dict": items}, depth))
        raise Damaged("it holds an object of no known kind")

    def build(name: str, kind: type, fields: dict[str, Any]) -> Any:
        if version == 1:
            fields = format_1.migrate(name, fields)
        check_fields(name, kind, fields)
        try:
            if "originals" in fields:
                fields["originals"] = tuple(map(unpack_original, fields["originals"]))
            return kind(**fields)
        except (ArgumentError, DataError):
            raise Damaged(f"the {name} has a value that it cannot have") from None

    record = decode(document, 0)
    require(len(reader.unread) == 0, "it has bytes that belong to no array")
    return record
