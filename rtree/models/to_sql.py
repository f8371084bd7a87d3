"""A fitted model as a SQL query."""

from collections.abc import Sequence

from rtree.base.arguments import checked
from rtree.base.errors import ArgumentError, NotExpressibleError
from rtree.models.fit import Fit, check_fit
from rtree.sql.dialects import find_dialect
from rtree.sql.query import Query


@checked
def to_sql(
    fit: Fit, table: str | Sequence[str] = "data", dialect: str | None = None, *, prefix: str = ""
) -> str:
    """Return a query that scores every row of a table as `rtree.predict` does.

    It selects `prediction`, a column ``prob_<class>`` per class, and then the table's own columns.
    A fit with a cutoff, or with costs and benefits, such as a report's model, also gives `flag` and
    `expected_gain`. What SQL cannot express raises `NotExpressibleError`. `docs/sql.md` has more.

    Args:
        fit: Any fit, up to the dialect's limit of size.
        table: A name such as "sales.customers", or a list of its parts.
        dialect: The database, such as "sqlite", "duckdb", "postgres", "mysql" or "bigquery". The
            default is standard SQL, in which only NULL is missing, not NaN.
        prefix: Text to put before the names of the new columns.

    >>> import sqlite3
    >>> import rtree as rt
    >>> iris, database = rt.data("iris"), sqlite3.connect(":memory:")
    >>> _ = iris.to_sql("flowers", database, index=False)
    >>> query = rt.to_sql(rt.rpart("Species ~ .", data=iris), table="flowers")
    >>> database.execute(query).fetchone()[:4]
    ('setosa', 1.0, 0.0, 0.0)
    >>> database.close()
    """
    if check_fit("to_sql", fit).schema.response is None:
        raise NotExpressibleError("to_sql() needs a fit that predicts a response.")
    if not isinstance(prefix, str):
        raise ArgumentError(f"prefix must be text, not {prefix!r}.")
    return fit._write_sql(Query(fit.schema, _name_parts(table), find_dialect(dialect), prefix))


def _name_parts(table: object) -> Sequence[str]:
    parts = table.split(".") if isinstance(table, str) else table
    if (
        not isinstance(parts, list | tuple)
        or not 1 <= len(parts) <= 3
        or not all(isinstance(part, str) and part for part in parts)
    ):
        raise ArgumentError(
            'table must be the name of a table in the database, such as "customers" or '
            '"sales.customers", or a list of up to three parts of such a name.'
        )
    return parts
