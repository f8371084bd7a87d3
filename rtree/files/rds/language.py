"""R's calls and `terms` as the syntax trees and the schema that rtree's own formulas give."""

import math
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import FileError, LimitError
from rtree.base.limits import MAX_KNOTS, MAX_NESTING
from rtree.columns.column import SECONDS_PER_DAY, Column, HeldAs
from rtree.files.rds.objects import NA_LEVEL, Parts, RValue
from rtree.formulas.scope import NO_ROWS, Memory
from rtree.formulas.spelling import spell, variable_name
from rtree.formulas.syntax import (
    BINARY,
    PREFIX,
    Call,
    Chain,
    Group,
    Keyword,
    Name,
    Node,
    Number,
    Text,
    Unary,
    names_in,
    parse,
)
from rtree.frame.schema import Kind, Predictor, Response, Schema, expression_of, node_of

Levels = Mapping[str, Sequence[str]]
LONGEST_ECHOED_VECTOR = 30
# No date is this many days from 1970, and any time after January 1970 is this many seconds.
FEWEST_SECONDS = 3e6
LIKELY_DAYS = 3652, 36525  # 1980 to 2070, or as far before 1970
# New rows that hold durations are refused wherever a date is expected.
KINDS: dict[str, Kind] = {
    "logical": "logical",
    "Date": "date",
    "difftime": "date",
    "POSIXct": "datetime",
}


class Terms:
    """What a model's `terms` say about its variables."""

    def __init__(self, terms: RValue) -> None:
        self.formula = spell(syntax_of(terms))
        self.labels = terms.attribute_texts("term.labels")
        self.variables = _arguments(terms.attributes["variables"])
        names = list(map(variable_name, self.variables))
        # These hold what a term learned from the training rows, as in scale(x, center = 2).
        replayed = _arguments(terms.attributes.get("predvars", terms.attributes["variables"]))
        self.expressions = dict(zip(names, map(_computing, replayed), strict=True))
        classes = terms.attributes.get("dataClasses")
        self.classes = {} if classes is None else dict(zip(names, classes.labels(), strict=False))
        self.ordered = {name for name, held in self.classes.items() if held == "ordered"}
        # R spaces and abbreviates some expressions otherwise.
        self._own_names = dict(zip(classes.names if classes else names, names, strict=False))
        offsets = terms.attributes["offset"].integers() if "offset" in terms.attributes else ()
        self.offsets = tuple(spell(replayed[at - 1], exact=True) for at in offsets)

    def by_variable(self, held: RValue | None) -> Parts:
        """Return the members of a list that R named after the variables, under our names."""
        members = held.members() if held is not None and held.type == "list" else {}
        return {self._own_names.get(name, name): own for name, own in members.items()}

    def response(self, levels: Sequence[str]) -> Response:
        node = self.variables[0]
        name = variable_name(node)
        # Predicting needs no response, so one such as data$y does no harm.
        expression = "" if isinstance(node, Keyword) else expression_of(node)
        held = self.classes.get(name, "")
        if held.startswith("nmatrix") and held != "nmatrix.1":
            is_survival = isinstance(node, Call) and node.function.endswith("Surv")
            return Response(name, kind="surv" if is_survival else "cbind", expression=expression)
        originals: tuple[bool | int | float, ...] = ()
        if held == "logical":
            originals = tuple(level in ("TRUE", "1") for level in levels)
        elif held == "numeric":
            originals = tuple(int(n) if n.is_integer() else n for n in map(float, levels))
        return Response(
            name,
            tuple(levels),
            originals=originals,
            ordered=held == "ordered",
            expression=expression,
        )

    def schema(
        self,
        terms: Sequence[str],
        response: Response | None,
        levels: Levels,
        ordered: Collection[str],
        largest_cuts: Mapping[str, float],
    ) -> Schema:
        """Return the schema of `terms`. `largest_cuts` has the size of each one's largest cut.

        R records dates and times alike as "other", so only the size of a cut tells them apart.
        """
        kinds: dict[str, Kind] = {}
        widths = {}
        for name, held in self.classes.items():
            if held == "logical":
                kinds[name] = "logical"
            elif held == "other":
                kinds[name] = "datetime" if largest_cuts.get(name, 0) > FEWEST_SECONDS else "date"
            elif held.startswith("nmatrix."):
                widths[name] = int(held.removeprefix("nmatrix."))
        for name in (variable_name(parse(term)) for term in terms):
            if widths.get(name, 1) > 1 and not self.expressions[name]:
                raise FileError(
                    f"The model's predictor {name} is a matrix in one column of a data frame. "
                    "In R, fit it on ordinary columns."
                )
            if 0 < largest_cuts.get(name, 0) < sys.float_info.min:
                raise _raw_bits(name)
        schema = Schema.from_terms(
            self.formula,
            terms,
            response,
            levels=levels,
            ordered=ordered,
            kinds=kinds,
            predvars=self.expressions,
            widths=widths,
        )
        typed = (p._replace(held_as=_held_as(p, largest_cuts)) for p in schema.predictors)
        return replace(schema, predictors=tuple(typed))


def _held_as(predictor: Predictor, largest_cuts: Mapping[str, float]) -> HeldAs:
    if predictor.expression or predictor.kind in ("logical", "factor"):
        return ""
    if predictor.kind == "numeric":
        return "double"  # which keeps durations from being taken for numbers
    days = largest_cuts.get(predictor.name, 0)
    days /= SECONDS_PER_DAY if predictor.kind == "datetime" else 1
    return "" if LIKELY_DAYS[0] <= days <= LIKELY_DAYS[1] else "time_or_duration"


def _computing(node: Node) -> str:
    """Spell a variable so that computing it needs nothing from the training rows."""
    match node:
        case Call("C" | "relevel", (factor, *_), ("", *_)):  # R records the levels and contrasts.
            node = Call("as.factor", (factor,), ("",))
        case Call("scale", arguments, keywords):
            settings = (
                Number(float(keyword == "scale")) if own in (Keyword("FALSE"), Name("F")) else own
                for keyword, own in zip(keywords, arguments, strict=True)
            )
            node = Call("scale", tuple(settings), keywords)
    return expression_of(node)


def with_column_types(schema: Schema, columns: Parts) -> Schema:
    """Add what a model's own copy of its columns says about their types."""
    predictors, inputs = list(schema.predictors), dict(schema.memory.inputs)
    learned: dict[str, Column] = {}
    for at, predictor in enumerate(predictors):
        classes = columns[predictor.name].classes if predictor.name in columns else ()
        if kinds := [KINDS[own] for own in classes if own in KINDS and not predictor.levels]:
            held_as: HeldAs = "time_or_duration" if "difftime" in classes else ""
            predictors[at] = predictor._replace(kind=kinds[0], held_as=held_as)
        if "integer64" in classes:
            raise _raw_bits(predictor.name)
        for name in names_in(node_of(predictor)) if predictor.expression else ():
            held = columns.get(name)
            if held and "factor" in held.classes:
                factor = Column(NO_ROWS, "factor", tuple(held.attributes["levels"].levels()))
                is_ordered = "ordered" in held.classes
                levels = factor.levels if is_ordered else ()
                inputs.setdefault(name, Column(NO_ROWS, "factor", levels, is_ordered))
                calls = (Call(own, (Name(name),), ("",)) for own in ("as.numeric", "as.integer"))
                codes = (spell(call, exact=True) for call in calls)
                learned |= {text: factor for text in codes if text in predictor.expression}
            elif held and held.classes in (["numeric"], ["integer"]):
                inputs[name] = Column(NO_ROWS, held_as="double")
    memory = Memory(inputs=inputs, learned=learned)
    return replace(schema, predictors=tuple(predictors), memory=memory)


def _raw_bits(name: str) -> FileError:
    return FileError(
        f"R fitted {name} on the raw bits of an integer64, not on its values. "
        "In R, convert it with as.numeric() and fit again."
    )


def largest_by_name(names: Sequence[str], variables: Ints, cuts: Floats) -> dict[str, float]:
    """Return the size of the largest cut of each variable, given as a position in `names`."""
    largest = np.zeros(len(names))
    np.fmax.at(largest, variables, np.abs(cuts))
    return dict(zip(names, largest.tolist(), strict=True))


def with_na_levels(schema: Schema) -> Schema:
    """Send a factor's missing values to its level that is NA, if it has one."""
    predictors, inputs = list(schema.predictors), dict(schema.memory.inputs)
    for at, predictor in enumerate(predictors):
        if NA_LEVEL not in predictor.levels:
            continue
        node = node_of(predictor)
        if isinstance(node, Call) and node.function == "addNA":
            node = node.arguments[0]
        if isinstance(node, Name):
            inputs[node.name] = Column(NO_ROWS, "factor", predictor.levels)
        text = spell(node, exact=True)
        expression = f'ifelse(is.na({text}), "{NA_LEVEL}", {text})'
        predictors[at] = predictor._replace(expression=expression)
    return replace(
        schema, predictors=tuple(predictors), memory=replace(schema.memory, inputs=inputs)
    )


def echo(call: RValue, learner: str) -> str:
    """Spell a model's call. do.call() leaves the whole function in place of the name `learner`."""
    node = syntax_of(call)
    if isinstance(node, Call) and node.function == "function":
        node = Call(learner, node.arguments, node.keywords)
    return spell(node)


def syntax_of(value: RValue, depth: int = 0, longest: int = LONGEST_ECHOED_VECTOR) -> Node:
    if depth > MAX_NESTING:
        raise LimitError(f"The model's formula is nested more than {MAX_NESTING} levels deep.")
    if value.type == "name":
        return Name(value.symbol())
    if value.type != "call":
        return _constant(value, depth, longest)
    function, keywords, arguments = _parts(value)
    if function in BINARY and len(arguments) == 2:
        return _chain(value, depth, longest)
    operands = tuple(syntax_of(argument, depth + 1, longest) for argument in arguments)
    if function in PREFIX and len(operands) == 1:
        return Unary(function, operands[0])
    if function == "(":
        return Group(operands[0])
    if function in ("$", "::") and len(operands) == 2:
        return Keyword(function.join(map(spell, operands)))
    if function == "[":
        return Keyword(f"{spell(operands[0])}[{', '.join(map(spell, operands[1:]))}]")
    return Call(function, operands, keywords)


def _parts(call: RValue) -> tuple[str, tuple[str, ...], list[RValue]]:
    (_, function), *rest = call.pairs()
    # R's labels keep the package of splines::ns, and ours drop that of rpart::rpart.
    package = "splines::" if function.type == "call" and _is_from_splines(function) else ""
    while function.type == "call":
        function = function.pairs()[-1][1]
    name = package + function.symbol() if function.type == "name" else "function"
    return name, tuple(tag for tag, _ in rest), [argument for _, argument in rest]


def _is_from_splines(function: RValue) -> bool:
    return any(part.type == "name" and part.symbol() == "splines" for _, part in function.pairs())


def _chain(value: RValue, depth: int, longest: int) -> Chain:
    """Flatten a + b + c in a loop, because R nests it as deep as it is long."""
    level = BINARY[_parts(value)[0]]
    operators, operands = [], []
    while value.type == "call":
        function, _, arguments = _parts(value)
        if BINARY.get(function) != level or len(arguments) != 2:
            break
        operators.append(function)
        operands.append(arguments[1])
        value = arguments[0]
    nodes = (syntax_of(operand, depth + 1, longest) for operand in reversed([*operands, value]))
    return Chain(tuple(nodes), tuple(reversed(operators)))


def _constant(value: RValue, depth: int, longest: int) -> Node:
    """Spell a value that R put into a call. A large one is only named, as it may be the data."""
    nodes: list[Node]
    if value.length > longest:
        return Keyword(f"<{value.classes[0]}>")
    if value.type == "list" and "data.frame" not in value.classes:
        nodes = [syntax_of(element, depth + 1, longest) for element in value.elements()]
    elif value.type == "character":
        nodes = list(map(Text, value.labels()))
    elif value.type in ("logical", "integer", "numeric"):
        shown = value.numbers().ravel().tolist()
        nodes = [_number(number, value.type == "logical") for number in shown]
    else:
        return Keyword({"NULL": "NULL", "missingarg": ""}.get(value.type, f"<{value.classes[0]}>"))
    if len(nodes) <= 1 and value.type != "list":
        return nodes[0] if nodes else Keyword("NULL")
    keywords = tuple(value.names or [""] * len(nodes))
    return Call("list" if value.type == "list" else "c", tuple(nodes), keywords)


def _number(number: float, is_logical: bool) -> Node:
    if math.isnan(number):
        return Keyword("NA")
    if is_logical:
        return Keyword("TRUE" if number else "FALSE")
    return Unary("-", Number(-number)) if number < 0 else Number(number)


def _arguments(call: RValue) -> list[Node]:
    return [syntax_of(argument, longest=MAX_KNOTS) for argument in _parts(call)[2]]
