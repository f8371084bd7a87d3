"""The shape of a query: where a value that is used many times is computed, once per row.

Every layout gives ``SELECT results, t.* FROM table t``. The results come first, so that they keep
their names if the table has columns named alike.
"""

import re
import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from typing import NamedTuple

from rtree.sql.syntax import BREAK, NULL, ROW, Sql, Syntax, chain, indented

# Values that build on each other, as in nested calls of a formula.
MOST_STAGES = 30
NAME_BYTES = 40
# PostgreSQL compiles an expression of up to this many characters in well under a second.
LONGEST_COMPILED = 2_000
_NUMBER_IN_NAME = re.compile(r'#(\d+)"')

Named = Sequence[tuple[str, Sql]]
Verdict = Callable[[list[Sql]], Named]


class Member(NamedTuple):
    """One tree of an ensemble. ``write(literal)`` spells it, with `literal` applied to each leaf.

    It adds its leaf to the total numbered `column`. Without a `column` it votes: it adds `weight`
    to the total that its leaf numbers.
    """

    write: Callable[[Callable[[float], Sql]], Sql]
    column: int | None
    weight: float


class Layout:
    """Repeats each value wherever it is used, which any database understands."""

    # Whether a tree that votes is written once, rather than once for each class.
    adds_trees_once = False

    # The columns whose training file had blanks as a level. Databases load those as NULL.
    with_blanks: Collection[str] = ()

    def __init__(self, sql: Syntax, table: Sequence[str]) -> None:
        self.sql = sql
        self.table = ".".join(map(sql.name, table)) + f" {ROW}"

    def define(self, value: Sql, hint: str = "value") -> Sql:
        """Return what stands for `value` in the rest of the query."""
        return value

    def hold(self, values: Sequence[Sql], name: str) -> list[Sql]:
        """Like `define`, for values too long to repeat. Here they become columns of the result."""
        names = [name] if len(values) == 1 else [f"{name}_{k + 1}" for k in range(len(values))]
        self.table = self._as_table(self.select(list(zip(names, values, strict=True))))
        return list(map(self.sql.column, names))

    def totals(self, members: Sequence[Member], n_columns: int) -> list[Sql]:
        """Return what an ensemble's trees add up to, in each column."""
        terms: list[list[Sql]] = [[] for _ in range(n_columns)]
        for member in members:
            if member.column is not None:
                terms[member.column].append(member.write(self.sql.number))
            else:
                for own, vote in zip(terms, self._votes(member, n_columns), strict=True):
                    own.append(vote)
        return [chain("+", own or [self.sql.number(0)]) for own in terms]

    def _votes(self, member: Member, n_columns: int) -> list[Sql]:
        nothing, weight = self.sql.number(0), self.sql.number(member.weight)

        def vote_for(column: int) -> Sql:
            return member.write(lambda leaf: weight if leaf == column else nothing)

        return list(map(vote_for, range(n_columns)))

    def select(self, results: Named) -> Sql:
        return self._select(results, self.table)

    def select_with_verdict(self, verdict: Verdict, results: Named) -> Sql:
        """Like `select`, after the columns that `verdict` computes from the results."""
        inner = self._as_table(self._inner_select(results))
        return self._select(verdict([self.sql.column(own) for own, _ in results]), inner)

    def _inner_select(self, results: Named) -> Sql:
        return self.select(results)

    def _select(self, results: Named, source: Sql, others: Sql = f"{ROW}.*") -> Sql:
        return f"SELECT{self._list([*self._aliased(results), others])}{BREAK}FROM {source}"

    def _aliased(self, results: Named) -> list[Sql]:
        return [f"{value} AS {self.sql.name(name)}" for name, value in results]

    def _list(self, columns: Sequence[Sql]) -> Sql:
        if len(columns) > self.sql.dialect.most_columns:
            raise self.sql.too_large(f"have more than {self.sql.dialect.most_columns:,} columns")
        self.sql.check_length(sum(map(len, columns)))
        return indented(columns, ",")

    def _as_table(self, select: Sql, alias: str = ROW) -> Sql:
        return f"({indented([select])}{BREAK}) {alias}"


class _Staged(Layout):
    """Names each value, in the first stage after those of the values that it uses."""

    def __init__(self, sql: Syntax, table: Sequence[str]) -> None:
        super().__init__(sql, table)
        self.stages: list[list[tuple[str, Sql]]] = []
        self._stage_of: dict[str, int] = {}  # by the number in a name
        self._names: dict[Sql, Sql] = {}

    def define(self, value: Sql, hint: str = "value") -> Sql:
        if value not in self._names:
            used = set(_NUMBER_IN_NAME.findall(value))
            stage = max((self._stage_of.get(number, -1) for number in used), default=-1) + 1
            self._names[value] = name = self._add(stage, value, hint)
            self._names[name] = name
        return self._names[value]

    def hold(self, values: Sequence[Sql], name: str) -> list[Sql]:
        return [self.define(value, name) for value in values]

    def _add(self, stage: int, value: Sql, hint: str) -> Sql:
        if stage >= MOST_STAGES:
            raise self.sql.too_large(f"have values nested more than {MOST_STAGES} deep")
        if stage == len(self.stages):
            self.stages.append([])
        number = str(len(self._stage_of) + 1)
        name = f"{hint.encode()[:NAME_BYTES].decode(errors='ignore')} #{number}"
        self._stage_of[number] = stage
        self.stages[stage].append((name, value))
        return self.sql.name(name)

    def _new_stage(self, values: Sequence[Sql], hint: str) -> list[Sql]:
        stage = len(self.stages)
        return [self._add(stage, value, hint) for value in values]

    def _staged_with_verdict(self, verdict: Verdict, results: Named) -> Sql:
        values = self._new_stage([value for _, value in results], "probability")
        names = [own for own, _ in results]
        return self.select([*verdict(values), *zip(names, values, strict=True)])


class Subquery(_Staged):
    """SQLite: each result is a subquery with its own copy of the stages."""

    # This keeps a subquery from being merged into its user, which would repeat the values.
    _APART = "LIMIT -1 OFFSET 0"

    def _select(self, results: Named, source: Sql, others: Sql = f"{ROW}.*") -> Sql:
        query = super()._select([(n, self._with_stages(v)) for n, v in results], source, others)
        self._check_nesting(query)
        return query

    def _inner_select(self, results: Named) -> Sql:
        return f"{self.select(results)} {self._APART}"

    def _with_stages(self, value: Sql) -> Sql:
        if not (stages := self._stages_for(value)):
            return value
        self._list([name for stage in stages for name, _ in stage])  # all are in the last
        tables = []
        for at, stage in enumerate(stages):
            columns = self._list(["*"] * bool(at) + self._aliased(stage))
            source = f"FROM s{at} " if at else ""
            select = f"SELECT{columns}{BREAK}{source}{self._APART}"
            tables.append(f"s{at + 1} AS ({indented([select])}{BREAK})")
        lines = [f"WITH {', '.join(tables)}", f"SELECT {value}", f"FROM s{len(tables)}"]
        return f"({indented(lines)}{BREAK})"

    def _stages_for(self, value: Sql) -> list[Named]:
        """Return the stages with only what `value` needs."""
        needed, stages = set(_NUMBER_IN_NAME.findall(value)), []
        for stage in reversed(self.stages):
            stages.append([own for own in stage if own[0].rpartition("#")[2] in needed])
            needed.update(*(_NUMBER_IN_NAME.findall(text) for _, text in stages[-1]))
        return [stage for stage in reversed(stages) if stage]

    def _check_nesting(self, query: Sql) -> None:
        """Let SQLite parse the query. It then stops, for want of the table."""
        with closing(sqlite3.connect(":memory:")) as database:
            try:
                database.execute("EXPLAIN " + self.sql.finished(query))
            except sqlite3.OperationalError as error:
                if str(error).startswith(("parser stack", "Expression tree", "Recursion")):
                    raise self.sql.too_large("be nested deeper than can be parsed") from None


class Nested(_Staged):
    """DuckDB: each stage adds columns to the table, and the last query leaves them out."""

    adds_trees_once = True
    select_with_verdict = _Staged._staged_with_verdict

    def totals(self, members: Sequence[Member], n_columns: int) -> list[Sql]:
        # The optimiser would go over every tree again for each + above it.
        trees = [m.write(_code if m.column is None else self.sql.number) for m in members]
        terms: list[list[Sql]] = [[] for _ in range(n_columns)]
        for member, leaf in zip(members, self._new_stage(trees, "tree"), strict=True):
            if member.column is not None:
                terms[member.column].append(leaf)
                continue
            weight = self.sql.number(member.weight)
            for column, own in enumerate(terms):
                own.append(f"CASE WHEN {leaf} = {column} THEN {weight} ELSE 0e0 END")
        sums = [f"LIST_SUM([{', '.join(own or ['0e0'])}])" for own in terms]
        return self._new_stage(sums, "total")

    def select(self, results: Named) -> Sql:
        source, names = self.table, [self.sql.name(n) for stage in self.stages for n, _ in stage]
        for stage in self.stages:
            source = self._as_table(self._select(stage, source))
        others = f"{ROW}.* EXCLUDE ({', '.join(names)})" if names else f"{ROW}.*"
        return self._select(results, source, others)


class Lateral(_Staged):
    """PostgreSQL: each stage is a row that is joined to the table's.

    On a large table PostgreSQL compiles a query's expressions to machine code, which takes minutes
    for a few thousand splits. It never compiles a row of VALUES that holds a subquery, so long
    expressions are put there.
    """

    _SUBQUERY = "0 IN (SELECT 0)"

    adds_trees_once = True
    select_with_verdict = _Staged._staged_with_verdict

    def __init__(self, sql: Syntax, table: Sequence[str]) -> None:
        super().__init__(sql, table)
        self._sources: dict[int, Sql] = {}  # for the stage that adds up trees

    def totals(self, members: Sequence[Member], n_columns: int) -> list[Sql]:
        number = self.sql.number
        rows = [
            (m.write(_code), number(m.weight))
            if m.column is None
            else (str(m.column), m.write(number))
            for m in members
        ]
        self._sources[len(self.stages)] = self._values(["place", "amount"], rows)
        sums = [
            f"COALESCE(SUM(amount) FILTER (WHERE place = {column}), 0)"
            for column in range(n_columns)
        ]
        return self._new_stage(sums, "total")

    def select(self, results: Named) -> Sql:
        values = self._new_stage([value for _, value in results], "result")
        rows = [self._as_table(self._row(at), f"s{at + 1}") for at in range(len(self.stages))]
        # In one join rather than many, the planner does not try to cache each stage's rows.
        joined = f"SELECT {', '.join(values)}{BREAK}FROM {', LATERAL '.join(rows)}{BREAK}OFFSET 0"
        named = [(name, f"r.{value}") for (name, _), value in zip(results, values, strict=True)]
        return self._select(named, f"{self.table}, LATERAL {self._as_table(joined, 'r')}")

    def _row(self, at: int) -> Sql:
        columns = self._list(self._aliased(self.stages[at]))
        if at in self._sources:
            return f"SELECT{columns}{BREAK}FROM {self._sources[at]}"
        if len(columns) <= LONGEST_COMPILED:
            return f"SELECT{columns}{BREAK}OFFSET 0"  # or it would be merged into each use
        names = [self.sql.name(name) for name, _ in self.stages[at]]
        row = [value for _, value in self.stages[at]]
        return f"SELECT {', '.join(names)}{BREAK}FROM {self._values(names, [row])}{BREAK}LIMIT 1"

    def _values(self, names: Sequence[Sql], rows: Sequence[Sequence[Sql]]) -> Sql:
        lines = [f"({self._SUBQUERY}, {', '.join(row)})" for row in rows]
        if len(lines) == 1:  # a lone row would be treated as a plain SELECT
            lines.append(f"({', '.join([NULL] * (len(names) + 1))})")
        return f"(VALUES{indented(lines, ',')}{BREAK}) v(uncompiled, {', '.join(names)})"


def _code(leaf: float) -> Sql:
    return str(int(leaf))


LAYOUTS = {"inline": Layout, "subquery": Subquery, "nested": Nested, "lateral": Lateral}
