"""What differs between databases: types, limits, and how a column is read.

In a template, ``{x}`` is a value, ``{text}`` that value as text, and ``{filled}`` the same text
without surrounding spaces, or NULL if it is blank.
"""

import sys
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot.dialects.dialect import Dialects

from rtree.base.arguments import check_choice
from rtree.base.errors import NotExpressibleError


@dataclass(frozen=True)
class Dialect:
    name: str  # sqlglot's
    # How a value that is used many times is computed once. See `layouts`.
    layout: Literal["inline", "subquery", "nested", "lateral"] = "inline"

    # Limits. The first two are ours, and the others the vendor's defaults.
    most_splits: int = 100_000
    most_bytes: int = 32_000_000
    most_columns: int = 1_000
    longest_name: int = 128  # in bytes
    shortens_names: bool = False
    longest_list: int = 10_000
    deepest_case: int | None = None
    # Patterns for what no name may hold, and what the name of a result may not.
    not_in_names: str = r"\x00"
    not_in_results: str = r"\x00"

    # Literals and operators.
    double: str = "{x}"
    infinity: str = f"{sys.float_info.max!r}"
    string: str = "{x}"
    has_booleans: bool = True
    fails: str = "CASE WHEN {x} THEN 0 ELSE 1 END = 1"  # a test is false or NULL
    greatest: str = ""
    ceiling: str = "CEIL"
    logarithm: str = "LN"
    has_negative_zero: bool = False
    # Whether a product or sum past the range of doubles is an error, which is worth averting.
    guards_range: bool = False

    # Numbers.
    as_double: str = "CAST({x} AS DOUBLE)"
    without_nan: str = "{x}"
    # Reads a column of any type. Empty where a query cannot ask for a column's type.
    any_number: str = ""
    is_number: str = ""
    is_single: str = ""
    microseconds: str = ""  # of a duration
    since_1970: str = ""  # the microseconds of a time that `naive_time` or `zoned_time` has read

    # Text and booleans.
    as_text: str = "CAST({x} AS VARCHAR)"
    trim: str = "TRIM({x})"
    # Turns each of `capitals` into its `small` letter. Empty where LOWER has to do.
    translate: str = ""
    # Empty where booleans can be read by way of text.
    is_true: str = "{x} = TRUE"

    # Times, as UTC without a zone. An empty template means that they cannot be read.
    naive_time: str = "CAST({x} AS TIMESTAMP)"
    zoned_time: str = ""
    time_literal: str = "TIMESTAMP '{x}'"
    # Whether times are compared as ISO text, in which a date comes before its own midnight.
    times_are_text: bool = False


_IS_NOT_TRUE = "({x}) IS NOT TRUE"
_UNLESS_UNEQUAL = "CASE WHEN {x} = {x} THEN {x} END"
_SPACES = "' ' || CHR(9) || CHR(10) || CHR(13) || CHR(160)"
_HAS_OFFSET = "':[0-9.]+ ?(Z|[-+][0-9])'"
# A 4-byte float stands for the decimal that it was rounded from, if that has up to 7 digits.
_HAS_8_DIGITS = "'[1-9]([.]?[0-9]){{6}}[0.]*[1-9]'"


def _sqlite_or_error(value: str, what: str) -> str:
    """A query cannot raise in SQLite, but the error for a bad JSON path quotes that path."""
    return f"COALESCE({value}, JSON_EXTRACT('0', 'not {what}: ' || {{filled}}))"


_SQLITE_NUMBER = _sqlite_or_error(
    "CASE WHEN CAST({x} AS NUMERIC) = {x} THEN CAST({x} AS REAL)"
    " WHEN LOWER({filled}) IN ('inf', '+inf', '-inf')"
    " THEN CAST(REPLACE(LOWER({x}), 'inf', '9e999') AS REAL) END",
    "a number",
)
# DATETIME() applies an offset but rounds the seconds, so their decimals go around it.
_SQLITE_TIME = _sqlite_or_error(
    "CASE WHEN SUBSTR({x}, 20, 1) = '.'"
    " THEN DATETIME(SUBSTR({x}, 1, 19) || LTRIM(SUBSTR({x}, 21), '0123456789'))"
    " || RTRIM(SUBSTR(PRINTF('%.9f', CAST(SUBSTR({x}, 20) AS REAL)), 2), '.0')"
    " WHEN {x} LIKE '%-%-%' THEN DATETIME(TRIM({x})) END",
    "an ISO date",
)
# Text such as 01.12.2026 would be read in the order of the connection's DateStyle.
_POSTGRES_TIME = (
    "CASE WHEN PG_TYPEOF({x})"
    " NOT IN ('date'::regtype, 'timestamp'::regtype, 'timestamptz'::regtype)"
    " AND {filled} ~ '^[0-9][0-9]?[^0-9]' THEN CAST('not an ISO date: ' || {filled} AS TIMESTAMP)"
    f" WHEN PG_TYPEOF({{x}}) = 'timestamptz'::regtype OR {{text}} ~ {_HAS_OFFSET}"
    " THEN CAST({x} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' ELSE CAST({filled} AS TIMESTAMP) END"
)
_DUCKDB_TIME = (
    "CASE WHEN TYPEOF({x}) IN ('DATE', 'TIMESTAMP') THEN CAST({x} AS TIMESTAMP)"
    f" WHEN REGEXP_MATCHES({{text}}, {_HAS_OFFSET})"
    " THEN CAST({filled} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' ELSE CAST({filled} AS TIMESTAMP) END"
)

STANDARD = Dialect(
    "",
    longest_name=sys.maxsize,
    infinity="9e999",
    fails=_IS_NOT_TRUE,
    as_double="CAST({x} AS DOUBLE PRECISION)",
    is_true="",
    naive_time="REPLACE({text}, 'T', ' ')",
    time_literal="'{x}'",
    times_are_text=True,
)
SQLITE = replace(
    STANDARD,
    name="sqlite",
    layout="subquery",
    most_columns=2_000,
    greatest="MAX",
    has_negative_zero=True,
    as_double="CAST({x} AS REAL)",
    any_number=_SQLITE_NUMBER,
    is_number="TYPEOF({x}) IN ('integer', 'real')",
    as_text="CAST({x} AS TEXT) COLLATE BINARY",
    trim="TRIM({x}, CHAR(32, 9, 10, 13, 160))",
    translate=(
        "(WITH RECURSIVE r(i, s) AS (SELECT 1, {x} UNION ALL SELECT i + 1,"
        " REPLACE(s, SUBSTR({capitals}, i, 1), SUBSTR({small}, i, 1)) FROM r"
        " WHERE i <= LENGTH({capitals})) SELECT s FROM r WHERE i > LENGTH({capitals}))"
    ),
    naive_time=_SQLITE_TIME,
    zoned_time=_SQLITE_TIME,
    since_1970=(
        "(STRFTIME('%s', SUBSTR({x}, 1, 19)) * 1e6 + ROUND(CAST(SUBSTR({x}, 20) AS REAL) * 1e6))"
    ),
    times_are_text=False,
)
DUCKDB = Dialect(
    "duckdb",
    "nested",
    most_splits=50_000,  # each takes memory for a batch of rows, in every thread
    most_columns=sys.maxsize,
    longest_name=sys.maxsize,
    infinity="CAST('Infinity' AS DOUBLE)",
    fails=_IS_NOT_TRUE,
    greatest="GREATEST",
    has_negative_zero=True,
    without_nan="NULLIF({x}, CAST('NaN' AS DOUBLE))",
    any_number=(
        "CASE WHEN TYPEOF({x}) IN ('DOUBLE', 'BIGINT', 'INTEGER', 'BOOLEAN')"
        f" OR (TYPEOF({{x}}) = 'FLOAT' AND REGEXP_MATCHES({{text}}, {_HAS_8_DIGITS}))"
        " THEN CAST({x} AS DOUBLE) ELSE CAST({filled} AS DOUBLE) END"
    ),
    is_number="REGEXP_MATCHES(TYPEOF({x}), '^(DOUBLE|FLOAT|DECIMAL|[A-Z]*INT(EGER)?$)')",
    is_single="TYPEOF({x}) = 'FLOAT'",
    microseconds="CAST(EPOCH_US(CAST({filled} AS INTERVAL)) AS DOUBLE)",
    trim=f"TRIM({{x}}, {_SPACES})",
    translate="TRANSLATE({x}, {capitals}, {small})",
    is_true="",
    naive_time=_DUCKDB_TIME,
    zoned_time=_DUCKDB_TIME,
    since_1970="CAST(EPOCH_US({x}) AS DOUBLE)",
)
POSTGRES = replace(
    DUCKDB,
    name="postgres",
    layout="lateral",
    most_splits=100_000,
    most_columns=1_600,
    longest_name=63,
    shortens_names=True,
    double="{x}::float8",  # a bare number is a NUMERIC, with other arithmetic
    infinity="'Infinity'::float8",
    guards_range=True,
    as_double="CAST({x} AS float8)",
    without_nan="NULLIF({x}, 'NaN'::float8)",
    any_number=(
        "CASE WHEN PG_TYPEOF({x}) IN ('float8'::regtype, 'int8'::regtype, 'int4'::regtype)"
        f" OR (PG_TYPEOF({{x}}) = 'float4'::regtype AND {{text}} ~ {_HAS_8_DIGITS})"
        " THEN CAST({x} AS float8) ELSE CAST({filled} AS float8) END"
    ),
    is_number="PG_TYPEOF({x}) = ANY ('{{int2,int4,int8,numeric,float4,float8}}'::regtype[])",
    is_single="PG_TYPEOF({x}) = 'float4'::regtype",
    microseconds="CAST(ROUND(EXTRACT(EPOCH FROM CAST({filled} AS INTERVAL)) * 1000000) AS float8)",
    as_text='CAST({x} AS TEXT) COLLATE "C"',
    trim=f"BTRIM({{x}}, {_SPACES})",
    naive_time=_POSTGRES_TIME,
    zoned_time=_POSTGRES_TIME,
    since_1970="CAST(ROUND(EXTRACT(EPOCH FROM {x}) * 1000000) AS float8)",
)

_SPARK = Dialect(
    "spark",
    most_bytes=16 * 2**20,
    longest_name=255,
    infinity=DUCKDB.infinity,
    without_nan=DUCKDB.without_nan,
    as_text="CAST({x} AS STRING)",
)
_TRINO = Dialect(
    "trino",
    most_bytes=1_000_000,
    longest_name=255,
    infinity="INFINITY()",
    without_nan=_UNLESS_UNEQUAL,
    naive_time="{x}",
)
_OTHERS = (
    Dialect(
        "bigquery",
        most_bytes=1_024_000,
        most_columns=10_000,
        longest_name=300,
        not_in_names=r"[\x00-\x1f`\\]",
        not_in_results=r"""[!"$()*,./;?@\[\]^{}~]""",
        infinity="CAST('inf' AS FLOAT64)",
        fails=_IS_NOT_TRUE,
        as_double="CAST({x} AS FLOAT64)",
        without_nan=_UNLESS_UNEQUAL,
        as_text="CAST({x} AS STRING)",
        is_true="",
        zoned_time="CAST({x} AS TIMESTAMP)",
        time_literal="TIMESTAMP '{x}+00'",
    ),
    Dialect(
        "clickhouse",
        most_bytes=262_144,
        most_splits=4_000,  # a query may have 50,000 syntax elements
        not_in_names=r"[\x00\\]",
        infinity="inf",
        as_double="toFloat64({x})",
        without_nan=_UNLESS_UNEQUAL,
        as_text="toString({x})",
        naive_time="toString({x})",
        time_literal="'{x}'",
        times_are_text=True,
    ),
    Dialect(
        "mysql",
        most_bytes=16 * 2**20,
        longest_name=64,
        not_in_names=r"[\x00\U00010000-\U0010ffff]",
        not_in_results=r" $",
        fails=_IS_NOT_TRUE,
        as_text="CAST({x} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        naive_time="CAST({x} AS DATETIME(6))",
    ),
    Dialect(
        "oracle",
        longest_list=1_000,
        not_in_names=r'[\x00"]',
        double="CAST({x} AS BINARY_DOUBLE)",
        infinity="BINARY_DOUBLE_INFINITY",
        has_booleans=False,
        as_double="CAST({x} AS BINARY_DOUBLE)",
        without_nan="NANVL({x}, NULL)",
        as_text="TO_CHAR({x})",
        is_true="",
        zoned_time="SYS_EXTRACT_UTC({x})",
    ),
    Dialect(
        "redshift",
        most_bytes=16 * 2**20,
        most_columns=1_600,
        longest_name=127,
        shortens_names=True,
        double=POSTGRES.double,
        infinity=POSTGRES.infinity,
        as_double=POSTGRES.as_double,
        without_nan=POSTGRES.without_nan,
        as_text="CAST({x} AS VARCHAR(65535))",
        zoned_time="({x} AT TIME ZONE 'UTC')",
    ),
    Dialect(
        "snowflake",
        most_bytes=2**20,
        longest_name=255,
        double="{x}::DOUBLE",
        infinity="CAST('inf' AS DOUBLE)",
        without_nan=DUCKDB.without_nan,
        is_true="",
        naive_time="CAST({x} AS TIMESTAMP_NTZ)",
        zoned_time="CAST(CONVERT_TIMEZONE('UTC', {x}) AS TIMESTAMP_NTZ)",
        time_literal="CAST('{x}' AS TIMESTAMP_NTZ)",
    ),
    Dialect(
        "tsql",
        most_splits=15_000,  # an expression may hold 65,535 names and constants
        deepest_case=10,
        string="N{x}",
        has_booleans=False,
        ceiling="CEILING",
        logarithm="LOG",
        as_double="CAST({x} AS FLOAT)",
        as_text="CAST({x} AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2",
        trim="LTRIM(RTRIM({x}))",
        is_true="",
        naive_time="CAST({x} AS DATETIMEOFFSET)",
        zoned_time="CAST({x} AS DATETIMEOFFSET)",
        time_literal="CAST('{x} +00:00' AS DATETIMEOFFSET)",
    ),
    *(replace(_SPARK, name=name) for name in ("spark", "spark2", "databricks", "hive")),
    *(replace(_TRINO, name=name) for name in ("trino", "presto")),
    replace(_TRINO, name="athena", most_bytes=262_144),
)
DIALECTS = {dialect.name: dialect for dialect in (SQLITE, DUCKDB, POSTGRES, *_OTHERS)}


def find_dialect(name: str | None) -> Dialect:
    if name is None:
        return STANDARD
    if name and name not in list(DIALECTS) and name in [known.value for known in Dialects]:
        raise NotExpressibleError(
            f"to_sql() does not know the types and limits of {name}. Leave out dialect= for "
            f"standard SQL, or choose one of {', '.join(sorted(DIALECTS))}."
        )
    check_choice("dialect", name, sorted(DIALECTS))
    return DIALECTS[name]
