"""The five methods behind R's ``sample``. All of them return positions, counted from 0."""

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.jit import kernel, subroutine
from rtree.base.threads import spans
from rtree.rcompat.stream import Stream, draw

# R parity: R changes method at these sizes, and each method spends the stream differently.
_LARGEST_POOL = 10**7
_MOST_ITEMS_WITHOUT_ALIASES = 200

_STEPS_PER_CALL = 2**28  # short enough for Ctrl-C
_ROUNDING = 2.0**-53  # the most that one addition is off by, as a share of its sum


def sample_evenly(stream: Stream, n: int, size: int, replace: bool) -> Ints:
    """Draw `size` of `n` equally likely positions."""
    chosen = np.empty(size, np.int64)
    if replace:
        _draw_indices(stream, n, chosen)
    elif n > _LARGEST_POOL and size <= n / 2:
        return _sample_rejecting_repeats(stream, n, size)
    else:
        _draw_from_pool(stream, np.arange(n, dtype=np.int64), chosen)
    return chosen


def sample_weighted(stream: Stream, weights: Floats, size: int, replace: bool) -> Ints:
    """Draw `size` positions in proportion to `weights`."""
    n = len(weights)
    shares = weights / np.cumsum(weights)[-1]  # cumsum adds left to right; sum does not
    chosen = np.empty(size, np.int64)
    if replace and np.count_nonzero(n * shares > 0.1) > _MOST_ITEMS_WITHOUT_ALIASES:
        _draw_with_aliases(stream, *_alias_table(shares), chosen)
        return chosen
    items = np.arange(n, dtype=np.int64)
    _heapsort_descending(shares, items)
    if replace:
        return items[np.searchsorted(np.cumsum(shares)[:-1], stream.uniforms(size))]
    sums, is_taken, total = _sum_tree(shares), np.zeros(n, bool), 1.0
    for span in spans(size, max(1, _STEPS_PER_CALL // n)):
        total = _draw_and_remove(stream, sums, is_taken, total, chosen[span.start : span.stop])
    return items[chosen]


def _sum_tree(shares: Floats) -> Floats:
    """Return a tree in which node i is the sum of 2i and 2i + 1. Its second half is the shares."""
    width = 1 << (len(shares) - 1).bit_length()
    sums = np.zeros(2 * width)
    sums[width : width + len(shares)] = shares
    while width := width // 2:
        sums[width : 2 * width] = (
            sums[2 * width : 4 * width : 2] + sums[2 * width + 1 : 4 * width : 2]
        )
    return sums


def _sample_rejecting_repeats(stream: Stream, n: int, size: int) -> Ints:
    chosen: Ints = np.empty(0, np.int64)
    while len(chosen) < size:
        drawn = np.concatenate([chosen, sample_evenly(stream, n, size - len(chosen), True)])
        chosen = drawn[np.sort(np.unique(drawn, return_index=True)[1])]
    return chosen


@subroutine
def _index_below(stream: Stream, limit: int) -> int:
    """Join 16-bit digits and keep the low bits, until the number is below `limit`."""
    bits = 0
    while (1 << bits) < limit:
        bits += 1
    index = limit
    while index >= limit:
        index = 0
        for _ in range(bits // 16 + 1):
            index = ((index << 16) | int(65536 * draw(stream))) & ((1 << bits) - 1)
    return index


@kernel
def _draw_indices(stream: Stream, n: int, chosen: Ints) -> None:
    for i in range(len(chosen)):
        chosen[i] = _index_below(stream, n)


@kernel
def _draw_from_pool(stream: Stream, pool: Ints, chosen: Ints) -> None:
    for i in range(len(chosen)):
        left = len(pool) - i
        at = _index_below(stream, left)
        chosen[i] = pool[at]
        pool[at] = pool[left - 1]


@kernel
def _draw_and_remove(
    stream: Stream, sums: Floats, is_taken: Flags, total: float, chosen: Ints
) -> float:
    """Fill `chosen` with places among the shares, removing each from `sums`. Return the share left.

    R parity: a draw takes the first share at which their running sum reaches its target. The tree
    finds that share, unless the target is so near an end of it that rounding could decide.
    """
    first_leaf = len(sums) // 2
    n_additions = len(is_taken) + 128  # of the running sum, and at most that of the tree
    for i in range(len(chosen)):
        target = total * draw(stream)
        node, rest = 1, target
        while node < first_leaf:
            node *= 2
            if rest > sums[node]:
                rest -= sums[node]
                node += 1
        at, rounding = node - first_leaf, n_additions * _ROUNDING * abs(target)
        if not rounding < rest < sums[node] - rounding:
            at = _first_to_reach(sums[first_leaf:], is_taken, target)
        chosen[i], is_taken[at], node = at, True, first_leaf + at
        total -= sums[node]
        sums[node] = 0
        while node > 1:
            node //= 2
            sums[node] = sums[2 * node] + sums[2 * node + 1]
    return total


@subroutine
def _first_to_reach(shares: Floats, is_taken: Flags, target: float) -> int:
    """Add up the shares that are left, in turn. If they fall short, return the last."""
    running, last = 0.0, 0
    for at in range(len(is_taken)):
        if not is_taken[at]:
            running, last = running + shares[at], at
            if running >= target:
                break
    return last


@kernel
def _heapsort_descending(keys: Floats, items: Ints) -> None:
    """R parity: any other sort would put items of equal weight in another order."""
    size, unheaped = len(keys), len(keys) // 2
    while size > 1:
        if unheaped > 0:
            unheaped -= 1
        else:
            size -= 1
            keys[0], keys[size] = keys[size], keys[0]
            items[0], items[size] = items[size], items[0]
        parent = unheaped
        while 2 * parent + 1 < size:
            child = 2 * parent + 1
            if child + 1 < size and keys[child + 1] < keys[child]:
                child += 1
            if keys[child] >= keys[parent]:
                break
            keys[parent], keys[child] = keys[child], keys[parent]
            items[parent], items[child] = items[child], items[parent]
            parent = child


def _alias_table(shares: Floats) -> tuple[Floats, Ints]:
    """Return each item's chance of being kept, and the alias that replaces it if not (Walker)."""
    scaled = len(shares) * shares
    queue, donors = np.flatnonzero(scaled < 1).tolist(), np.flatnonzero(scaled >= 1).tolist()
    chances, aliases = scaled.tolist(), np.arange(len(shares), dtype=np.int64)
    for item in queue:
        if not donors:
            break
        aliases[item] = donors[-1]
        chances[donors[-1]] += chances[item] - 1
        if chances[donors[-1]] < 1:
            queue.append(donors.pop())
    return np.array(chances), aliases


@kernel
def _draw_with_aliases(stream: Stream, chances: Floats, aliases: Ints, chosen: Ints) -> None:
    for i in range(len(chosen)):
        item = _index_below(stream, len(chances))
        chosen[i] = item if draw(stream) < chances[item] else aliases[item]
