"""Recognising identifier columns, such as customer numbers."""

import re

import numpy as np

from rtree.columns.coercion import used_codes
from rtree.columns.column import Column

# With fewer distinct values than this, all being different is no surprise.
MIN_DISTINCT = 20
# What R, pandas and readr call the row numbers that a CSV file was saved with, and usual keys.
KEY_NAME = re.compile(
    r"|X|\.\.\.1|Unnamed: \d+|level_0|(?i:index|id|row[ ._]?(?:n|no|num|number|names?|id)?)"
)
KEY_ENDINGS = ("_id", ".id", " id", "Id", "ID")


def is_identifier(name: str, column: Column) -> bool:
    """Say whether a column looks like an identifier.

    Text is suspect when most rows have a value of their own. Numbers are suspect only when they
    are whole, all different and named like a key, because measurements too are all different.
    """
    if not (column.has_levels or (column.kind == "numeric" and is_key_name(name))):
        return False
    if column.has_levels and len(column.levels) < MIN_DISTINCT:
        return False
    known = column.values[~np.isnan(column.values)]
    if column.has_levels:
        distinct = len(used_codes(known))
        return distinct >= MIN_DISTINCT and 2 * distinct > len(known)
    are_whole = bool(np.all(known == np.floor(known)))
    return are_whole and len(np.unique(known)) == len(known) >= MIN_DISTINCT


def is_key_name(name: str) -> bool:
    return name.endswith(KEY_ENDINGS) or KEY_NAME.fullmatch(name) is not None
