"""The groups of rows that must stay together: copies, and the rows of one customer."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Ints
from rtree.base.messages import counted, listing
from rtree.columns.column import Column
from rtree.reporting.screening.columns import unusable_columns
from rtree.reporting.screening.findings import (
    COPIES,
    IDENTIFIER,
    REPEATS,
    Finding,
)
from rtree.resampling.repeats import copies
from rtree.resampling.repeats.customers import find_customers
from rtree.resampling.repeats.near_copies import find_near_copies


def screen_rows(
    columns: dict[str, Column], table: dict[str, Column], is_rarer: Flags, kept: set[str]
) -> tuple[Ints, list[Finding], dict[str, Finding]]:
    """Return each row's group, what was found about the rows, and the columns to leave out.

    `columns` are the formula's predictors, and `table` is every column but the outcome.
    """

    def copies_in(names: Iterable[str]) -> Ints:
        return copies.find_copies(
            [row for name in names for row in np.atleast_2d(columns[name].values)]
        )

    customers, duplicates = find_customers(table, is_rarer), [copies_in(columns)]
    repeats = [customers.links] if customers else []
    once_each = ~pd.Index(copies.join(duplicates + repeats)).duplicated()
    unusable = unusable_columns(columns, once_each, customers is not None, kept)
    if (usable := [name for name in columns if name not in unusable]) and unusable:
        duplicates.append(copies_in(usable))
    if not customers:
        # Too few customers may recur to form a pattern, and a key still tells which do.
        others = {name: table[name] for name in table if name not in columns or name in kept}
        found = unusable | unusable_columns(others, once_each, False, ())
        keys = (name for name, each in found.items() if each.check == IDENTIFIER)
        duplicates += [copies.find_repeats((table.get(key) or columns[key]).values) for key in keys]
    findings, action = [], "Each customer's rows stay together, in one part and one fold."
    if not customers and (near := find_near_copies({n: columns[n] for n in usable}, is_rarer)):
        repeats = [near.links]
        detail = (
            f"Rows with nearly the same {listing(near.columns)} come in small clusters that share "
            "their outcome, as the rows of one customer do."
        )
        findings.append(Finding(REPEATS, "", detail, action))
    groups = copies.join(duplicates + repeats)
    if customers:
        detail = (
            f"The {len(groups):,} rows describe about {len(pd.unique(groups)):,} customers, who "
            f"recur with the same {listing(customers.columns)}."
        )
        findings.append(Finding(REPEATS, "", detail, action))
    if count := len(groups) - len(pd.unique(copies.join(duplicates))):
        detail = f"{counted(count, 'row')} with the predictors or identifier of an earlier row."
        action = "Kept with that row, so that no model is tested on a row it has seen."
        findings.append(Finding(COPIES, "", detail, action))
    return groups, findings, unusable


def with_given_groups(
    name: str, codes: Ints, groups: Ints, findings: list[Finding]
) -> tuple[Ints, list[Finding]]:
    """Add the user's own groups, where -1 is missing, to those that `screen_rows` found."""
    own = np.arange(len(codes))
    given = np.where(codes < 0, own, copies.first_equal([codes.astype(np.float64)]))
    if np.array_equal(given, own):
        return groups, findings
    joined = copies.join([given, copies.first_equal([groups.astype(np.float64)])])
    # Customers who look alike, or who move between stores, can chain all the groups into one.
    largest = np.bincount(joined).max()
    if largest > 2 * np.bincount(given).max() and largest > copies.LARGEST_SHARE * len(own):
        joined = given
    detail = f"The {len(own):,} rows have {len(pd.unique(codes[codes >= 0])):,} values of {name}."
    action = "The rows of each stay together, in one part and one fold."
    # Copies that only join a group's own rows are no news.
    known = {REPEATS} | ({COPIES} if len(pd.unique(joined)) == len(pd.unique(given)) else set())
    others = [each for each in findings if each.check not in known]
    return joined, [Finding(REPEATS, name, detail, action), *others]
