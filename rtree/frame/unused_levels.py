"""Factors without the levels that no row has."""

from dataclasses import replace

from rtree.columns.coercion import as_factor, used_codes
from rtree.columns.column import Column
from rtree.frame.model_frame import ModelFrame


def drop_unused_levels(frame: ModelFrame) -> ModelFrame:
    """Recode the predictors in place. In new data, a dropped level is unseen."""
    predictors = list(frame.schema.predictors)
    for position, own in enumerate(predictors):
        if own.levels and 0 < len(used_codes(frame.x[position])) < len(own.levels):
            column = Column(frame.x[position], "factor", own.levels, False, own.originals)
            used = as_factor(column, own.name)
            frame.x[position] = used.values
            predictors[position] = own._replace(levels=used.levels, originals=used.originals)
    return replace(frame, schema=replace(frame.schema, predictors=tuple(predictors)))
