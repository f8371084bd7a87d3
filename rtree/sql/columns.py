"""The table's columns, converted as `predict` converts those of new data."""

import numpy as np

from rtree.base.errors import NotExpressibleError
from rtree.columns.column import SECONDS_PER_DAY, HeldAs
from rtree.formulas.scope import UNKNOWN_UNIT
from rtree.sql.layouts import Layout
from rtree.sql.syntax import Sql

# Veltkamp's splitter: multiplying by it and subtracting twice rounds a double to 24 bits.
SINGLE_SPLITTER = 2.0**29 + 1
LARGEST_SINGLE = float(np.finfo(np.float32).max)
TRUTHS = (("1", "1.0", "true", "t"), ("0", "0.0", "false", "f"))


class Columns:
    """Reads columns by name. `held_as` is what a column was in the fit."""

    def __init__(self, layout: Layout) -> None:
        self.sql, self.dialect, self.define = layout.sql, layout.sql.dialect, layout.define
        self._with_blanks = layout.with_blanks

    def number(self, name: str, held_as: HeldAs, widens: bool = False) -> Sql:
        """With `widens`, a 4-byte float is its exact value, not the decimal that it came from."""
        if held_as == "duration":
            return self._days(name)
        sql, dialect, column = self.sql, self.dialect, self.sql.column(name)
        value = sql.fill(dialect.as_double, column)
        if widens and dialect.is_single:
            is_single = sql.fill(dialect.is_single, column)
            value = sql.case([(is_single, value)], sql.fill(dialect.any_number, column))
        elif dialect.any_number:
            value = sql.fill(dialect.any_number, column)
        elif held_as in ("", "text"):
            trimmed = sql.fill(dialect.trim, sql.fill(dialect.as_text, column))
            # To Oracle, '' is NULL.
            value = sql.case([(f"NULLIF({trimmed}, '') <> 'NA'", value)])
        value = self.define(sql.fill(dialect.without_nan, value), name)
        if held_as != "float32":
            return value
        split = f"{value} * {sql.number(SINGLE_SPLITTER)}"
        fits = f"ABS({value}) <= {sql.number(LARGEST_SINGLE)}"
        return self.define(sql.case([(fits, f"{split} - ({split} - {value})")], value), name)

    def _days(self, name: str) -> Sql:
        if not self.dialect.microseconds:
            raise self._refusal(name, "holds durations", "a number, such as of days")
        count = self.sql.fill(self.dialect.microseconds, self.sql.column(name))
        return self._in_units(count, SECONDS_PER_DAY, name)

    def time_as_number(self, name: str, held_as: HeldAs, has_times: bool) -> Sql:
        """Return the seconds since 1970 of a time, or the days of a date."""
        if not self.dialect.since_1970:
            raise self._refusal(
                name, "holds dates that the model computes with", "a number of days"
            )
        count = self.dialect.since_1970.format(x=self.moment(name, held_as, has_times))
        return self._in_units(count, 1 if has_times else SECONDS_PER_DAY, name)

    def _in_units(self, microseconds: Sql, seconds_per_unit: int, name: str) -> Sql:
        sql, count = self.sql, self.define(microseconds, name)
        million = sql.number(1e6)
        whole = f"FLOOR({count} / {million})"
        seconds = f"{whole} + ({count} - {whole} * {million}) / {million}"
        return self.define(f"(({seconds}) / {sql.number(seconds_per_unit)})", name)

    def logical(self, name: str) -> Sql:
        """Return 1 or 0. The database may hold booleans, 0 and 1, or text."""
        sql, column = self.sql, self.sql.column(name)
        if self.dialect.is_true:
            is_true = sql.fill(self.dialect.is_true, column)
            tests = [is_true, f"NOT ({is_true})"]
        else:
            text = self.define(f"LOWER({sql.fill(self.dialect.trim, self.text(name))})", name)
            tests = [sql.is_in(text, list(map(sql.text, spellings))) for spellings in TRUTHS]
        return self.define(sql.case(zip(tests, map(sql.number, (1, 0)), strict=True)), name)

    def text(self, name: str) -> Sql:
        text = self.sql.fill(self.dialect.as_text, self.sql.column(name))
        return f"COALESCE({text}, '')" if name in self._with_blanks else text

    def moment(self, name: str, held_as: HeldAs, has_times: bool) -> Sql:
        """Return a date or time in UTC, whatever the time zone of the connection."""
        if held_as == "time_or_duration":
            raise NotExpressibleError(f"{name!r} seems to hold durations. {UNKNOWN_UNIT}")
        template = self.dialect.zoned_time if held_as == "zoned_time" else self.dialect.naive_time
        if not template:
            raise self._refusal(name, "holds times with a zone", "UTC without a zone")
        if not held_as and has_times and template != self.dialect.zoned_time:
            raise self._refusal(name, "may hold times with a zone", "UTC without a zone")
        return self.define(self.sql.fill(template, self.sql.column(name)), name)

    def _refusal(self, name: str, problem: str, remedy: str) -> NotExpressibleError:
        return NotExpressibleError(
            f"{name!r} {problem}, which cannot be read in {self.dialect.name or 'standard SQL'}. "
            f"Pass a dialect that can, such as postgres; or convert the column to {remedy}, in "
            "the data and in the database, and fit again."
        )
