"""``C(g, contr.sum)`` and its like: how a linear model codes a factor. formulaic makes the matrix.

R writes ``C(g, sum)``, ``C(g, contr.treatment, base = 2)`` or ``C(g, contr.treatment(3, 2))``,
where the base is a position. formulaic writes ``C(g, contr.treatment("b"))``, where it is a level.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import FormulaError, LimitError
from rtree.base.messages import listing, suggest_or_list
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Call, Chain, Keyword, Name, Node, Number, Text, Unary
from rtree.rcompat.labels import label_of

# Polynomial contrasts of a higher degree are mostly rounding error.
MAX_ORDERED_LEVELS = 95
# The settings of each kind, in order, with their types.
SETTINGS: dict[str, dict[str, Any]] = {
    "treatment": {"base": float | str},
    "SAS": {"base": float | str},
    "sum": {},
    "helmert": {"reverse": bool, "scale": bool},
    "poly": {"scores": list},
    "diff": {"backward": bool},
}
_KINDS = {
    spelling: kind for kind in SETTINGS for spelling in (f"contr.{kind}", kind, kind.capitalize())
}
_SYNONYMS = {"reference": "base", "contrasts": "contr", "object": "x", "data": "x"}
_TRUTH = {"TRUE": True, "True": True, "T": True, "FALSE": False, "False": False, "F": False}


@dataclass(frozen=True)
class Contrast:
    # Empty for the default: "poly" if the factor is ordered, and otherwise "treatment".
    kind: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    # The 3 of contr.treatment(3), after which R numbers the columns instead of naming them.
    n_levels: float | None = None
    how_many: int | None = None

    def coding(self, levels: Sequence[str], ordered: bool, name: str) -> tuple[Floats, list[str]]:
        """Return ``matrix[column, level]``, and what each column adds to the factor's name."""
        from formulaic.transforms import ContrastsRegistry

        kind, count = self.kind or ("poly" if ordered else "treatment"), len(levels)
        settings = _checked(kind, self.settings)
        if self.n_levels not in (None, count):
            raise FormulaError(f"{name!r} has {count} levels in use, not {self.n_levels:g}.")
        suffixes = [str(number) for number in range(1, count + 1)]
        if kind in ("treatment", "SAS"):
            base = _position(settings.get("base", count if kind == "SAS" else 1), levels, name)
            settings = {"base": base}
            suffixes = suffixes if self.n_levels else list(levels)
            del suffixes[base]
        elif kind == "poly":
            _check_polynomial(settings.get("scores", range(count)), count, name)
            suffixes = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count))]
        contrasts = getattr(ContrastsRegistry, kind)(**settings)
        matrix = contrasts.get_coding_matrix(list(range(count))).to_numpy().T[: self.how_many]
        return np.ascontiguousarray(matrix), suffixes[: len(matrix)]


def contrast_in(variable: Node) -> Contrast:
    if isinstance(variable, Call) and variable.function == "C":
        return split_call(variable)[1]
    return Contrast()


def split_call(call: Call) -> tuple[dict[str, Node], Contrast]:
    """Return the arguments of ``C()`` that make the factor, and the contrast that the rest name."""
    named = _by_name(call, ("x", "contr", "how.many"))
    if "x" not in named:
        raise FormulaError("C() needs a factor, as in C(g, contr.sum).")
    of_factor: dict[str, Node] = {
        name: named.pop(name) for name in ("x", "levels") if name in named
    }
    contrast = read_contrast(named.pop("contr")) if "contr" in named else Contrast()
    settings = {name: _literal(node) for name, node in named.items()}
    if (how_many := settings.pop("how.many", None)) is not None:
        if not (isinstance(how_many, float) and how_many >= 1 and how_many.is_integer()):
            raise FormulaError(f"In {spell(call)}, how.many must be a whole number from 1.")
        contrast = replace(contrast, how_many=int(how_many))
    settings = contrast.settings | settings
    _checked(contrast.kind or ("poly" if "scores" in settings else "treatment"), settings)
    return of_factor, replace(contrast, settings=settings)


def read_contrast(node: Node) -> Contrast:
    """Read ``contr.sum``, ``"contr.sum"`` or a call such as ``contr.treatment(3, base = 2)``."""
    match node:
        case Name(spelling) | Text(spelling) | Call(spelling) if spelling in _KINDS:
            kind = _KINDS[spelling]
        case _:
            hint = suggest_or_list(spell(node), [f"contr.{kind}" for kind in SETTINGS])
            raise FormulaError(f"{spell(node)} is not a kind of contrast.{hint}")
    if not isinstance(node, Call):
        return Contrast(kind)
    is_from_r = spelling.startswith("contr.") and _starts_with_levels(node)
    named = _by_name(node, ("n",) * is_from_r + tuple(SETTINGS[kind]))
    size = named.pop("n", None)
    settings = _checked(kind, {name: _literal(own) for name, own in named.items()})
    if "base" in settings and not is_from_r:
        settings["base"] = label_of(settings["base"])
    return Contrast(kind, settings, size.value if isinstance(size, Number) else None)


def _starts_with_levels(call: Call) -> bool:
    match call:
        case Call(_, (Number() | Call("levels"), *_), ("", *_)):
            return True
    return "n" in call.keywords


def _by_name(call: Call, order: Sequence[str]) -> dict[str, Node]:
    pairs = list(zip(call.keywords, call.arguments, strict=True))
    named = {_SYNONYMS.get(keyword, keyword): node for keyword, node in pairs if keyword}
    unnamed = [node for keyword, node in pairs if not keyword]
    named |= zip([name for name in order if name not in named], unnamed, strict=False)
    if len(named) < len(pairs):
        raise FormulaError(f"{call.function}() was given too many arguments.")
    return named


def _literal(node: Node) -> Any:
    match node:
        case Number(value) | Text(value):
            return value
        case Unary("-", Number(number)):
            return -number
        case Keyword(word) | Name(word) if word in _TRUTH:
            return _TRUTH[word]
        case Call("c", items):
            return list(map(_literal, items))
        case Chain((Number(first), Number(last)), (":",)) if last - first < MAX_ORDERED_LEVELS:
            return np.arange(first, last + 1).tolist()
    raise FormulaError(f"A contrast's settings must be written out as values, not {spell(node)}.")


def _checked(kind: str, settings: dict[str, Any]) -> dict[str, Any]:
    for name, value in settings.items():
        is_level = name == "base" and isinstance(value, bool)
        if name not in SETTINGS[kind] or not (is_level or isinstance(value, SETTINGS[kind][name])):
            raise FormulaError(f"contr.{kind} cannot take {name} = {value!r}.")
    return settings


def _position(base: float | str, levels: Sequence[str], name: str) -> int:
    if isinstance(base, str | bool) and label_of(base) in levels:
        return levels.index(label_of(base))
    if not isinstance(base, bool) and base in range(1, len(levels) + 1):
        return int(base) - 1
    raise FormulaError(f"The base of {name!r} must be one of the levels {listing(tuple(levels))}.")


def _check_polynomial(scores: Sequence[Any], count: int, name: str) -> None:
    if count > MAX_ORDERED_LEVELS:
        raise LimitError(
            f"{name!r} is ordered with {count} levels; glm's limit is "
            f"{MAX_ORDERED_LEVELS}. Use as.numeric() on it, or make it unordered."
        )
    are_numbers = all(isinstance(score, int | float) and np.isfinite(score) for score in scores)
    if not are_numbers or not len(set(scores)) == len(scores) == count:
        raise FormulaError(f"The scores of {name!r} must be {count} different numbers.")
