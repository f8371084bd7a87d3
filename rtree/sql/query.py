"""The query that scores a table with a tree, an ensemble or a linear model."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import NotExpressibleError
from rtree.frame.schema import Schema
from rtree.metrics.calibration_map import CalibrationMap
from rtree.metrics.policy import Policy
from rtree.sql import links
from rtree.sql.arithmetic import Arithmetic
from rtree.sql.columns import Columns
from rtree.sql.conditions import Tests
from rtree.sql.design import Term, linear_predictor
from rtree.sql.dialects import Dialect
from rtree.sql.layouts import LAYOUTS, Member, Named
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
# A cutoff is often the very probability of many rows, whose last digit databases differ in.
CUTOFF_ERROR = 1e-11
FLAG, GAIN, UNCALIBRATED = "flag", "expected_gain", "uncalibrated"


class Query:
    """Writes ``SELECT prediction, probabilities, t.* FROM table t``, once."""

    def __init__(self, schema: Schema, table: Sequence[str], dialect: Dialect, prefix: str) -> None:
        assert schema.response is not None
        self.dialect, self.sql = dialect, Syntax(dialect)
        self.layout = LAYOUTS[dialect.layout](self.sql, table)
        self.layout.with_blanks = schema.inputs_with_blanks
        self.tests = Tests(schema, self.layout)
        self.classes = schema.response.scalars
        if len({isinstance(own, str) for own in self.classes}) > 1:  # a column has one type
            self.classes = schema.response.levels
        self.prediction = f"{prefix}prediction"
        self.probabilities = _distinct([f"{prefix}prob_{c}" for c in schema.response.levels])
        self.last_wins_ties, self._prefix = False, prefix
        self._map: CalibrationMap | None = None
        self._policy: Policy | None = None
        self._check_result_names([])

    def _check_result_names(self, others: Sequence[str]) -> None:
        inputs = [*self.tests.schema.names, *self.tests.schema.memory.inputs]
        inputs += [self._policy.stakes.value or ""] if self._policy and self._policy.stakes else []
        longest = self.dialect.longest_name
        predictors = {name.casefold().encode()[:longest] for name in inputs}
        results: dict[bytes, str] = {}
        for result in (self.prediction, *self.probabilities, *others):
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
        if not spreading.any() and self._map:
            self._expect(n_splits * len(self.classes))
            outcomes = self._map.probabilities(statistics.probabilities).T
            return self._select_likeliest(
                [writer.value(own.tolist(), sql.number) for own in outcomes]
            )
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
        if self._map:
            return self._select_calibrated(results)
        unless_spread = writer.value(
            np.where(spreading, -1, statistics.value).tolist(), self._class
        )
        return self._select_likeliest(results, tolerance=TIED_PROBABILITY, unless=unless_spread)

    def of_ensemble(
        self,
        trees: Ensemble,
        combination: Combination,
        needs_values: bool,
        offset_factor: float = 1,
    ) -> str:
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
            return self._of_links(totals, combination, reach, offset_factor)
        outputs = [f"({total} / {sql.number(combination.weights.sum())})" for total in totals]
        if isinstance(combination, Mean) and (combination.intercept, combination.slope) != (0, 1):
            intercept, slope = sql.number(combination.intercept), sql.number(combination.slope)
            outputs = [f"({intercept} + {slope} * {outputs[0]})"]
        if needs_values and (used := trees.packed.variables_used().tolist()):
            is_incomplete = any_of(list(map(self.tests.lacks, used)))
            outputs = [sql.case([(is_incomplete, NULL)], output) for output in outputs]
        cutoff = combination.cutoff if isinstance(combination, Vote) else None
        return self._of_outputs(outputs, cutoff)

    def _of_outputs(self, outputs: list[Sql], cutoff: Floats | None = None) -> str:
        if not self.classes:
            return self._select(outputs)
        if self._map:
            return self._select_calibrated(outputs)
        return self._select_likeliest(outputs, cutoff)

    def _of_links(
        self, totals: list[Sql], combination: LinkedSum, reach: float, offset_factor: float
    ) -> str:
        """No total is further than `reach` from 0."""
        sql, compute = self.sql, Arithmetic(self.layout)
        pairs = zip(combination.baseline, totals, strict=True)
        scores = [f"({sql.number(start)} + {total})" for start, total in pairs]
        reach += np.abs(combination.baseline).max()
        if (offset := self.tests.offset()) is not None:
            offset, reach = compute.linear(0, [(offset_factor, offset)]), math.inf
            scores = [self.layout.define(compute.add(own, "+", offset)) for own in scores]
        if combination.link == "identity":
            return self._of_outputs(scores)
        if combination.link == "log":
            is_plain = reach < links.LARGEST_PLAIN_SCORE
            return self._select([f"EXP({scores[0]})" if is_plain else compute.exp(scores[0])])
        if combination.link == "logit":
            scores.insert(0, sql.number(0))
        self._check_classes()
        if self._map:
            return self._select_calibrated(scores, reach)
        return self._select_likeliest(links.softmax(self.layout, scores, reach))

    def of_linear_model(
        self,
        intercept: float,
        terms: Sequence[Term],
        slopes: Floats,
        link: str,
        codes: Sequence[int],
    ) -> str:
        """`codes` are those of the other class and of the event, if it has classes."""
        sql, eta = self.sql, linear_predictor(self.tests, intercept, terms, slopes)
        if (offset := self.tests.offset()) is not None:
            eta = Arithmetic(self.layout).add(eta, "+", offset)
        if not codes:
            return self._select([links.glm_mean(self.layout, link, eta)])
        results = [sql.number(0)] * len(self.classes)
        if self._map:
            results[codes[1]] = eta
            return self._select_calibrated(results)
        mean = self.layout.define(links.glm_mean(self.layout, link, eta), "probability")
        results = [sql.case([(f"{mean} IS NOT NULL", own)]) for own in results]
        results[codes[0]], results[codes[1]] = f"({sql.number(1)} - {mean})", mean
        return self._select_likeliest(results)

    def calibrate(self, mapping: CalibrationMap, policy: Policy | None) -> None:
        """Have the model that is written next calibrated, and decided by a policy."""
        self._map, self._policy = mapping, policy
        self._check_result_names(
            [f"{self._prefix}{name}" for name in (*self._decisions, UNCALIBRATED)]
        )

    @property
    def _decisions(self) -> list[str]:
        policy = self._policy
        if policy is None or (policy.cutoff is None and policy.stakes is None):
            return []
        return [FLAG, GAIN] if policy.stakes else [FLAG]

    def _select_calibrated(self, outputs: list[Sql], reach: float = math.inf) -> str:
        assert self._map is not None
        self._check_classes()
        name = self._prefix + UNCALIBRATED
        return self._select_likeliest(
            links.calibrated(self.layout, self._map, outputs, reach, name)
        )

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
        sql, policy = self.sql, self._policy

        def verdict(chances: list[Sql]) -> Named:
            standings = dict(enumerate(chances))
            if cutoff is not None:
                standings = {k: f"{own} / {sql.number(cutoff[k])}" for k, own in standings.items()}
            first = []
            if policy and policy.cutoff is not None:
                first = [(self._reaches(standings.pop(policy.event)), self._class(policy.event))]
            best = sql.case([*first, *self._unbeaten(standings, tolerance)])
            named = [(self.prediction, best if unless == NULL else f"COALESCE({unless}, {best})")]
            return named + (self._decide(chances[policy.event], policy) if policy else [])

        named = list(zip(self.probabilities, probabilities, strict=True))
        return sql.finished(self.layout.select_with_verdict(verdict, named))

    def _unbeaten(self, standings: dict[int, Sql], tolerance: float) -> list[tuple[Sql, Sql]]:
        sql, greatest, branches = self.sql, self.dialect.greatest, []
        codes = sorted(standings, reverse=self.last_wins_ties)
        for at, code in enumerate(codes):
            own, rivals = standings[code], [standings[other] for other in codes[at + 1 :]]
            if greatest and len(rivals) > 1:
                rivals = [f"{greatest}({', '.join(rivals)})"]
            ahead = f"{own} + {sql.number(tolerance)}" if tolerance else own
            tests = [f"{ahead} >= {rival}" for rival in rivals] or [f"{own} IS NOT NULL"]
            branches.append((chain("AND", tests), self._class(code)))
        return branches

    def _reaches(self, chance: Sql) -> Sql:
        cutoff = self._policy.threshold if self._policy else 0.5
        return f"{chance} >= {self.sql.number(min(cutoff, 2) * (1 - CUTOFF_ERROR))}"

    def _decide(self, chance: Sql, policy: Policy) -> list[tuple[str, Sql]]:
        """Write `Policy.flags` and `Stakes.expected_gain`."""
        sql, compute, stakes = self.sql, Arithmetic(self.layout), policy.stakes
        yes, no = sql.scalar(True), sql.scalar(False)
        branches, gain = [(self._reaches(chance), yes), (f"{chance} IS NOT NULL", no)], NULL
        if stakes:
            worth = sql.number(math.nan if stakes.benefit is None else stakes.benefit)
            if stakes.value is not None:
                value = Columns(self.layout).number(stakes.value, "")
                value = sql.case([(f"ABS({value}) < {compute.infinity}", value)])
                worth = self.layout.define(f"COALESCE({value}, {worth})")
            saved = compute.multiply(f"({chance} * {sql.number(stakes.save_rate)})", worth)
            gain = self.layout.define(f"({saved} - {sql.number(stakes.cost)})", GAIN)
            if stakes.value is not None:
                branches[:0] = [
                    (f"{value} IS NOT NULL AND {gain} {own} 0", flag)
                    for own, flag in ((">", yes), ("<=", no))
                ]
        found = {FLAG: sql.case(branches), GAIN: gain}
        return [(self._prefix + name, found[name]) for name in self._decisions]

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
