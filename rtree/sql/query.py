"""The query that scores a table with a tree or an ensemble."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import NotExpressibleError
from rtree.frame.schema import Schema
from rtree.sql.arithmetic import Arithmetic
from rtree.sql.conditions import Tests
from rtree.sql.dialects import Dialect
from rtree.sql.layouts import LAYOUTS, Member
from rtree.sql.syntax import NULL, Sql, Syntax, any_of, chain
from rtree.sql.tree import DEEPEST_BRACKET, TreeSql
from rtree.trees.combination import Combination, LinkedSum, Mean, Vote
from rtree.trees.ensemble import Ensemble
from rtree.trees.outcomes import TIED_PROBABILITY
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree

LEVELS_PER_SPLIT = 10  # listed levels that take as much text as one split
# A vote compares every pair of classes.
MOST_CLASSES = 100
MOST_SPLITS_INDENTED = 500
# EXP of a difference between two such scores is within the range of doubles.
LARGEST_PLAIN_SCORE = 300


class Query:
    """Writes ``SELECT prediction, probabilities, t.* FROM table t``, once."""

    def __init__(self, schema: Schema, table: Sequence[str], dialect: Dialect, prefix: str) -> None:
        assert schema.response is not None
        self.dialect, self.sql = dialect, Syntax(dialect)
        self.layout = LAYOUTS[dialect.layout](self.sql, table)
        self.tests = Tests(schema, self.layout)
        self.classes = schema.response.scalars
        if len({isinstance(own, str) for own in self.classes}) > 1:  # a column has one type
            self.classes = schema.response.levels
        self.prediction = f"{prefix}prediction"
        self.probabilities = _distinct([f"{prefix}prob_{c}" for c in schema.response.levels])
        self._check_result_names([*schema.names, *schema.memory.inputs])

    def _check_result_names(self, inputs: Sequence[str]) -> None:
        longest = self.dialect.longest_name
        predictors = {name.casefold().encode()[:longest] for name in inputs}
        results: dict[bytes, str] = {}
        for result in (self.prediction, *self.probabilities):
            self.sql.check_name(result, self.dialect.not_in_results)
            if result.casefold().encode()[:longest] in predictors:
                raise NotExpressibleError(
                    f"The query would add a column {result!r}, but a predictor has that name. "
                    'Pass a prefix for the results, such as prefix="new_".'
                )
            kept = result.encode()[:longest].decode(errors="ignore").encode()
            if results.setdefault(kept, result) != result:
                raise NotExpressibleError(
                    f"{self.dialect.name} keeps {longest} bytes of a name, so the columns "
                    f"{results[kept]!r} and {result!r} would be named alike. Shorten the classes."
                )

    def of_tree(self, tree: Tree, statistics: NodeStatistics) -> str:
        sql, writer, spreading = self.sql, TreeSql(tree, self.tests), tree.spreads
        outcomes = statistics.probabilities.T if self.classes else statistics.value[None]
        n_splits = tree.n_nodes - tree.n_leaves + len(tree.surrogates)
        if not spreading.any():
            self._expect(n_splits * (len(self.classes) + 1))
            results = [writer.value(column.tolist(), sql.number) for column in outcomes]
            if self.classes:
                results.insert(0, writer.value(statistics.value.tolist(), self._class))
            return self._select(results)
        repeats = np.maximum(tree.depths() - DEEPEST_BRACKET, 0) + 2
        in_blends = ((outcomes != 0) * tree.can_end * repeats).sum()
        # Each branch of a split that spreads also lists the levels of all the others.
        levels = len(outcomes) * np.square(tree.nodes["n_children"][spreading], dtype=int).sum()
        self._expect(int(n_splits + in_blends + levels // LEVELS_PER_SPLIT))
        results = [writer.blend(column, statistics.weight) for column in outcomes]
        if not self.classes:
            return self._select(results)
        unless_spread = writer.value(
            np.where(spreading, -1, statistics.value).tolist(), self._class
        )
        return self._select_likeliest(results, tolerance=TIED_PROBABILITY, unless=unless_spread)

    def of_ensemble(self, trees: Ensemble, combination: Combination, needs_values: bool) -> str:
        """With `needs_values`, a row that lacks any predictor of the trees gets no prediction."""
        sql, n_columns, is_vote = self.sql, combination.n_columns, isinstance(combination, Vote)
        n_splits = trees.packed.n_nodes - trees.packed.n_leaves + len(trees.packed.surrogates)
        n_results = max(len(self.classes), 1)
        copies = 1 if self.layout.adds_trees_once else n_results
        self._expect(max(n_splits * copies, len(trees) * n_results))
        members, reach = [], 0.0
        for k, (tree, weight) in enumerate(zip(trees, combination.weights.tolist(), strict=True)):
            leaves = np.where(tree.is_leaf, tree.leaf_values, 0) * (1 if is_vote else weight)
            write = partial(TreeSql(tree, self.tests).value, leaves.tolist())
            members.append(Member(write, None if is_vote else k % n_columns, weight))
            reach += np.abs(leaves).max()
        totals = self.layout.totals(members, n_columns)
        if isinstance(combination, LinkedSum):
            outputs = self._through_link(totals, combination, reach)
        else:
            outputs = [f"({total} / {sql.number(combination.weights.sum())})" for total in totals]
        if isinstance(combination, Mean) and (combination.intercept, combination.slope) != (0, 1):
            intercept, slope = sql.number(combination.intercept), sql.number(combination.slope)
            outputs = [f"({intercept} + {slope} * {outputs[0]})"]
        if needs_values and (used := trees.packed.variables_used().tolist()):
            is_incomplete = any_of(list(map(self.tests.lacks, used)))
            outputs = [sql.case([(is_incomplete, NULL)], output) for output in outputs]
        if not self.classes:
            return self._select(outputs)
        cutoff = combination.cutoff if isinstance(combination, Vote) else None
        return self._select_likeliest(outputs, cutoff)

    def _through_link(self, totals: list[Sql], combination: LinkedSum, reach: float) -> list[Sql]:
        """No total is further than `reach` from 0."""
        sql, one = self.sql, self.sql.number(1)
        pairs = zip(combination.baseline, totals, strict=True)
        scores = [f"({sql.number(start)} + {total})" for start, total in pairs]
        is_plain = reach + np.abs(combination.baseline).max() < LARGEST_PLAIN_SCORE
        if combination.link == "identity":
            return scores
        if combination.link == "log":
            return [f"EXP({scores[0]})" if is_plain else Arithmetic(self.layout).exp(scores[0])]
        if combination.link == "logit":
            scores.insert(0, sql.number(0))

        def odds(score: Sql, own: Sql) -> Sql:
            gap, limit = f"({score} - {own})", sql.number(2 * LARGEST_PLAIN_SCORE)
            clipped = [(f"{gap} > {limit}", limit), (f"{gap} < -{limit}", f"-{limit}")]
            return f"EXP({gap if is_plain else sql.case(clipped, gap)})"

        self._check_classes()
        sql.check_length(len(scores) * sum(map(len, scores)))
        terms = [
            [one if j == k else odds(score, own) for j, score in enumerate(scores)]
            for k, own in enumerate(scores)
        ]
        return [f"({one} / {chain('+', own)})" for own in terms]

    def _class(self, code: float) -> Sql:
        return NULL if code < 0 else self.sql.scalar(self.classes[int(code)])

    def _select(self, results: list[Sql]) -> str:
        named = list(zip([self.prediction, *self.probabilities], results, strict=True))
        return self.sql.finished(self.layout.select(named))

    def _select_likeliest(
        self,
        probabilities: list[Sql],
        cutoff: Floats | None = None,
        tolerance: float = 0,
        unless: Sql = NULL,
    ) -> str:
        """The prediction is `unless`, or where that is NULL, the first class that none beats."""
        self._check_classes()
        sql, greatest = self.sql, self.dialect.greatest

        def verdict(standings: list[Sql]) -> Sql:
            if cutoff is not None:
                standings = [
                    f"{s} / {sql.number(c)}" for s, c in zip(standings, cutoff, strict=True)
                ]
            branches = []
            for code, own in enumerate(standings):
                rivals = standings[code + 1 :]
                if greatest and len(rivals) > 1:
                    rivals = [f"{greatest}({', '.join(rivals)})"]
                ahead = f"{own} + {sql.number(tolerance)}" if tolerance else own
                tests = [f"{ahead} >= {rival}" for rival in rivals] or [f"{own} IS NOT NULL"]
                branches.append((chain("AND", tests), self._class(code)))
            best = sql.case(branches)
            return best if unless == NULL else f"COALESCE({unless}, {best})"

        named = list(zip(self.probabilities, probabilities, strict=True))
        return sql.finished(self.layout.select_with_verdict(self.prediction, verdict, named))

    def _check_classes(self) -> None:
        if len(self.classes) > MOST_CLASSES:
            raise NotExpressibleError(
                f"A vote in SQL takes up to {MOST_CLASSES} classes, not {len(self.classes)}."
            )

    def _expect(self, n_splits: int) -> None:
        """Refuse a query that would be too large, before any of it is written."""
        if n_splits > self.dialect.most_splits:
            raise self.sql.too_large(
                f"spell out {n_splits:,} splits over all its result columns, more than "
                f"{self.dialect.most_splits:,}"
            )
        self.sql.is_long = n_splits > MOST_SPLITS_INDENTED


def _distinct(names: list[str]) -> list[str]:
    """Add underscores to names that differ only in case, which most databases ignore."""
    taken: dict[str, str] = {}
    for name in names:
        while name.casefold() in taken:
            name += "_"
        taken[name.casefold()] = name
    return list(taken.values())
