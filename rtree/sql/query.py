"""The query that scores a table with a tree or an ensemble."""

from collections.abc import Sequence

import numpy as np
from sqlglot import exp

from rtree.base.errors import NotExpressibleError
from rtree.frame.schema import Schema
from rtree.sql import syntax as sql
from rtree.sql.conditions import Tests
from rtree.sql.syntax import Sql
from rtree.sql.tree import DEEPEST_BRACKET, TreeSql
from rtree.trees.combination import Combination, Mean, Vote
from rtree.trees.ensemble import Ensemble
from rtree.trees.outcomes import TIED_PROBABILITY
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree

# Each result column repeats the splits. This many make a query of several megabytes.
MOST_SPLITS = 100_000
LEVELS_PER_SPLIT = 10  # listed levels that take as much text as one split
# A vote compares every pair of classes.
MOST_CLASSES = 100
# Longer queries are not for reading, and indentation would double them.
MOST_SPLITS_INDENTED = 2_000


class Query:
    """Writes ``SELECT prediction, probabilities, t.* FROM table t``.

    The results come first, so that they keep their names if the table has columns named alike.
    """

    def __init__(self, schema: Schema, table: Sequence[str], dialect: str, prefix: str) -> None:
        assert schema.response is not None
        self.dialect, self.tests = dialect, Tests(schema, dialect)
        *database, name = (exp.to_identifier(part, quoted=True) for part in table)
        places = dict(zip(("db", "catalog"), reversed(database), strict=False))
        self.table = exp.Table(this=name, alias=_row_alias(), **places)
        self.classes = schema.response.scalars
        self.prediction = f"{prefix}prediction"
        self.probabilities = _distinct([f"{prefix}prob_{c}" for c in schema.response.levels])
        inputs = {name.casefold() for name in (*schema.names, *schema.memory.inputs)}
        for result in (self.prediction, *self.probabilities):
            if result.casefold() in inputs:
                raise NotExpressibleError(
                    f"The query would add a column {result!r}, but a predictor has that name. "
                    'Pass a prefix for the results, such as prefix="new_".'
                )

    def of_tree(self, tree: Tree, statistics: NodeStatistics) -> str:
        writer, spreading = TreeSql(tree, self.tests), tree.spreads
        outcomes = statistics.probabilities.T if self.classes else statistics.value[None]
        n_splits = tree.n_nodes - tree.n_leaves + len(tree.surrogates)
        if not spreading.any():
            size = _check_size(n_splits * (len(self.classes) + 1))
            results = [writer.value(column.tolist(), sql.number) for column in outcomes]
            if not self.classes:
                return self._spell(self._select([self.prediction], results), size)
            prediction = writer.value(statistics.value.tolist(), self._class)
            names = [self.prediction, *self.probabilities]
            return self._spell(self._select(names, [prediction, *results]), size)
        repeats = np.maximum(tree.depths() - DEEPEST_BRACKET, 0) + 2
        in_blends = ((outcomes != 0) * tree.can_end * repeats).sum()
        # Each branch of a split that spreads also lists the levels of all the others.
        levels = len(outcomes) * np.square(tree.nodes["n_children"][spreading], dtype=int).sum()
        size = _check_size(int(n_splits + in_blends + levels // LEVELS_PER_SPLIT))
        results = [writer.blend(column, statistics.weight) for column in outcomes]
        if not self.classes:
            return self._spell(self._select([self.prediction], results), size)
        unless_spread = writer.value(
            np.where(spreading, -1, statistics.value).tolist(), self._class
        )
        likeliest = self._first_best(self._probability_columns(), TIED_PROBABILITY)
        prediction = exp.Coalesce(this=unless_spread, expressions=[likeliest])
        return self._spell(self._select_by_probabilities(prediction, results), size)

    def of_ensemble(
        self,
        trees: Ensemble,
        combination: Combination,
        needs_values: bool,
    ) -> str:
        """With `needs_values`, a row that lacks any predictor of the trees gets no prediction."""
        weights = combination.weights
        cutoff = combination.cutoff if isinstance(combination, Vote) else None
        correction = combination[1:] if isinstance(combination, Mean) else (0, 1)
        n_splits = trees.packed.n_nodes - trees.packed.n_leaves + len(trees.packed.surrogates)
        size = _check_size(max(n_splits, len(trees)) * max(len(self.classes), 1))
        terms: list[list[Sql]] = [[] for _ in self.classes or [None]]
        for tree, weight in zip(trees, weights, strict=True):
            writer, leaves = TreeSql(tree, self.tests), tree.leaf_values
            for code, of_class in enumerate(terms):
                scores = weight * ((leaves == code) if self.classes else leaves)
                of_class.append(writer.value(scores.tolist(), sql.number))
        means = [sql.divide(sql.chain(exp.Add, t), sql.number(weights.sum())) for t in terms]
        if correction != (0, 1):
            intercept, slope = map(sql.number, correction)
            means = [sql.binary(exp.Add, intercept, sql.binary(exp.Mul, slope, m)) for m in means]
        gaps = [self.tests.lacks(v) for v in trees.packed.variables_used().tolist() if needs_values]
        if gaps:
            means = [sql.case([(sql.chain(exp.Or, gaps), exp.Null())], mean) for mean in means]
        if not self.classes:
            return self._spell(self._select([self.prediction], means), size)
        standings = self._probability_columns()
        if cutoff is not None:
            standings = list(map(sql.divide, standings, map(sql.number, cutoff)))
        prediction = self._first_best(standings)
        if gaps:
            prediction = sql.case([(sql.is_null(standings[0]), exp.Null())], prediction)
        return self._spell(self._select_by_probabilities(prediction, means), size)

    def _class(self, code: float) -> Sql:
        return exp.Null() if code < 0 else sql.scalar(self.classes[int(code)])

    def _probability_columns(self) -> list[Sql]:
        return [sql.column(name) for name in self.probabilities]

    def _first_best(self, standings: list[Sql], tolerance: float = 0) -> Sql:
        """Return the first class that no later class beats."""
        if len(standings) > MOST_CLASSES:
            raise NotExpressibleError(
                f"A vote in SQL takes up to {MOST_CLASSES} classes, not {len(standings)}."
            )
        branches = []
        for code, own in enumerate(standings[:-1]):
            if tolerance:
                own = sql.binary(exp.Add, own, sql.number(tolerance))
            unbeaten = [sql.binary(exp.GTE, own, other) for other in standings[code + 1 :]]
            branches.append((sql.chain(exp.And, unbeaten), self._class(code)))
        return sql.case(branches, self._class(len(standings) - 1))

    def _select(self, names: list[str], results: list[Sql], source: Sql = None) -> Sql:
        columns = [
            exp.Alias(this=result, alias=exp.to_identifier(name, quoted=True))
            for name, result in zip(names, results, strict=True)
        ]
        every_column = exp.Column(this=exp.Star(), table=_row_alias().this)
        select = exp.Select(expressions=[*columns, every_column])
        return select.from_(source or self.table, copy=False)

    def _select_by_probabilities(self, prediction: Sql, probabilities: list[Sql]) -> Sql:
        inner = exp.Subquery(
            this=self._select(self.probabilities, probabilities), alias=_row_alias()
        )
        return self._select([self.prediction], [prediction], inner)

    def _spell(self, select: Sql, size: int) -> str:
        return str(select.sql(dialect=self.dialect, pretty=size <= MOST_SPLITS_INDENTED))


def _row_alias() -> Sql:
    return exp.TableAlias(this=exp.to_identifier(sql.ROW, quoted=True))


def _distinct(names: list[str]) -> list[str]:
    """Add underscores to names that differ only in case, which most databases ignore."""
    taken: dict[str, str] = {}
    for name in names:
        while name.casefold() in taken:
            name += "_"
        taken[name.casefold()] = name
    return list(taken.values())


def _check_size(n_splits: int) -> int:
    if n_splits > MOST_SPLITS:
        raise NotExpressibleError(
            f"The query would spell out {n_splits:,} splits, over all its result columns; the "
            f"limit is {MOST_SPLITS:,}. Prune the tree, or grow fewer or smaller trees."
        )
    return n_splits
