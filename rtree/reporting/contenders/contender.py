"""A contender: a fit, and how its predictors are computed from the study's columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats
from rtree.columns.coercion import match_labels
from rtree.columns.column import Column
from rtree.frame.schema import Predictor
from rtree.models.fit import Fit
from rtree.reporting.study import Study
from rtree.resampling.calibrated.fit import CalibratedFit


class Options(NamedTuple):
    ntree: int
    n_jobs: int | None
    seed: int


class Tuned(NamedTuple):
    """A learner's best settings, and their probabilities of the event for `Study.held_out`."""

    settings: Any
    held_out: Floats


class Input(NamedTuple):
    """How one predictor of a fit comes from one of the study."""

    variable: int
    # The predictor as it is computed from the user's table.
    predictor: Predictor
    # For a factor, the new code of each old one and, last, of a missing value.
    codes: Floats | None = None
    # For a number, what replaces a missing value, and the largest size that is let through.
    fill: float = np.nan
    largest: float = np.inf
    # Whether it only says that the value is missing.
    is_flag: bool = False

    def code(self, values: Floats) -> Floats:
        if self.codes is not None:
            return self.codes[np.nan_to_num(values, nan=-1).astype(np.intp)]
        is_missing = ~np.isfinite(values)
        if self.is_flag:
            return is_missing * 1.0
        return np.where(is_missing, self.fill, values.clip(-self.largest, self.largest))


@dataclass(frozen=True, eq=False)
class Contender:
    # Fitted on a table of prepared columns.
    fit: Any
    inputs: Sequence[Input]
    # The types of the columns that the inputs' expressions read, beyond those of the formula.
    reads: Mapping[str, Column]
    # How many training rows the fit, or each of its trees, was given.
    n_rows: int
    event: int
    n_jobs: int | None = None

    @classmethod
    def of_plain_columns(cls, study: Study, fit: Fit, n_rows: int, n_jobs: int | None) -> Self:
        """Wrap a fit that took the study's columns as they are, less any unused levels."""
        schema, inputs = study.rows.schema, []
        positions = {name: position for position, name in enumerate(schema.names)}
        for own in fit.schema.predictors:
            original = schema.predictors[variable := positions[own.name]]
            codes = (
                np.append(match_labels(original.levels, own.levels), np.nan) if own.levels else None
            )
            if own.levels != original.levels:
                original = original._replace(levels=own.levels, originals=own.originals)
            inputs.append(Input(variable, original, codes))
        return cls(fit, inputs, {}, n_rows, study.event, n_jobs)

    def code(self, x: Floats) -> Floats:
        """Turn the study's coded rows into the fit's."""
        return np.array([each.code(x[each.variable]) for each in self.inputs])

    def probabilities(self, coded: Floats) -> Floats:
        return self.fit.outputs(coded, self.n_jobs)[:, self.event]

    def positions(self) -> dict[int, list[int]]:
        """Map each of the study's predictors that the fit uses to those of the fit."""
        positions: dict[int, list[int]] = {}
        for position in self.fit.variables_used.tolist():
            positions.setdefault(self.inputs[position].variable, []).append(position)
        return positions

    def standalone(self, study: Study) -> Fit:
        """Return the fit as one that reads the user's own table, and so can be saved and used."""
        original = study.rows.schema
        schema = replace(
            self.fit.schema,
            predictors=tuple(each.predictor for each in self.inputs),
            response=original.response,
            memory=replace(original.memory, inputs={**self.reads, **original.memory.inputs}),
            file_format=original.file_format,
        )
        reading = {"schema": schema, "training": replace(self.fit.training, schema=schema)}
        if isinstance(self.fit, CalibratedFit):
            reading["base"] = replace(self.fit.base, **reading)
        return replace(self.fit, **reading)
