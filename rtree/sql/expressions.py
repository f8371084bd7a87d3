"""The expressions of a formula, such as ``log(x)``, as SQL with the same missing values."""

import math
from typing import Literal, NamedTuple

from sqlglot import exp

from rtree.base.errors import NotExpressibleError
from rtree.columns.column import Column
from rtree.formulas.functions import FUNCTIONS
from rtree.formulas.operators import CONSTANTS
from rtree.formulas.scope import Memory
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Call, Chain, Group, Keyword, Name, Node, Number, Text, Unary
from rtree.sql import syntax as sql
from rtree.sql.syntax import Sql

# Guards repeat their operands, so the SQL of nested calls grows much faster than the formula.
MOST_SQL_NODES = 2_000
DEEPEST_SQL = 60

ARITHMETIC = {"+": exp.Add, "-": exp.Sub, "*": exp.Mul}
COMPARISONS = {"<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE, "==": exp.EQ, "!=": exp.NEQ}
CONNECTIVES = {"&": exp.And, "&&": exp.And, "|": exp.Or, "||": exp.Or}
STEPS = {"floor": exp.Floor, "ceiling": exp.Ceil, "ceil": exp.Ceil}
SMOOTH = {"exp": "EXP", "sin": "SIN", "cos": "COS", "tan": "TAN", "atan": "ATAN"}
LOG_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}
LITERALS = (exp.Literal, exp.Neg)
AS_LEVELS = ("factor", "as.factor", "C", "ordered", "as.ordered", "droplevels", "relevel")


class Value(NamedTuple):
    sql: Sql
    kind: Literal["number", "truth", "text"] = "number"
    # False after a function whose last digit depends on the database's maths library.
    is_exact: bool = True
    constant: float | None = None


class Translator:
    """Translates one term of a formula."""

    def __init__(self, term: str, memory: Memory, dialect: str) -> None:
        self.term, self.memory, self.dialect = term, memory, dialect

    def value(self, node: Node) -> Value:
        match node:
            case Name(name):
                return self._name(name)
            case Number(number):
                return self._number(number)
            case Text(text):
                return Value(sql.text(text), "text")
            case Keyword(word):
                return self._constant(CONSTANTS[word])
            case Group(inner):
                return self.value(inner)
            case Unary("!", operand):
                return Value(sql.negation(self.truth(self.value(operand))), "truth")
            case Unary(sign, operand):
                return self._binary(sign, self._number(0), self.value(operand))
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
            raise self._refusal("text used as a number")
        if value.kind == "number":
            return value.sql
        return sql.case([(value.sql, sql.number(1)), (sql.negation(value.sql), sql.number(0))])

    def truth(self, value: Value) -> Sql:
        if value.kind == "truth":
            return value.sql
        return sql.binary(exp.NEQ, self._exact(value), sql.number(0))

    def _name(self, name: str) -> Value:
        if name in self.memory.constants:
            return self._constant(self.memory.constants[name])
        if name not in self.memory.inputs and name in CONSTANTS:
            return self._constant(CONSTANTS[name])
        kind = self.memory.inputs[name].kind if name in self.memory.inputs else "numeric"
        if kind in ("date", "datetime"):
            raise self._refusal("a calculation on dates")
        if kind == "logical":
            return Value(sql.binary(exp.EQ, sql.column(name), sql.scalar(True)), "truth")
        if kind == "numeric":
            return Value(sql.without_nan(sql.as_double(sql.column(name)), self.dialect))
        return Value(sql.column(name), "text")

    def _number(self, number: float) -> Value:
        return Value(sql.extended_number(number, self.dialect), constant=number)

    def _constant(self, column: Column, at: int | None = None) -> Value:
        if at is None and len(column.values) != 1:
            raise self._refusal("a vector")
        number = float(column.values[at or 0])
        if column.has_levels and not math.isnan(number):
            return Value(sql.text(column.levels[int(number)]), "text")
        return self._number(number)

    def _binary(self, operator: str, left: Value, right: Value) -> Value:
        if operator in CONNECTIVES:
            both = sql.binary(CONNECTIVES[operator], self.truth(left), self.truth(right))
            return Value(both, "truth")
        if operator in ("==", "!=") and left.kind == right.kind == "text":
            return Value(sql.binary(COMPARISONS[operator], left.sql, right.sql), "truth")
        if operator in COMPARISONS:
            test = sql.binary(COMPARISONS[operator], self._exact(left), self._exact(right))
            return Value(test, "truth")
        if operator == "^":
            return self._power(left, right)
        if operator == "-" and left.constant == 0 and right.constant is not None:
            return self._number(-right.constant)
        first, second, is_exact = self.number(left), self.number(right), left.is_exact
        if operator in ARITHMETIC:
            result = sql.binary(ARITHMETIC[operator], first, second)
        elif operator != "/":
            raise self._refusal(f"the operator {operator}")
        elif right.constant:
            result = sql.divide(first, second)
        else:
            # SQL has no division by zero, where the model gets an infinity or nothing.
            by_zero = self._infinite_with_sign_of(first)
            is_zero = sql.binary(exp.EQ, second, sql.number(0))
            result = sql.case([(is_zero, by_zero)], sql.divide(first, second))
        return Value(result, is_exact=is_exact and right.is_exact)

    def _power(self, base: Value, power: Value) -> Value:
        x, exponent = self.number(base), power.constant
        if exponent is None:
            raise self._refusal("a power that is not a constant")
        if exponent == 2:
            return Value(sql.binary(exp.Mul, x, x), is_exact=base.is_exact)
        if exponent == 0:
            return self._number(1)
        result = exp.Pow(this=sql.bracket(x), expression=power.sql)
        if not exponent.is_integer():
            result = sql.case([(sql.binary(exp.GTE, x, sql.number(0)), result)])
        return Value(result, is_exact=False)

    def _membership(self, value: Value, table: Node) -> Value:
        if isinstance(table, Call) and table.function == "c":
            choices = [self.value(choice) for choice in table.arguments]
        elif isinstance(table, Name) and table.name in self.memory.constants:
            column = self.memory.constants[table.name]
            choices = [self._constant(column, at) for at in range(len(column.values))]
        else:
            choices = [self.value(table)]
        if any(c.kind != value.kind or not isinstance(c.sql.unnest(), LITERALS) for c in choices):
            raise self._refusal("%in% with anything but a list of values of the same type")
        tested = value.sql if value.kind == "text" else self._exact(value)
        found = sql.is_in(tested, [choice.sql for choice in choices])
        # Unlike a comparison, %in% is false for a missing value.
        return Value(sql.binary(exp.And, sql.negation(sql.is_null(tested)), found), "truth")

    def _call(self, node: Call) -> Value:
        name = node.function.removeprefix("np.").removeprefix("numpy.")
        learned = self.memory.learned.get(spell(node, exact=True))
        if learned is not None and FUNCTIONS[name].summarises:
            return self._constant(learned)
        unnamed, named = FUNCTIONS[name].bind(node)
        if name in ("pmin", "pmax") and len(unnamed) == 2 and not named:
            first, second = map(self.value, unnamed)
            return self._extreme(exp.LTE if name == "pmin" else exp.GTE, first, second)
        if name in ("ifelse", "where"):
            return self._if_else(*(self.value(named[key]) for key in FUNCTIONS[name].parameters))
        if "x" not in named or "labels" in named:
            raise self._refusal(f"this use of {name}()")
        x = self.value(named["x"])
        if name == "I" or name in AS_LEVELS:
            return x
        if name == "is.na":
            return Value(sql.is_null(x.sql), "truth")
        if name == "scale" and learned is not None:
            centred = self._binary("-", x, self._constant(learned, 0))
            return self._binary("/", centred, self._constant(learned, 1))
        if name == "log1p":
            return self._logarithm(self._binary("+", self._number(1), x), math.e)
        if name in LOG_BASES:
            base = self.value(named["base"]).constant if "base" in named else LOG_BASES[name]
            return self._logarithm(x, base)
        return self._of_number(name, x)

    def _of_number(self, name: str, x: Value) -> Value:
        number = self.number(x)
        if name in ("as.numeric", "as.double"):
            return Value(number, is_exact=x.is_exact)
        if name == "abs":
            return Value(exp.Abs(this=number), is_exact=x.is_exact)
        if name == "sqrt":
            in_domain = sql.binary(exp.GTE, number, sql.number(0))
            return Value(sql.case([(in_domain, exp.Sqrt(this=number))]), is_exact=x.is_exact)
        if name in STEPS:
            return Value(STEPS[name](this=self._exact(x)))
        if name in SMOOTH:
            return Value(exp.func(SMOOTH[name], number), is_exact=False)
        raise self._refusal(f"the function {name}()")

    def _logarithm(self, x: Value, base: float | None) -> Value:
        if base is None or not base > 0 or base == 1:
            raise self._refusal("this base of a logarithm")
        number, zero = self.number(x), sql.number(0)
        natural = sql.case(
            [
                (sql.binary(exp.GT, number, zero), exp.Ln(this=number)),
                (sql.binary(exp.EQ, number, zero), self._number(-math.inf).sql),
            ]
        )
        scaled = natural if base == math.e else sql.divide(natural, sql.number(math.log(base)))
        return Value(scaled, is_exact=False)

    def _if_else(self, test: Value, yes: Value, no: Value) -> Value:
        holds, is_text = self.truth(test), "text" in (yes.kind, no.kind)
        if is_text and yes.kind != no.kind:
            raise self._refusal("ifelse() with both text and numbers")
        first, second = (side.sql if is_text else self.number(side) for side in (yes, no))
        chosen = sql.case([(holds, first), (sql.negation(holds), second)])
        return Value(chosen, "text" if is_text else "number", yes.is_exact and no.is_exact)

    def _extreme(self, prefers: type[exp.Binary], first: Value, second: Value) -> Value:
        test = sql.binary(prefers, self.number(first), self.number(second))
        return self._if_else(Value(test, "truth"), first, second)

    def _infinite_with_sign_of(self, number: Sql) -> Sql:
        return sql.case(
            (sql.binary(side, number, sql.number(0)), self._number(limit).sql)
            for side, limit in ((exp.GT, math.inf), (exp.LT, -math.inf))
        )

    def _exact(self, value: Value) -> Sql:
        if not value.is_exact:
            raise self._refusal("a test or rounding of a value that databases compute less exactly")
        return self.number(value)

    def _bounded(self, value: Value) -> Value:
        level, n_nodes = [value.sql], 0
        for _ in range(DEEPEST_SQL):
            level = [child for parent in level for child in parent.iter_expressions()]
            n_nodes += len(level)
            if not level:
                return value
            if n_nodes > MOST_SQL_NODES:
                break
        raise self._refusal("so long or so deeply nested an expression")

    def _refusal(self, what: str) -> NotExpressibleError:
        return NotExpressibleError(
            f"The term {self.term} cannot be written as SQL, because of {what}. "
            "Compute it as a column, in the data and in the database, and fit again."
        )
