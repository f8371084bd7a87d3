"""A schema without the labels that its model never reads, which may be people's names.

A withheld level keeps its position under a placeholder, so the trees stay as they are. Its rows go
where they always did: the way of a missing value or, where factors are dummies, of `other_level`.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rtree.base.arrays import Flags, Ints
from rtree.base.errors import DataError
from rtree.columns.coercion import as_factor, as_labels
from rtree.columns.column import Column
from rtree.columns.levels import fold, level_finder, shown_levels
from rtree.formulas.scope import Memory, Scope
from rtree.formulas.syntax import names_in, parse
from rtree.frame.model_frame import replay
from rtree.frame.schema import Predictor, Schema, node_of

PLACEHOLDER = "<withheld level "  # how a withheld label begins


def withhold_levels(
    schema: Schema, variables: Ints, used: Mapping[int, Flags], pooled: Collection[int] = ()
) -> Schema:
    """Keep the levels that `used` flags, and what the terms of the `variables` need.

    The withheld levels of a `pooled` predictor are alike, but are not like a missing value.
    """
    predictors = [
        withheld(own, used.get(position, np.zeros(len(own.levels), bool)), position in pooled)
        for position, own in enumerate(schema.predictors)
    ]
    for position in pooled:
        first = next(iter(withheld_codes(predictors[position])), None)
        predictors[position] = predictors[position]._replace(other_level=first)
    needed = [*schema.offsets, *(schema.predictors[at].expression for at in variables.tolist())]
    needed += [schema.response.expression] if schema.response else []
    return replace(
        schema,
        predictors=tuple(predictors),
        memory=_for_terms(schema.memory, list(filter(None, needed))),
    )


def restore_levels(schema: Schema, data: Any) -> Schema:
    """Take the withheld labels from the training rows again, so that they can be split on."""
    memory = schema.memory
    if any(_is_blanked(column) for column in (*memory.inputs.values(), *memory.learned.values())):
        raise DataError(
            "This model was saved without the levels of a term that it does not use, so it cannot "
            "be grown again. Use update(fit, data=...), or save it with rows=True."
        )
    if not any(own.withholds_levels for own in schema.predictors):
        return schema
    scope, rows = schema.open(data, "data"), replay(schema, data).rows
    predictors = list(schema.predictors)
    for position, own in enumerate(predictors):
        if own.withholds_levels:
            labels = _other_labels(own, scope, rows)
            if len(labels) > len(withheld_codes(own)):
                raise DataError(
                    f"{own.name} has more levels in data than it had in the fit. "
                    "Pass the rows that the model was fitted on."
                )
            predictors[position] = _filled(own, labels)
    return replace(schema, predictors=tuple(predictors))


def label_from_data(predictor: Predictor, scope: Scope) -> Predictor:
    """Give withheld levels the data's other labels, for display. The model treats all alike."""
    if not predictor.withholds_levels:
        return predictor
    return _filled(predictor, _other_labels(predictor, scope, slice(None)))


def withheld_codes(predictor: Predictor) -> list[int]:
    return [code for code in range(len(predictor.levels)) if _is_withheld(predictor, code)]


def merge_levels(one: Predictor, other: Predictor) -> Predictor | None:
    """Return the predictor that two models share, if its levels differ only where withheld."""
    if one == other:
        return one
    if _but_for_labels(one) != _but_for_labels(other):
        return None
    sources = [other if _is_withheld(one, code) else one for code in range(len(one.levels))]
    levels = tuple(source.levels[code] for code, source in enumerate(sources))
    agree = all(
        _is_withheld(other, code) or other.levels[code] == label
        for code, label in enumerate(levels)
    )
    if not agree or len(set(levels)) < len(levels):
        return None
    originals = tuple(own.originals[code] for code, own in enumerate(sources) if own.originals)
    withholds = any(_is_withheld(source, code) for code, source in enumerate(sources))
    return one._replace(
        levels=levels,
        originals=originals if len(originals) == len(levels) else (),
        ordered=one.ordered and other.ordered,
        withholds_levels=withholds,
    )


def _but_for_labels(own: Predictor) -> tuple[object, ...]:
    return own.name, len(own.levels), own.kind, own.expression, own.part


def _placeholder(code: int) -> str:
    return f"{PLACEHOLDER}{code + 1}>"


def _is_withheld(predictor: Predictor, code: int) -> bool:
    return predictor.withholds_levels and predictor.levels[code] == _placeholder(code)


def withheld(predictor: Predictor, is_used: Flags, keeps_blanks: bool = False) -> Predictor:
    if is_used.all():
        return predictor
    used = tuple(np.array(predictor.levels, object)[is_used])
    folded, find = set(map(fold, used)), level_finder(used, is_value=True)

    def is_kept(label: str) -> bool:
        # A label that resembles a used one stays, or rows of "polish" would match "Polish".
        is_blank = keeps_blanks and not label.strip()
        return is_blank or fold(label) in folded or find(label) is not None

    kept = [bool(used) and is_kept(label) for label in predictor.levels]
    return predictor._replace(
        levels=tuple(
            label if kept[code] else _placeholder(code)
            for code, label in enumerate(predictor.levels)
        ),
        originals=tuple(
            value if kept[code] else None for code, value in enumerate(predictor.originals)
        ),
        withholds_levels=not all(kept),
    )


def _other_labels(predictor: Predictor, scope: Scope, rows: Ints | slice) -> list[str]:
    """Return the labels in the data that stand for none of the predictor's levels."""
    column = as_labels(scope.variable(node_of(predictor)))
    if column.kind == "text" or len(column.levels) != len(predictor.levels):
        column = as_factor(column._replace(values=column.values[rows]), predictor.name)
    find = level_finder(predictor.levels, is_value=bool(column.originals))
    return [label for label in shown_levels(column) if find(label) is None]


def _filled(predictor: Predictor, labels: list[str]) -> Predictor:
    levels, free = list(predictor.levels), withheld_codes(predictor)
    for code, label in zip(free, labels, strict=False):
        levels[code] = label
    return predictor._replace(
        levels=tuple(levels), originals=(), withholds_levels=len(labels) < len(free)
    )


def _for_terms(memory: Memory, expressions: list[str]) -> Memory:
    """Blank the levels that only other terms than `expressions` took from the data."""
    names = {name for text in expressions for name in names_in(parse(text))}
    return replace(
        memory,
        inputs={
            name: own if name in names else _unread(own) for name, own in memory.inputs.items()
        },
        learned={
            call: own if any(call in text for text in expressions) else _blanked(own)
            for call, own in memory.learned.items()
        },
    )


def _unread(column: Column) -> Column:
    """Remove the labels of a column that no kept term reads. Ordered ones keep their positions."""
    return _blanked(column) if column.ordered else column._replace(levels=())


def _blanked(column: Column) -> Column:
    if not column.levels:
        return column
    return column._replace(levels=tuple(map(_placeholder, range(len(column.levels)))), originals=())


def _is_blanked(column: Column) -> bool:
    return column.levels[:1] == (_placeholder(0),)
