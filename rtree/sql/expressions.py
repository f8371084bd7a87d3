"""The expressions of a formula, such as ``log(x)``, as SQL with the same missing values."""

import math
from typing import Literal, NamedTuple

from rtree.base.errors import NotExpressibleError
from rtree.columns.column import Column, HeldAs
from rtree.formulas.functions import FUNCTIONS
from rtree.formulas.operators import CONSTANTS
from rtree.formulas.scope import Memory
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Call, Chain, Group, Keyword, Name, Node, Number, Text, Unary
from rtree.sql.arithmetic import Arithmetic
from rtree.sql.columns import Columns
from rtree.sql.dialects import Dialect
from rtree.sql.layouts import Layout
from rtree.sql.levels import match_column
from rtree.sql.syntax import NULL, Sql

# Guards repeat their operands, so where those cannot be named, the SQL of nested calls grows much
# faster than the formula.
LONGEST_TERM = 100_000
MOST_OPERATIONS = 200

COMPARISONS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "=", "!=": "<>"}
CONNECTIVES = {"&": "AND", "&&": "AND", "|": "OR", "||": "OR"}
LOG_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}
AS_LEVELS = ("factor", "as.factor", "C", "ordered", "as.ordered", "droplevels", "relevel")


class Value(NamedTuple):
    sql: Sql
    kind: Literal["number", "truth", "text", "time"] = "number"
    # False after a function whose last digit depends on the database's maths library, and for
    # text that is the database's own spelling of another type.
    is_exact: bool = True
    constant: float | str | None = None
    # For a test by %in%, the value that is spelled as one of the listed ones wherever it holds.
    listed: Sql = ""


def without_wrapping(node: Node) -> Node:
    """Strip the calls around a whole term that only make levels of its values."""
    while isinstance(node, Group | Call):
        if isinstance(node, Group):
            node = node.inner
            continue
        if node.function not in ("I", *AS_LEVELS):
            break
        named = FUNCTIONS[node.function].bind(node)[1]
        if "labels" in named:
            break
        node = named["x"]
    return node


def _untimed(value: Value) -> Value:
    return value._replace(kind="number") if value.kind == "time" else value


class Translator:
    """Translates one term of a formula."""

    def __init__(
        self, term: str, memory: Memory, layout: Layout, labels: tuple[str, ...] = ()
    ) -> None:
        """`labels` are the term's levels, if it has any."""
        self.term, self.memory, self._labels = term, memory, labels
        self.sql, self.columns, self.compute = layout.sql, Columns(layout), Arithmetic(layout)
        self._n_operations = 0

    def value(self, node: Node) -> Value:
        match node:
            case Name(name):
                return self._name(name)
            case Number(number):
                return self._number(number)
            case Text(text):
                return Value(self.sql.text(text), "text", constant=text)
            case Keyword(word):
                return self._constant(CONSTANTS[word])
            case Group(inner):
                return self.value(inner)
            case Unary("!", operand):
                return Value(f"NOT ({self.truth(self.value(operand))})", "truth")
            case Unary(sign, operand):
                return self._signed(sign, self.value(operand))
            case Chain(operands, operators):
                result = self.value(operands[0])
                for operator, operand in zip(operators, operands[1:], strict=True):
                    if operator == "%in%":
                        result = self._membership(result, operand)
                    else:
                        result = self._bounded(self._binary(operator, result, self.value(operand)))
                return result
            case Call():
                return self._bounded(self._call(node))

    def number(self, value: Value) -> Sql:
        if value.kind == "text":
            raise self.refusal("text used as a number")
        if value.kind == "time":
            raise self.refusal("a calculation on dates")
        if value.kind == "number":
            return value.sql
        return self._either(value.sql, self.sql.number(1), self.sql.number(0))

    def truth(self, value: Value) -> Sql:
        if value.kind == "truth":
            return value.sql
        return f"{self.exact(value)} <> {self.sql.number(0)}"

    def exact(self, value: Value) -> Sql:
        if not value.is_exact and value.kind != "text":
            raise self.refusal("a test or rounding of a value that databases compute less exactly")
        return self.number(value)

    def _either(self, test: Sql, yes: Sql, no: Sql) -> Sql:
        return self.columns.define(self.sql.case([(test, yes), (f"NOT ({test})", no)]))

    def _name(self, name: str) -> Value:
        if name in self.memory.constants:
            return self._constant(self.memory.constants[name])
        if name not in self.memory.inputs:
            if name in CONSTANTS:
                return self._constant(CONSTANTS[name])
            return Value(self.columns.number(name, ""))
        column = self.memory.inputs[name]
        if column.kind in ("date", "datetime"):
            has_times = column.kind == "datetime"
            return Value(self.columns.time_as_number(name, column.held_as, has_times), "time")
        if column.kind == "logical":
            return Value(self.columns.logical(name))
        if column.kind == "numeric":
            return Value(self.columns.number(name, column.held_as))
        return self._respelled(name, column)

    def _respelled(self, name: str, column: Column) -> Value:
        """Return text, spelled as the level of the fit that it stands for."""
        sql, branches = self.sql, []
        if column.levels:
            key, literals, _ = match_column(self.columns, name, column.levels, column.held_as, ())
            pairs = zip(literals, column.levels, strict=True)
            branches = [(sql.is_in(key, own), sql.text(level)) for own, level in pairs]
        if column.held_as in ("double", "float32"):  # whose NaN would be text
            branches.append((f"{self.columns.number(name, column.held_as)} IS NULL", NULL))
        text = sql.case(branches, NULL if column.ordered else self.columns.text(name))
        is_exact = column.ordered or column.held_as in ("", "text", "interval", "object")
        return Value(self.columns.define(text, name), "text", is_exact)

    def _as_text(self, node: Node) -> Value:
        """Return ``as.character(node)``, for text or ``factor()`` of a column."""
        inner = without_wrapping(node)
        column = self.memory.inputs.get(inner.name) if isinstance(inner, Name) else None
        is_plain = (
            isinstance(node, Call) and len(node.arguments) == 1 and node.arguments[0] == inner
        )
        if isinstance(inner, Name) and column is not None and is_plain:
            if column.has_levels:
                return self.value(inner)
            if column.kind in ("numeric", "logical") and column.held_as != "duration":
                held_as: HeldAs = "logical" if column.kind == "logical" else "double"
                as_levels = column._replace(levels=self._labels, held_as=held_as)
                return self._respelled(inner.name, as_levels)
        raise self.refusal("this use of factor()")

    def _number(self, number: float) -> Value:
        return Value(self.sql.number(number), constant=float(number))

    def _constant(self, column: Column, at: int | None = None) -> Value:
        if at is None and len(column.values) != 1:
            raise self.refusal("a vector")
        number = float(column.values[at or 0])
        if column.has_levels and not math.isnan(number):
            return self.value(Text(column.levels[int(number)]))
        return self._number(number)

    def _signed(self, sign: str, x: Value) -> Value:
        if sign == "+":
            return Value(self.number(x), "number", x.is_exact, x.constant)
        if isinstance(x.constant, float):
            return self._number(-x.constant)
        return Value(self.compute.negative(self.number(x)), is_exact=x.is_exact)

    def _binary(self, operator: str, left: Value, right: Value) -> Value:
        if operator in CONNECTIVES:
            both = f"({self.truth(left)} {CONNECTIVES[operator]} {self.truth(right)})"
            return Value(both, "truth")
        if operator in ("==", "!=") and left.kind == right.kind == "text":
            if left.constant is right.constant is None and not (left.is_exact and right.is_exact):
                raise self.refusal("a comparison of categories that are not text")
            return Value(f"{left.sql} {COMPARISONS[operator]} {right.sql}", "truth")
        if operator in COMPARISONS:
            return Value(f"{self.exact(left)} {COMPARISONS[operator]} {self.exact(right)}", "truth")
        if operator == "^":
            return self._power(left, right)
        first, second = self.number(left), self.number(right)
        if operator in ("+", "-"):
            result = self.compute.add(first, operator, second)
        elif operator == "*":
            result = self.compute.multiply(first, second)
        elif operator == "/":
            result = self.compute.divide(first, second, may_be_zero=not right.constant)
        else:
            raise self.refusal(f"the operator {operator}")
        return Value(result, is_exact=left.is_exact and right.is_exact)

    def _power(self, base: Value, power: Value) -> Value:
        x, exponent = self.number(base), power.constant
        if not isinstance(exponent, float) or not math.isfinite(exponent):
            raise self.refusal("a power that is not a finite constant")
        if exponent == 2:
            x = self.columns.define(x)
            return Value(self.compute.multiply(x, x), is_exact=base.is_exact)
        if exponent == 0:
            return self._number(1)
        return Value(self.compute.power(x, exponent), is_exact=False)

    def _membership(self, value: Value, table: Node) -> Value:
        if isinstance(table, Call) and table.function == "c":
            choices = [self.value(choice) for choice in table.arguments]
        elif isinstance(table, Name) and table.name in self.memory.constants:
            column = self.memory.constants[table.name]
            choices = [self._constant(column, at) for at in range(len(column.values))]
        else:
            choices = [self.value(table)]
        wanted = str if value.kind == "text" else float
        if any(not isinstance(c.constant, wanted) or c.constant != c.constant for c in choices):
            raise self.refusal("%in% with anything but a list of values of the same type")
        tested = value.sql if value.kind == "text" else self.exact(value)
        found = self.sql.is_in(tested, [choice.sql for choice in choices])
        # Unlike a comparison, %in% is false for a missing value.
        return Value(f"NOT ({self.sql.fails(found)})", "truth", listed=value.sql)

    def _call(self, node: Call) -> Value:
        name = node.function.removeprefix("np.").removeprefix("numpy.")
        learned = self.memory.learned.get(spell(node, exact=True))
        if learned is not None and FUNCTIONS[name].summarises:
            return self._constant(learned)
        unnamed, named = FUNCTIONS[name].bind(node)
        if name in ("pmin", "pmax") and len(unnamed) == 2 and not named:
            first, second = map(self.value, unnamed)
            return self._extreme("<=" if name == "pmin" else ">=", first, second)
        if name == "offset":
            return self.value(node.arguments[0])
        if name in ("ifelse", "where"):
            return self._if_else(*(self.value(named[key]) for key in FUNCTIONS[name].parameters))
        if name in ("factor", "as.factor", "ordered", "as.ordered", "droplevels", "C"):
            return self._as_text(node)
        if "x" not in named or name in AS_LEVELS:
            raise self.refusal(f"this use of {name}()")
        x = self.value(named["x"])
        if name == "I" or (name == "as.character" and x.kind == "text"):
            return x
        if name in ("is.na", "is.finite", "as.numeric", "as.double"):
            x = _untimed(x)
        if name == "is.finite":
            is_finite = f"ABS({self.number(x)}) < {self.compute.infinity}"
            if self.sql.dialect.infinity == Dialect.infinity:  # it has none
                is_finite = f"{self.number(x)} IS NOT NULL"
            return Value(f"NOT ({self.sql.fails(is_finite)})", "truth")
        if name == "is.na":
            return Value(f"{x.sql if x.kind == 'text' else self.number(x)} IS NULL", "truth")
        if name == "scale" and learned is not None:
            centred = self._binary("-", x, self._constant(learned, 0))
            return self._binary("/", centred, self._constant(learned, 1))
        if name == "log1p":
            return self._log_of_one_plus(x)
        if name in LOG_BASES:
            base = self.value(named["base"]).constant if "base" in named else LOG_BASES[name]
            return self._logarithm(x, base)
        return self._of_number(name, x)

    def _of_number(self, name: str, x: Value) -> Value:
        match name:
            case "as.numeric" | "as.double":
                return Value(self.number(x), is_exact=x.is_exact)
            case "abs":
                return Value(f"ABS({self.number(x)})", is_exact=x.is_exact)
            case "sqrt":
                return Value(self.compute.sqrt(self.number(x)), is_exact=x.is_exact)
            case "floor":
                return Value(self._rounded("FLOOR", x))
            case "ceiling" | "ceil":
                return Value(self._rounded(self.sql.dialect.ceiling, x))
            case "exp":
                return Value(self.compute.exp(self.number(x)), is_exact=False)
            case "atan":
                return Value(f"ATAN({self.number(x)})", is_exact=False)
            case "sin" | "cos" | "tan":
                return Value(self.compute.periodic(name.upper(), self.number(x)), is_exact=False)
        raise self.refusal(f"the function {name}()")

    def _rounded(self, function: str, x: Value) -> Sql:
        # Some databases give an integer, whose division is another.
        return self.sql.dialect.as_double.format(x=f"{function}({self.exact(x)})")

    def _logarithm(self, x: Value, base: float | str | None) -> Value:
        if not isinstance(base, float) or not 0 < base < math.inf or base == 1:
            raise self.refusal("this base of a logarithm")
        natural = self.compute.log(self.number(x))
        scaled = natural if base == math.e else f"({natural} / {self.sql.number(math.log(base))})"
        return Value(scaled, is_exact=False)

    def _log_of_one_plus(self, x: Value) -> Value:
        """Goldberg's formula, which keeps the digits that adding 1 takes from a small number."""
        one, number = self.sql.number(1), self.columns.define(self.number(x))
        total = f"({one} + {number})"
        corrected = f"{self.sql.dialect.logarithm}({total}) * ({number} / ({total} - {one}))"
        branches = [(f"{total} = {one}", number), (f"ABS({number}) < {one}", corrected)]
        return Value(self.sql.case(branches, self.compute.log(total)), is_exact=False)

    def _if_else(self, test: Value, yes: Value, no: Value) -> Value:
        is_text = "text" in (yes.kind, no.kind)
        yes = yes._replace(is_exact=True) if yes.sql == test.listed else yes
        yes, no = (yes, no) if yes.kind == no.kind else (_untimed(yes), _untimed(no))
        if is_text and not (yes.kind == no.kind and yes.is_exact and no.is_exact):
            raise self.refusal("ifelse() with both text and other values")
        first, second = (side.sql if is_text else self.number(side) for side in (yes, no))
        chosen = self._either(self.truth(test), first, second)
        return Value(chosen, "text" if is_text else "number", yes.is_exact and no.is_exact)

    def _extreme(self, prefers: str, first: Value, second: Value) -> Value:
        a, b = (self.columns.define(self.number(side)) for side in (first, second))
        return Value(
            self._either(f"{a} {prefers} {b}", a, b), is_exact=first.is_exact and second.is_exact
        )

    def _bounded(self, value: Value) -> Value:
        self._n_operations += 1
        if len(value.sql) > LONGEST_TERM or self._n_operations > MOST_OPERATIONS:
            raise self.refusal("so long or so deeply nested an expression")
        return value

    def refusal(self, what: str) -> NotExpressibleError:
        return NotExpressibleError(
            f"The term {self.term} cannot be written as SQL, because of {what}. "
            "Compute it as a column, in the data and in the database, and fit again."
        )
