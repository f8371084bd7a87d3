"""A fit as a JSON document and blocks of arrays, and back.

Numbers, text, booleans and null stand for themselves, and a list for a tuple. An object is one of
``{"float": "nan"}``, ``{"dict": {...}}``, ``{"array": ..., "shape": ..., "stored": ...}`` and
``{"record": name, "fields": {...}}``.
"""

import math
from typing import Any

import numpy as np

from rtree.base.errors import ArgumentError, DataError
from rtree.columns.originals import pack_original, unpack_original
from rtree.files.model_file import format_1
from rtree.files.model_file.blocks import BlockReader, BlockWriter
from rtree.files.model_file.damage import Damaged, require
from rtree.files.model_file.records import check_fields, field_types, record_class, record_name

MOST_NESTING = 32


def to_document(record: object) -> tuple[Any, list[np.ndarray]]:
    writer = BlockWriter()
    return _encode(record, writer), writer.blocks


def from_document(version: int, document: Any, arrays: memoryview, max_bytes: int) -> Any:
    reader = BlockReader(arrays, max_bytes)
    record = _decode(document, reader, version, 0)
    require(len(reader.unread) == 0, "it has bytes that belong to no array")
    return record


def _encode(value: Any, writer: BlockWriter) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        return writer.add(value)
    if type(value) is tuple:
        return [_encode(item, writer) for item in value]
    if isinstance(value, dict):
        require(all(isinstance(key, str) for key in value), "a dict has keys that are not text")
        return {"dict": {key: _encode(item, writer) for key, item in value.items()}}
    name = record_name(type(value))
    fields = {field: getattr(value, field) for field in field_types(record_class(name))}
    check_fields(name, fields)
    if "originals" in fields:
        fields["originals"] = tuple(map(pack_original, fields["originals"]))
    return {"record": name, "fields": {key: _encode(item, writer) for key, item in fields.items()}}


def _decode(node: Any, reader: BlockReader, version: int, depth: int) -> Any:
    require(depth <= MOST_NESTING, "it is nested too deeply")

    def decode_values(mapping: dict[str, Any]) -> dict[str, Any]:
        return {key: _decode(item, reader, version, depth + 1) for key, item in mapping.items()}

    match node:
        case None | str() | int() | float():
            return node
        case list():
            return tuple(_decode(item, reader, version, depth + 1) for item in node)
        case {"float": "nan" | "inf" | "-inf" as text}:
            return float(text)
        case {"dict": dict(items)}:
            return decode_values(items)
        case {"array": element, "shape": shape, "stored": stored}:
            return reader.take(element, shape, stored)
        case {"record": str(name), "fields": dict(items)}:
            fields = decode_values(items)
            if version == 1:
                name, fields = format_1.migrate(name, fields)
            kind = record_class(name)
            check_fields(name, fields)
            try:
                if "originals" in fields:
                    fields["originals"] = tuple(map(unpack_original, fields["originals"]))
                return kind(**fields)
            except (ArgumentError, DataError):
                raise Damaged(f"the {name} has a value that it cannot have") from None
    raise Damaged("it holds an object of no known kind")
