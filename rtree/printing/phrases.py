"""A column's name and value as a reader would say them: "5 service calls", "no fibre"."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.columns.column import SECONDS_PER_DAY, Column
from rtree.frame.schema import EVENT_WORDS
from rtree.printing.conditions import spell_moment

_SEPARATORS = re.compile(
    r"[_\s]+|(?<!\d)\.|\.(?!\d)|(?<=[A-Za-z][a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
)
_COUNT_OF = re.compile(
    r"(?:(?:number|num|count|nr|nb|no) of|number|num|count|n) (.+s)|(.+s) (?:count|cnt)"
)
_UNITS = "seconds|minutes|mins|hours|days|weeks|months|years"
_COUNTED = "calls|messages|visits|orders|purchases|tickets|complaints|logins|transactions|products"
# "total day minutes" and "months since last order" can follow their number.
_MEASURED = re.compile(
    rf"(?:[a-z]+ )*(?:{_COUNTED})|total (?:\w+ )*(?:{_UNITS})"
    rf"|(?:{_UNITS}|{_COUNTED})(?: (?:since|in|on|at|with|per|to|of|as|last|inactive)\b.*)?"
)


class ShownColumn(NamedTuple):
    """The values of some rows, with what the training rows said of their column."""

    column: Column
    known_levels: tuple[str, ...] = ()
    is_yes_or_no: bool = False  # of numbers: only 0 and 1


def readable(name: str) -> str:
    """Return a column's name as words: "total charges" for TotalCharges. Acronyms stay."""
    if "(" in name:  # an expression
        return name
    words = [word for word in _SEPARATORS.split(name) if word]
    return " ".join(word.lower() if word[1:].islower() else word for word in words) or name


def yes_or_no(name: str, is_yes: bool) -> str:
    """Return "international plan" or "no international plan", and "not active" for is_active."""
    words = readable(name)
    verb, _, rest = words.partition(" ")
    if rest and verb.lower() in ("is", "was"):
        return rest if is_yes else f"not {rest}"
    if rest and verb.lower() in ("has", "had"):
        return words if is_yes else f"no {rest}"
    is_adjective = re.fullmatch(r"\w{2,}[^e]ed|active|male|female", verb)
    return words if is_yes else f"{'not' if is_adjective and not rest else 'no'} {words}"


def truth_of(label: str, levels: tuple[str, ...] = ()) -> bool | None:
    """Return what a label says if it is a yes or a no. `levels` tell if F is false or female."""
    word, words = label.strip().casefold(), {level.strip().casefold() for level in levels[:3]}
    for pair in EVENT_WORDS:
        if word in pair and (words == set(pair) or pair[0] in ("yes", "true")):
            return word == pair[0]
    return None


def level_phrase(name: str, label: str, levels: tuple[str, ...] = ()) -> str:
    """Return "contract is Monthly", or "no contract" for a label that is a no."""
    truth = truth_of(label, levels)
    return f"{readable(name)} is {label}" if truth is None else yes_or_no(name, truth)


def counted_things(name: str) -> str | None:
    """Return "service calls" for number_service_calls, or None if a number cannot lead the name."""
    words = readable(name)
    if match := _COUNT_OF.fullmatch(words):
        return match[1] or match[2]
    return words if _MEASURED.fullmatch(words) else None


def phrases(name: str, shown: ShownColumn, rows: Ints) -> tuple[Ints, list[str]]:
    """Put some rows of a column in words: return each row's position in a list of phrases."""
    column, words = shown.column, readable(name)
    values = _rounded(column.values[rows]) if column.kind == "numeric" else column.values[rows]
    positions, distinct = pd.factorize(values)
    known = distinct.tolist()
    if column.has_levels:
        texts = [level_phrase(name, column.levels[int(code)], shown.known_levels) for code in known]
    elif column.kind in ("date", "datetime"):
        is_in_days, zone = column.kind == "date", " UTC" * (column.held_as == "zoned_time")
        texts = [f"{words} is {_spell_time(value, is_in_days)}{zone}" for value in known]
    elif column.held_as == "duration":
        texts = [f"{words} is {spell_value(value)} day{'s' * (value != 1)}" for value in known]
    else:
        things = counted_things(name)
        before, after = ("", f" {things}") if things else (f"{words} is ", "")
        special = {0: f"no {things}", 1: f"1 {singular(things)}"} if things else {}
        if shown.is_yes_or_no and not things:
            special = {0: yes_or_no(name, False), 1: yes_or_no(name, True)}
        texts = [special.get(value) or f"{before}{spell_value(value)}{after}" for value in known]
    return np.where(positions < 0, len(texts), positions), [*texts, f"{words} is missing"]


def _rounded(values: Floats) -> Floats:
    """Keep two decimals, or four digits if that is more."""
    with np.errstate(all="ignore"):
        scale = 10 ** np.clip(3 - np.floor(np.log10(np.abs(values))), 2, 22)
        rounded = np.round(values * scale) / scale
    return np.where((np.abs(values) < 1e12) & (rounded != 0), rounded, values) + 0.0


def spell_value(value: float) -> str:
    # A year has no comma.
    return f"{value:.15g}" if abs(value) < 10_000 else f"{value:,.15g}"


def _spell_time(value: float, is_in_days: bool) -> str:
    seconds = value * SECONDS_PER_DAY if is_in_days else value
    if not abs(seconds) < 1e12:
        return spell_value(value)
    return spell_moment(round(seconds) * 10**6).removesuffix(" 00:00:00")


def singular(things: str) -> str:
    words = things.split(" ")
    at = 0 if re.fullmatch(f"{_UNITS}|{_COUNTED}", words[0]) else -1
    words[at] = re.sub(
        r"(?<=ss)es$|(?<=[cs]h)es$|(?<=x)es$|(?<![su])s$", "", re.sub("ies$", "y", words[at])
    )
    return " ".join(words)


def plural(thing: str) -> str:
    """Return the regular English plural. A word in another script stays as it is."""
    if not re.search("[a-zA-Z]$", thing):
        return thing
    stem = re.sub("(?<![aeiou])y$", "ie", thing)
    return stem + ("es" if re.search("(s|x|[cs]h)$", stem) else "s")
