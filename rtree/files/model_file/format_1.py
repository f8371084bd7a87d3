"""The records of format 1 as those of format 2."""

from typing import Any

# The fields that format 2 added, with the values that they have in an older fit.
ADDED: dict[str, dict[str, Any]] = {
    "column": {"held_as": ""},
    "predictor": {"originals": (), "held_as": ""},
    "schema": {"file_format": {}},
}


def migrate(name: str, fields: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return name, ADDED.get(name, {}) | fields
