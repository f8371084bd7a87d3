"""A file as SQL that makes a table of it, with the names and values that a model reads."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from rtree.files.spelling import as_text, decoded
from rtree.files.table_file import filled
from rtree.scoring.inputs import Inputs
from rtree.sql.dialects import Dialect
from rtree.sql.syntax import NULL, Syntax

ROWS_PER_INSERT = 1000
# A client may carry on after an error. By way of this table, an existing one gains no rows.
STAGE = "rtree_rows"


def load_statements(
    inputs: Inputs, table: Sequence[str], dialect: Dialect, force: bool
) -> Iterator[str]:
    """Yield the statements, or raise for data that `rtree score` would refuse."""
    name, names = Syntax(dialect).name, inputs.table.names
    yield "BEGIN;\n"
    for at, (batch, frame, _) in enumerate(inputs.batches(every_column=True)):
        columns = dict(zip(names, map(decoded, inputs.table.typed(filled(batch))), strict=True))
        for own in frame:
            if _type_of(columns[own]) == "TEXT":  # The model's text has been tidied.
                values = pa.array(frame[own], from_pandas=True)
                columns[own] = as_text(pa.chunked_array([values]))
        if at == 0:
            declared = ", ".join(f"{name(own)} {_type_of(columns[own])}" for own in names)
            yield f"CREATE TEMPORARY TABLE {STAGE} ({declared});\n"
        for start in range(0, len(frame), ROWS_PER_INSERT):
            yield _insert(
                [own[start : start + ROWS_PER_INSERT] for own in columns.values()], dialect
            )
    inputs.refuse_if_broken(force)
    yield f"CREATE TABLE {'.'.join(map(name, table))} AS SELECT * FROM {STAGE};\n"
    yield f"DROP TABLE {STAGE};\nCOMMIT;\n"


def _insert(columns: list[pa.ChunkedArray], dialect: Dialect) -> str:
    """Every value is quoted, and the database converts it to its column's type."""
    literals = []
    for column in columns:
        quote = Syntax(dialect).text if _type_of(column) == "TEXT" else "'{}'".format
        literals.append(
            [NULL if own is None else quote(own) for own in as_text(column).to_pylist()]
        )
    rows = ",\n".join(f"({', '.join(row)})" for row in zip(*literals, strict=True))
    return f"INSERT INTO {STAGE} VALUES\n{rows};\n"


def _type_of(column: pa.ChunkedArray) -> str:
    kind, types = column.type, pa.types
    if types.is_timestamp(kind):
        return "TIMESTAMPTZ" if kind.tz else "TIMESTAMP"
    tests = {
        "DATE": types.is_date,
        "BOOLEAN": types.is_boolean,
        "BIGINT": types.is_signed_integer,
        "DOUBLE PRECISION": types.is_floating,
    }
    return next((name for name, test in tests.items() if test(kind)), "TEXT")
