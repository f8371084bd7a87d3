"""Numbers rounded, spelled and padded as R does it."""

import math
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rtree.base.arrays import Floats

Side = Literal["left", "right"]

_LARGEST_POWER = 308
_DIGITS_IN_A_DOUBLE = 15


def format_numbers(
    values: ArrayLike, digits: int = 7, nsmall: int = 0, *, missing: str = "NA"
) -> list[str]:
    """Return R's ``format(values, digits, nsmall)``: one layout and one width for all values.

    A matrix is read row by row. NaN is spelled as `missing`.

    >>> format_numbers([1, 12.5, 1 / 3], digits=3)
    [' 1.000', '12.500', ' 0.333']
    """
    # Adding zero turns -0.0 into 0.0, which is how R shows it.
    numbers = (np.asarray(values, np.float64).ravel() + 0.0).tolist()
    finite = set(filter(math.isfinite, numbers))
    layout = _shared_layout(finite, digits, nsmall)
    spelled = {math.inf: "Inf", -math.inf: "-Inf"} | {x: format(x, layout) for x in finite}
    texts = [spelled.get(x, missing) for x in numbers]
    width = max(map(len, texts), default=0)
    return [text.rjust(width) for text in texts]


def format_number(value: float, digits: int = 7, nsmall: int = 0, *, missing: str = "NA") -> str:
    """Return R's ``format(value, digits, nsmall)``. With 15 digits it is ``as.character(value)``.

    >>> format_number(100000), format_number(123456), format_number(0.1 + 0.2)
    ('1e+05', '123456', '0.3')
    """
    return format_numbers([value], digits, nsmall, missing=missing)[0]


def _shared_layout(numbers: set[float], digits: int, nsmall: int) -> str:
    """Return a format spec: fixed notation, unless that is wider than scientific."""
    if not numbers:
        return f".{nsmall}f"
    scientific = f".{digits - 1}e"
    texts = (format(abs(number), scientific).partition("e") for number in numbers)
    shapes = {(len(mantissa.rstrip("0")), exponent) for mantissa, _, exponent in texts}
    significants = [(max(length - 1, 1), int(exponent)) for length, exponent in shapes]
    decimals = max(0, *(significant - power - 1 for significant, power in significants))
    most_significant = max(significants)[0]
    exponent_width = 1 + max(len(exponent) for _, exponent in shapes)
    sign_width = min(numbers) < 0
    whole_width = max(_whole_width(number, digits) for number in (min(numbers), max(numbers)))
    fixed_width = whole_width + (decimals > 0) + decimals
    scientific_width = sign_width + most_significant + (most_significant > 1) + exponent_width
    if fixed_width <= scientific_width:
        return f".{max(decimals, nsmall)}f"
    return f".{most_significant - 1}e"


def _whole_width(number: float, digits: int) -> int:
    """Count the sign and the digits before the point."""
    power = int(f"{number:.{digits - 1}e}".partition("e")[2])
    # 99999 to three digits is 1e+05, but fixed notation still shows only five.
    rounding_widens = power > 0 and round(abs(number), max(digits - power, 0)) < 10**power
    return (number < 0) + max(power + 1 - rounding_widens, 1)


@overload
def signif(values: float, digits: int = 6) -> float: ...
@overload
def signif(values: NDArray[Any], digits: int = 6) -> Floats: ...
def signif(values: Any, digits: int = 6) -> Any:
    """Return R's ``signif(values, digits)``, for a number or an array.

    R parity: R rounds after scaling in doubles. Rounding the exact decimal value, as ``%.4g`` does,
    goes the other way on four near-ties in ten.
    """
    x = np.asarray(values, np.float64)
    with np.errstate(all="ignore"):
        shift = digits - 1 - np.floor(np.log10(np.abs(x)))
        # The smallest numbers need a scale past the largest double, so it comes in two parts.
        scale = 10.0 ** np.minimum(np.abs(shift), _LARGEST_POWER)
        rest = 10.0 ** np.maximum(shift - _LARGEST_POWER, 0)
        rounded = np.where(
            shift > 0, np.rint(x * scale * rest) / scale / rest, np.rint(x / scale) * scale
        )
    rounded = np.where(np.isfinite(rounded), rounded, x)
    return rounded if rounded.ndim else float(rounded)


@overload
def r_round(values: float, digits: int = 0) -> float: ...
@overload
def r_round(values: NDArray[Any], digits: int = 0) -> Floats: ...
def r_round(values: Any, digits: int = 0) -> Any:
    """Return R's ``round(values, digits)``, for a number or an array.

    R parity: the nearer of the two candidates wins, as measured in doubles, and the even one on a
    tie. Python's and numpy's `round` each differ on a quarter of near-ties.
    """
    x = np.asarray(values, np.float64)
    size, scale = np.abs(x), 10.0**digits
    with np.errstate(all="ignore"):
        steps = np.floor(size * scale)
        down, up = steps / scale, np.ceil(size * scale) / scale
        goes_up = (up - size < size - down) | ((up - size == size - down) & (steps % 2 == 1))
        has_digits_to_lose = size * scale < 10.0**_DIGITS_IN_A_DOUBLE
    rounded = np.where(has_digits_to_lose, np.copysign(np.where(goes_up, up, down), x), x)
    return rounded if rounded.ndim else float(rounded)


def display_width(text: str) -> int:
    """Return the number of terminal cells that `text` fills: 男 takes two."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    width = wcswidth(text)
    return width if width >= 0 else len(text)  # control characters have no defined width


def pad(text: str, width: int, side: Side = "left") -> str:
    """Fill `text` to `width` cells with spaces on its `side`: "left" aligns it to the right.

    >>> pad("ab", 4, "left"), pad("男", 4, "right")
    ('  ab', '男  ')
    """
    spaces = " " * (width - display_width(text))
    return spaces + text if side == "left" else text + spaces
