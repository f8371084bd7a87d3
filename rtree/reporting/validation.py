"""Which rows a report trains, tunes and tests on."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Ints
from rtree.base.errors import DataError
from rtree.base.messages import counted
from rtree.folds.dealing import grouped_folds
from rtree.folds.engine import Resample
from rtree.reporting.arguments.sampling import Sampled
from rtree.resampling.forward import ONE_IN, kept_apart, later_blocks, latest_start, shares_many
from rtree.resampling.periods import Periods

TRAINING, TUNING, TEST, UNUSED = PARTS = ("training", "tuning", "test", "unused")
N_FOLDS = 5
# The share of the latest rows that are tested: more where only some of their customers can be.
LATEST_SHARE, LATEST_SHARE_OF_PANEL = 0.2, 0.3
# The share of the latest training rows that tune.
TUNING_SHARE = 0.5
# With this many rows, and this many of the rarer class, one tuning part is precise enough.
MANY_ROWS, MANY_OF_A_CLASS = 40_000, 2000


class Validation(NamedTuple):
    """How the test rows were chosen."""

    kind: Literal["random", "time", "table"]
    # The names of the columns, if they were given.
    group: str | None = None
    time: str | None = None
    # The labels of the first and last.
    trained_periods: tuple[str, str] | None = None
    tested_periods: tuple[str, str] | None = None
    # The customers with rows both before and in the tested periods, or in both tables.
    n_shared: int = 0
    # Of the cross-validation that tunes and chooses. 1 stands for one tuning part.
    n_folds: int = N_FOLDS
    tunes_forward: bool = False
    # Set if the table was too large to take whole.
    sampled: Sampled | None = None

    def sentences(self, n_rows: Mapping[str, int], has_repeats: bool = False) -> Iterator[str]:
        """Say how the models were tested and, lastly, tuned. `n_rows` counts each part."""
        tested = f"{n_rows[TEST]:,} rows"
        if self.kind == "random":
            whole = f", with the rows of each {self.group or 'customer'} together"
            whole *= bool(self.group or has_repeats)
            yield f"The test is on {tested} drawn at random{whole}."
        elif self.kind == "table":
            yield f"The test is on {tested} of a second table."
        elif self.trained_periods and self.tested_periods:
            early, late = (
                " to ".join(dict.fromkeys(own))
                for own in (self.trained_periods, self.tested_periods)
            )
            yield (
                f"The test is on {tested} of the latest periods by {self.time} ({late}), "
                f"with models that learnt from earlier ones ({early})."
            )
        if self.n_shared:
            where = "in both tables" if self.kind == "table" else "both in and before those periods"
            yield (
                f"Customers with rows {where}: {self.n_shared:,}. A model could score well just by "
                "recognising them, so no tested customer was trained on, which sets "
                f"{counted(n_rows[UNUSED], 'row')} aside."
            )
        forward = ", always on later periods than were fitted" * self.tunes_forward
        how = f"{self.n_folds}-fold cross-validation" if self.n_folds > 1 else "a tuning part"
        yield f"Settings, calibration, cutoffs and the model were chosen by {how}{forward}."


class Split(NamedTuple):
    # Each row's position in PARTS.
    parts: Ints
    # Masks over all rows. No row is held out twice, and none is a test row.
    resamples: list[Resample]
    validation: Validation


class Layout(NamedTuple):
    """What the split goes by, for each row."""

    is_rarer: Flags
    groups: Ints
    # False where a given group or time is missing.
    is_placed: Flags
    periods: Periods | None
    # The rows of a second table, if there is one.
    is_second: Flags | None


def split_rows(layout: Layout, names: Validation, rng: np.random.Generator) -> Split:
    """Set the test rows aside, and resample the others in the same way."""
    is_rarer, groups, is_placed, periods, is_second = layout
    if is_second is not None:
        later = is_second & is_placed
    elif periods is not None:
        later = _latest_rows(layout, periods.codes)
    else:
        later = _folds(layout, is_placed, N_FOLDS, rng) == 0
    earlier = is_placed & ~later
    _check_classes(layout, earlier, later, names)
    training, test = kept_apart(earlier, later, groups, _drawn(layout, earlier, later, rng) == 0)
    _check_classes(layout, training, test, names)
    resamples, is_forward = _resamples(layout, training, rng)
    parts = np.select([test, training], [PARTS.index(TEST), 0], PARTS.index(UNUSED))
    is_many = training.sum() >= MANY_ROWS and is_rarer[training].sum() >= MANY_OF_A_CLASS
    if is_many:
        resamples = resamples[-1:]
        parts[resamples[0].held_out] = PARTS.index(TUNING)
    validation = names._replace(
        n_shared=len(np.intersect1d(groups[earlier], groups[later])),
        n_folds=len(resamples),
        tunes_forward=is_forward,
    )
    if periods is not None and is_second is None:
        early, late = periods.codes[training], periods.codes[test]
        validation = validation._replace(
            trained_periods=(periods.label(early.min()), periods.label(early.max())),
            tested_periods=(periods.label(late.min()), periods.label(late.max())),
        )
    return Split(parts, resamples, validation)


def _folds(layout: Layout, rows: Flags, n_folds: int, rng: np.random.Generator) -> Ints:
    """Deal some rows into folds by group. The others get -1."""
    folds = np.full(len(rows), -1)
    if rows.any():
        folds[rows] = grouped_folds(layout.groups[rows], layout.is_rarer[rows] * 1, n_folds, rng)
    return folds


def _drawn(
    layout: Layout, earlier: Flags, later: Flags, rng: np.random.Generator, n_folds: int = ONE_IN
) -> Ints:
    """Deal the groups so that each fold gets its share of the later rows of the rarer class."""
    return _folds(layout._replace(is_rarer=layout.is_rarer & later), earlier | later, n_folds, rng)


def _latest_rows(layout: Layout, periods: Ints) -> Flags:
    rows = layout.is_placed
    if len(np.unique(periods[rows])) < 2:
        raise DataError("Testing on later periods needs a known outcome in two or more of them.")
    later = rows & (periods >= latest_start(periods[rows], LATEST_SHARE))
    if shares_many(rows & ~later, later, layout.groups):
        return rows & (periods >= latest_start(periods[rows], LATEST_SHARE_OF_PANEL))
    return later


def _resamples(
    layout: Layout, rows: Flags, rng: np.random.Generator
) -> tuple[list[Resample], bool]:
    """Also say whether they run forward in time, which too few periods or events rule out."""
    if layout.periods is not None and len(np.unique(layout.periods.codes[rows])) > 1:
        pairs = _forward_pairs(layout, layout.periods.codes, rows, rng)
        held_out = np.any([own for _, own in pairs], axis=0)
        can_fit = all(_fewest(layout, own) >= N_FOLDS for own, _ in pairs)
        if can_fit and _fewest(layout, held_out) >= 2 * N_FOLDS:
            return _named(pairs), True
    folds = _folds(layout, rows, N_FOLDS, rng)
    pairs = [(rows & (folds != fold), folds == fold) for fold in range(N_FOLDS)]
    return _named([pair for pair in pairs if _fewest(layout, pair[0])]), False


def _forward_pairs(
    layout: Layout, periods: Ints, rows: Flags, rng: np.random.Generator
) -> list[tuple[Flags, Flags]]:
    blocks = later_blocks(periods, rows, N_FOLDS, TUNING_SHARE)
    if not any(shares_many(*block, layout.groups) for block in blocks):
        return [kept_apart(*block, layout.groups, rows) for block in blocks]
    # Each fold of the customers has its later rows scored by the earlier rows of the others.
    [(earlier, later)] = later_blocks(periods, rows, 1, TUNING_SHARE)
    folds = _drawn(layout, earlier, later, rng, N_FOLDS)
    return [(earlier & (folds != fold), later & (folds == fold)) for fold in range(N_FOLDS)]


def _named(pairs: list[tuple[Flags, Flags]]) -> list[Resample]:
    return [Resample(f"Fold{at + 1}", *pair) for at, pair in enumerate(pairs) if pair[1].any()]


def _fewest(layout: Layout, rows: Flags) -> int:
    """Count the groups among some rows of the class that has fewer."""
    sides = rows & layout.is_rarer, rows & ~layout.is_rarer
    return min(int(np.count_nonzero(np.bincount(layout.groups[side]))) for side in sides)


def _check_classes(layout: Layout, training: Flags, test: Flags, names: Validation) -> None:
    n_training, n_test = _fewest(layout, training), _fewest(layout, test)
    if n_training >= N_FOLDS - 1 and n_test:
        return
    unit = f"values of {names.group}" if names.group else "rows"
    if names.kind == "random":
        raise DataError(
            f"A report needs at least {N_FOLDS} different {unit} of each class, to fit, tune and "
            f"test on separate rows. One class has {_fewest(layout, training | test):,}."
        )
    where = "the second table" if names.kind == "table" else f"the latest periods of {names.time}"
    raise DataError(
        f"A report needs both classes in {where}, and {N_FOLDS - 1} different {unit} of each to "
        f"train on, with no customer on both sides. One class has {n_test:,} to test and one has "
        f"{n_training:,} to train on. Leave out rows whose outcome is not known yet, or add more."
    )
