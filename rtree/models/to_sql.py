"""A fitted model as a SQL query."""

from collections.abc import Sequence

from sqlglot.dialects.dialect import Dialects

from rtree.base.arguments import check_choice, checked
from rtree.base.errors import ArgumentError, NotExpressibleError, UnknownArgumentError
from rtree.models.ensemble_fit import EnsembleFit
from rtree.models.fit import Fit
from rtree.models.single_tree import TreeFit
from rtree.sql.query import Query


@checked
def to_sql(
    fit: Fit, table: str | Sequence[str] = "data", dialect: str | None = None, *, prefix: str = ""
) -> str:
    """Return a query that scores every row of `table` as ``predict`` does.

    It selects `prediction`, a column ``prob_<class>`` per class, and then the table's own columns.
    `prefix` goes before the names of the new columns. `table` is a name such as "sales.customers",
    or a list of its parts. `dialect` is one of sqlglot's, such as "sqlite", "duckdb", "postgres",
    "mysql" or "bigquery"; the default is plain SQL, in which only NULL is missing, not NaN.

    Any single tree, forest, bagging or boosting fit will do, up to 100,000 splits over all result
    columns. What SQL cannot express raises `NotExpressibleError`.

    >>> import sqlite3
    >>> import rtree as rt
    >>> iris, database = rt.data("iris"), sqlite3.connect(":memory:")
    >>> _ = iris.to_sql("flowers", database, index=False)
    >>> query = rt.to_sql(rt.rpart("Species ~ .", data=iris), table="flowers")
    >>> database.execute(query).fetchone()[:4]
    ('setosa', 1.0, 0.0, 0.0)
    >>> database.close()
    """
    if not isinstance(fit, Fit):
        raise UnknownArgumentError(f"to_sql() needs a fitted model, not a {type(fit).__name__}.")
    if not isinstance(fit, TreeFit | EnsembleFit) or fit.schema.response is None:
        raise NotExpressibleError(
            "to_sql() writes trees and ensembles of trees that predict a response, "
            f"which this {type(fit).__name__} is not."
        )
    if dialect is not None:
        check_choice("dialect", dialect, [known.value for known in Dialects if known.value])
    if not isinstance(prefix, str):
        raise ArgumentError(f"prefix must be text, not {prefix!r}.")
    query = Query(fit.schema, _name_parts(table), dialect or "", prefix)
    if isinstance(fit, TreeFit):
        return query.of_tree(fit.tree, fit.statistics)
    return query.of_ensemble(fit.trees, fit.combination, fit.imported)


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
