"""The R functions that a formula may call, and the matching of their arguments."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import FormulaError
from rtree.base.messages import suggest
from rtree.columns.column import Column
from rtree.formulas import contrasts, splines
from rtree.formulas import factor_functions as factors
from rtree.formulas import number_functions as numeric
from rtree.formulas.operators import check_lengths, logical, numbers
from rtree.formulas.syntax import Call, Node
from rtree.rcompat.sums import r_mean, r_sum, r_var


@dataclass(frozen=True)
class Function:
    """A Python function of columns, whose signature gives R's argument names."""

    compute: Callable[..., Column]
    # The arguments that set the function up, as opposed to having a value per row.
    settings: tuple[str, ...] = ()
    # Whether it sums up all rows. New data then get the value that the fit found.
    summarises: bool = False
    # Whether it takes the values of its rows as labels.
    reads_labels: bool = False

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.compute).parameters)

    @property
    def learns(self) -> bool:
        return "remember" in self.parameters

    def bind(self, call: Call) -> tuple[list[Node], dict[str, Node]]:
        """Match arguments as R does: by name first, then by position."""
        known = {name: own for name, own in self.parameters.items() if name != "remember"}
        takes_any = any(own.kind == own.VAR_POSITIONAL for own in known.values())
        names = [name for name, own in known.items() if own.kind != own.VAR_POSITIONAL]
        named: dict[str, Node] = {}
        unnamed = []
        for keyword, argument in zip(call.keywords, call.arguments, strict=True):
            name = "start" if keyword == "from" else keyword.replace(".", "_")
            if name in names and name not in named:
                named[name] = argument
            elif not keyword or call.function in ("c", "cbind", "list"):
                unnamed.append(argument)
            else:
                spelled = [own.replace("_", ".") for own in names if own not in named]
                raise FormulaError(
                    f"{call.function}() cannot take {keyword}= here.{suggest(keyword, spelled)}"
                )
        for name in names:
            if name not in named and unnamed and known[name].kind != known[name].KEYWORD_ONLY:
                named[name] = unnamed.pop(0)
            if name not in named and known[name].default is known[name].empty:
                raise FormulaError(f"{call.function}() needs the argument {name}.")
        if bool(unnamed) != takes_any:
            amount = "many" if unnamed else "few"
            raise FormulaError(f"{call.function}() was given too {amount} arguments.")
        return unnamed, named


class _Contrasted(Function):
    """``C()``. Its contrast is no column: a linear model reads it from the call."""

    def bind(self, call: Call) -> tuple[list[Node], dict[str, Node]]:
        return [], contrasts.split_call(call)[0]


def _contrasted_factor(x: Column, levels: Column | None = None) -> Column:
    if levels is None:
        return factors.to_factor(x)
    return factors.factor(x, levels, remember=lambda learn: learn())


def _center(x: Column, *, remember: numeric.Remember) -> Column:
    return numeric.scale(x, scale=logical(np.zeros(1)), remember=remember)


def _each(transform: Callable[[Floats], Floats]) -> Function:
    return Function(lambda x: Column(transform(numbers(x))))


def _special(name: str) -> Function:
    def transform(values: Floats) -> Floats:
        import scipy.special

        return getattr(scipy.special, name)(values)

    return _each(transform)


def _extreme(keeping_missing: np.ufunc, skipping_missing: np.ufunc) -> Function:
    def compute(*columns: Column, na_rm: Column | None = None) -> Column:
        check_lengths(*columns)
        choose = skipping_missing if numeric.is_set(na_rm) else keeping_missing
        return Column(reduce(choose, map(numbers, columns)))

    return Function(compute)


def _summary(statistic: Callable[[Floats], float], keeps_dates: bool = False) -> Function:
    def compute(x: Column, *, na_rm: Column | None = None) -> Column:
        values = numeric.known_values(x, na_rm)
        kind = x.kind if keeps_dates and x.kind != "logical" else "numeric"
        return Column(np.array([statistic(values) if len(values) else np.nan]), kind)

    return Function(compute, summarises=True)


_SAME_IN_NUMPY = "abs sqrt exp expm1 log2 log10 log1p sin cos tan sinh cosh tanh floor trunc sign"
_OF_LABELS = (
    "as.character as.factor factor C ordered as.ordered droplevels relevel interaction substr nchar"
)
_NUMPY_NAMES = {
    **{name: name for name in _SAME_IN_NUMPY.split()},
    **{name: name for name in ("ceil", "square", "cbrt", "arcsin", "arccos", "arctan")},
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "ceiling": "ceil",
}
_SCIPY_NAMES = {
    "gamma": "gamma",
    "lgamma": "gammaln",
    "plogis": "expit",
    "qlogis": "logit",
    "pnorm": "ndtr",
    "qnorm": "ndtri",
}
_ALIASES = {
    "splines::bs": "bs",
    "splines::ns": "ns",
    "as.double": "as.numeric",
    "list": "c",
    "where": "ifelse",
    "minimum": "pmin",
    "maximum": "pmax",
    "isnan": "is.na",
}

FUNCTIONS: dict[str, Function] = {
    **{name: _each(getattr(np, ufunc)) for name, ufunc in _NUMPY_NAMES.items()},
    **{name: _special(special) for name, special in _SCIPY_NAMES.items()},
    "I": Function(lambda x: x),
    "offset": Function(numeric.offset),
    "log": Function(numeric.log),
    "power": Function(numeric.power),
    "round": Function(numeric.round_to, ("digits",)),
    "signif": Function(numeric.significant, ("digits",)),
    "pmin": _extreme(np.minimum, np.fmin),
    "pmax": _extreme(np.maximum, np.fmax),
    "scale": Function(numeric.scale, ("center", "scale")),
    "poly": Function(numeric.poly, ("degree", "coefs")),
    "center": Function(_center),
    "bs": Function(splines.b_spline, ("df", "knots", "degree", "Boundary_knots")),
    "ns": Function(splines.natural_spline, ("df", "knots", "Boundary_knots")),
    "cbind": Function(numeric.cbind),
    "Surv": Function(numeric.survival),
    "mean": _summary(r_mean, keeps_dates=True),
    "median": _summary(np.median, keeps_dates=True),
    "min": _summary(np.min, keeps_dates=True),
    "max": _summary(np.max, keeps_dates=True),
    "sum": _summary(r_sum),
    "var": _summary(r_var),
    "sd": _summary(lambda values: np.sqrt(r_var(values))),
    "quantile": Function(numeric.quantile, ("probs",), summarises=True),
    "is.na": Function(lambda x: logical(np.isnan(x.values))),
    "is.finite": Function(lambda x: logical(np.isfinite(x.values))),
    "xor": Function(numeric.exclusive_or),
    "c": Function(factors.concatenate),
    "seq": Function(numeric.sequence, ("start", "to", "by")),
    "ifelse": Function(factors.if_else),
    "as.numeric": Function(factors.as_numeric),
    "as.integer": Function(factors.as_integer),
    "as.logical": Function(factors.as_logical),
    "as.character": Function(factors.as_character),
    "as.Date": Function(factors.as_date),
    "as.factor": Function(factors.to_factor),
    "factor": Function(factors.factor, ("levels", "labels")),
    "C": _Contrasted(_contrasted_factor, ("levels",)),
    "ordered": Function(factors.ordered, ("levels", "labels")),
    "as.ordered": Function(factors.ordered, ("levels", "labels")),
    "droplevels": Function(factors.drop_levels),
    "relevel": Function(factors.relevel, ("ref",)),
    "cut": Function(factors.cut, ("breaks", "labels")),
    "interaction": Function(factors.interaction),
    "tolower": Function(lambda x: factors.respell(x, str.lower)),
    "toupper": Function(lambda x: factors.respell(x, str.upper)),
    "trimws": Function(lambda x: factors.respell(x, str.strip)),
    "substr": Function(factors.substring, ("start", "stop")),
    "nchar": Function(factors.count_characters),
}
FUNCTIONS |= {name: replace(FUNCTIONS[name], reads_labels=True) for name in _OF_LABELS.split()}
FUNCTIONS |= {alias: FUNCTIONS[name] for alias, name in _ALIASES.items()}
