"""Vectors that R saves as a recipe: sequences, numbers not yet turned into text, and wrappers."""

import math
from functools import partial

import numpy as np

from rtree.base.integrity import require
from rtree.files.rds.objects import NA_PAYLOAD, RValue
from rtree.files.rds.streams import Allowance
from rtree.rcompat.labels import LABEL_DIGITS

# What an element costs once it is worked out, with the copies on its way into a frame.
BYTES_PER_ELEMENT = 64
SEQUENCES = {"compact_intseq": "integer", "compact_realseq": "numeric"}


def altrep_vector(info: RValue, state: RValue, allowance: Allowance) -> RValue:
    recipe, package = (value.symbol() for _, value in info.pairs()[:2])
    if package == "base" and recipe in SEQUENCES:
        require(state.length == 3, "a sequence lacks its length, start or step")
        length, first, step = map(int, state.numbers())
        require(length >= 0 and abs(step) == 1, "a sequence has a wrong length or step")
        return RValue(SEQUENCES[recipe], partial(_sequence, length, first, step, allowance), length)
    if package == "base" and recipe == "deferred_string":
        (_, numbers), (_, scipen) = state.pairs()
        return RValue("character", partial(_as_text, numbers, scipen, allowance), numbers.length)
    if package == "base" and recipe.startswith("wrap_"):
        return state.elements()[0] if state.type == "list" else state.pairs()[0][1]
    return RValue(f"{package}::{recipe}")  # Only that package's code can work it out.


def _sequence(length: int, first: int, step: int, allowance: Allowance) -> np.ndarray:
    allowance.spend(length * BYTES_PER_ELEMENT)
    return np.arange(first, first + step * length, step, dtype=np.int64)


def _as_text(numbers: RValue, scipen: RValue, allowance: Allowance) -> list[str | None]:
    """Return ``as.character(numbers)``, under the options that were set when R was asked for it."""
    allowance.spend(numbers.length * BYTES_PER_ELEMENT)
    values = numbers.numbers().ravel("F")
    if numbers.type != "numeric":
        return [None if math.isnan(value) else str(int(value)) for value in values.tolist()]
    mark, penalty = (scipen.attribute_texts("OutDec") or ["."])[0], scipen.number()
    distinct, codes = np.unique(values, return_inverse=True)
    spelled = [_spelled(value + 0.0, penalty).replace(".", mark) for value in distinct.tolist()]
    texts = np.array(spelled, object)[codes]
    low_bits = numbers.stored().astype(np.float64).view(np.uint64) & 0xFFFFFFFF
    texts[np.isnan(values) & (low_bits == NA_PAYLOAD)] = None
    return texts.tolist()


def _spelled(value: float, penalty: float) -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    mantissa, exponent = f"{value:.{LABEL_DIGITS - 1}e}".split("e")
    mantissa = mantissa.rstrip("0")
    decimals = len(mantissa.partition(".")[2]) - int(exponent)
    fixed, scientific = f"{value:.{max(decimals, 0)}f}", f"{mantissa.rstrip('.')}e{exponent}"
    return fixed if len(fixed) <= len(scientific) + penalty else scientific
