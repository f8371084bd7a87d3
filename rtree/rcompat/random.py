"""R's `set_seed`, `sample` and random numbers, and the choice of a fit's source of randomness."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rtree.base.arguments import check_count, check_flag, check_number, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.base.messages import listing
from rtree.base.pairing import check_same_rows, row_labels
from rtree.rcompat.distributions import fill_binomial, fill_exponential
from rtree.rcompat.sampling import sample_evenly, sample_weighted
from rtree.rcompat.stream import Stream

_LARGEST_R_INTEGER = 2**31 - 1
_LARGEST_SEED = 2**53 - 1
_LARGEST_POPULATION = 4.5e15


@dataclass
class _Global:
    stream: Stream | None = None
    lock: threading.RLock = field(default_factory=threading.RLock)

    def unlock_after_fork(self) -> None:
        """The thread that held the lock does not exist in the child."""
        self.lock = threading.RLock()


_global = _Global()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_global.unlock_after_fork)
_private: ContextVar[Stream | None] = ContextVar("private_stream", default=None)


@contextmanager
def private_stream(seed: int) -> Iterator[None]:
    """Act as after ``set_seed(seed)``, in this thread only. R's own stream does not move."""
    token = _private.set(Stream.seeded(seed))
    try:
        yield
    finally:
        _private.reset(token)


@contextmanager
def borrow_stream() -> Iterator[Stream]:
    """Lend R's stream to one thread at a time. Before `set_seed`, lend an unrepeatable one."""
    if stream := _private.get():
        yield stream
        return
    with _global.lock:
        yield _global.stream or Stream.unseeded()


def uses_r_stream(seed: int | None = None) -> bool:
    return seed is None and (_private.get() or _global.stream) is not None


def resolve_seed(seed: int | None) -> int | None:
    """Return None if a fit is to draw from R's stream, else `seed` or a fresh seed."""
    return None if uses_r_stream(seed) else independent_seed(seed)


def independent_seed(seed: int | None) -> int:
    """Return `seed`, or else one draw from R's stream, so that `set_seed` repeats the fit."""
    if seed is not None:
        return check_count("seed", seed, 0, _LARGEST_SEED)
    if not uses_r_stream():
        return int.from_bytes(os.urandom(4)) // 2
    with borrow_stream() as stream:
        return int(stream.uniforms(1)[0] * 2**31)


def permutation(n: int, seed: int | None) -> Ints:
    """Return 0..n-1 in random order: R's ``sample(n) - 1`` if `seed` is None."""
    if seed is not None:
        return np.random.default_rng(seed).permutation(n)
    return draw_positions(n, n)


def draw_positions(n: int, size: int, replace: bool = False) -> Ints:
    """Return R's ``sample(n, size, replace) - 1``."""
    with borrow_stream() as stream:
        return sample_evenly(stream, n, size, replace)


@checked
def set_seed(seed: int | None) -> None:
    """Start R's random stream, as R's ``set.seed`` does.

    From here on, `sample`, `runif`, `rnorm` and every fit without a ``seed=`` of its own draw from
    that stream exactly as R does. Threads take turns with it, one whole call at a time.

    Args:
        seed: A whole number, or None to leave R's stream: fits are then parallel and unrepeatable.

    >>> import rtree as rt
    >>> rt.set_seed(1126)
    >>> rt.runif(2)
    array([0.92523529, 0.13226079])
    """
    if seed is not None:
        seed = int(check_number("seed", seed, -_LARGEST_R_INTEGER, _LARGEST_R_INTEGER))
    stream = None if seed is None else Stream.seeded(seed)
    if _private.get():
        _private.set(stream or Stream.unseeded())
        return
    with _global.lock:
        _global.stream = stream


@checked
def sample(
    x: float | ArrayLike,
    size: float | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
) -> Any:
    """Draw a random sample or permutation, as R's ``sample`` does.

    Args:
        x: The values to draw from, or a number that stands for 1, 2, ..., x. To draw the rows of a
            data frame, give its index, whose labels must all differ.
        size: How many to draw; all by default. A fraction is rounded down.
        replace: Whether a value can be drawn more than once.
        prob: A weight for each value. The weights need not add up to 1.

    Returns:
        A Series, Index or Categorical if `x` is one, otherwise a numpy array.

    >>> import rtree as rt
    >>> rt.set_seed(1126)
    >>> rt.sample(10)
    array([ 2, 10,  3,  1,  5,  6,  9,  7,  4,  8])
    >>> iris = rt.data("iris")
    >>> len(iris.loc[rt.sample(iris.index, 0.7 * len(iris))])
    105
    """
    replace = check_flag("replace", replace)
    if isinstance(x, Real) and not isinstance(x, bool):
        n = int(check_number("x", x, 0, _LARGEST_POPULATION))
        return _sample_positions(n, size, replace, prob) + 1
    values = _population(x)
    if np.size(prob) == len(values):  # type: ignore[arg-type]
        labels = x if isinstance(x, pd.Index) else row_labels(x)
        check_same_rows({"x": labels, "prob": row_labels(prob)})
    return values.take(_sample_positions(len(values), size, replace, prob))


@checked
def runif(n: int, min: ArrayLike = 0, max: ArrayLike = 1) -> Floats:
    """Draw uniform random numbers, as R's ``runif`` does.

    Args:
        n: How many.
        min: The lower limit, or several to be used in turn.
        max: The upper limit, or several to be used in turn.

    >>> import rtree as rt
    >>> rt.set_seed(1126)
    >>> rt.runif(2, max=10)
    array([9.25235288, 1.32260785])
    """
    count = _count("n", n)
    values, upper = _recycled("min", min, count), _recycled("max", max, count)
    if (upper < values).any():
        raise ArgumentError("min must not be above max.")
    varies = upper > values  # R parity: a value that cannot vary costs no draw
    with borrow_stream() as stream:
        draws = stream.uniforms(int(varies.sum()))
    values[varies] += (upper - values)[varies] * draws
    return values


@checked
def rnorm(n: int, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Floats:
    """Draw normal random numbers, as R's ``rnorm`` does.

    Args:
        n: How many.
        mean: The mean, or several to be used in turn.
        sd: The standard deviation, or several to be used in turn.

    >>> import rtree as rt
    >>> rt.set_seed(1126)
    >>> rt.rnorm(2)
    array([ 1.44119562, -0.70702617])
    """
    count = _count("n", n)
    values, spread = _recycled("mean", mean, count), _recycled("sd", sd, count)
    if (spread < 0).any():
        raise ArgumentError("sd must not be negative.")
    varies = spread > 0  # R parity: a value that cannot vary costs no draw
    with borrow_stream() as stream:
        draws = stream.uniforms(2 * int(varies.sum()))
    # One draw has only 32 bits, too few for the tails, so a second supplies the low ones.
    chances = (np.floor(2**27 * draws[::2]) + draws[1::2]) / 2**27
    quantiles = np.fromiter(map(NormalDist().inv_cdf, chances.tolist()), np.float64, len(chances))
    values[varies] += spread[varies] * quantiles
    return values


@checked
def rbinom(n: int, size: ArrayLike, prob: ArrayLike) -> Ints:
    """Draw counts of successes, as R's ``rbinom`` does.

    Args:
        n: How many.
        size: The number of trials, or several to be used in turn.
        prob: The chance of success in each trial, or several to be used in turn.

    >>> import rtree as rt
    >>> rt.set_seed(1126)
    >>> rt.rbinom(4, 1, 0.3)
    array([1, 0, 0, 1])
    """
    count = _count("n", n)
    trials, chances = _recycled("size", size, count), _recycled("prob", prob, count)
    if ((trials < 0) | (trials >= _LARGEST_R_INTEGER) | (trials % 1 != 0)).any():
        raise ArgumentError(f"size must be whole numbers from 0 to {_LARGEST_R_INTEGER - 1}.")
    if ((chances < 0) | (chances > 1)).any():
        raise ArgumentError("prob must be from 0 to 1.")
    successes = np.empty(count, np.int64)
    with borrow_stream() as stream:
        fill_binomial(stream, trials.astype(np.int64), chances, successes)
    return successes


@checked
def rexp(n: int, rate: ArrayLike = 1) -> Floats:
    """Draw exponential random numbers, as R's ``rexp`` does.

    Args:
        n: How many.
        rate: One over the mean, or several to be used in turn.

    >>> import rtree as rt
    >>> rt.set_seed(1126)
    >>> rt.rexp(2).round(4)
    array([0.0917, 0.0904])
    """
    rates = _recycled("rate", rate, _count("n", n))
    if (rates <= 0).any():
        raise ArgumentError("rate must be positive.")
    values = np.empty(len(rates))
    with borrow_stream() as stream:
        fill_exponential(stream, values)
    return 1 / rates * values


def _population(x: Any) -> Any:
    if isinstance(x, pd.Index) and not x.is_unique:
        raise ArgumentError(
            f"x is an index that repeats labels ({listing(x[x.duplicated()].unique().tolist())}), "
            "so .loc and .drop would take more rows than were drawn. Call "
            "df.reset_index(drop=True) first or, to draw the labels as values, pass x.to_numpy()."
        )
    if isinstance(x, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return x
    if isinstance(x, pd.DataFrame):
        raise ArgumentError(
            "x is a data frame. To draw rows, use df.loc[sample(df.index, size)]; "
            "to draw columns, use df[sample(df.columns, size)]."
        )
    values = np.asarray(x)
    if values.ndim != 1:
        raise ArgumentError(
            f"x must be a number or a flat sequence of values, not this {type(x).__name__}."
        )
    return values


def _sample_positions(n: int, size: float | None, replace: bool, prob: ArrayLike | None) -> Ints:
    count = _count("size", n if size is None else size)
    if count == 0:
        return np.zeros(0, np.int64)
    if n == 0:
        raise ArgumentError("x is empty, so there is nothing to draw.")
    if count > n and not replace:
        raise ArgumentError(f"size is {count}, but x has only {n} values. Set replace=True.")
    weights = None if prob is None else _weights(prob, n, 1 if replace else count)
    with borrow_stream() as stream:
        if weights is None:
            return sample_evenly(stream, n, count, replace)
        return sample_weighted(stream, weights, count, replace)


def _weights(prob: ArrayLike, n: int, least_positive: int) -> Floats:
    weights = _finite_numbers("prob", prob)
    if len(weights) != n:
        raise ArgumentError(f"prob has {len(weights)} weights, but x has {n} values.")
    if (weights < 0).any():
        raise ArgumentError("prob must not hold negative weights.")
    if (n_positive := np.count_nonzero(weights)) < least_positive:
        raise ArgumentError(
            f"prob has {n_positive} positive weights, but this sample needs {least_positive}."
        )
    with np.errstate(over="ignore"):
        if np.isinf(weights.sum()):
            raise ArgumentError("The weights in prob are too large to add up. Scale them down.")
    return weights


def _count(name: str, value: object) -> int:
    """R rounds a count down, and scripts rely on it: ``sample(n, 0.7 * n)``."""
    return int(check_number(name, value, 0, _LARGEST_R_INTEGER))


def _recycled(name: str, values: ArrayLike, count: int) -> Floats:
    numbers = _finite_numbers(name, values)
    return np.tile(numbers, -(-count // len(numbers)))[:count]


def _finite_numbers(name: str, values: ArrayLike) -> Floats:
    numbers = np.ravel(values)
    if numbers.dtype.kind not in "biuf" or len(numbers) == 0 or not np.isfinite(numbers).all():
        raise ArgumentError(f"{name} must be one or more finite numbers, with none missing.")
    return numbers.astype(np.float64)
