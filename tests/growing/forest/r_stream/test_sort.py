import numpy as np
import pytest

from rtree.growing.forest.r_stream.sort import Sorter, quicksort


def order_of(keys):
    sorter = Sorter.of_size(len(keys))
    sorter.keys[:] = keys
    quicksort(sorter, len(keys))
    assert sorter.keys.tolist() == sorted(keys)
    return sorter.order.tolist()


def order_by_two_scans(keys):
    """The same sort, with Hoare's scans as the textbooks give them."""
    items, fraction = list(range(len(keys))), 48

    def sort(first, last):
        nonlocal fraction
        size = last - first + 1
        if size < (2 if first == 0 else 12):
            items[first : last + 1] = sorted(items[first : last + 1], key=keys.__getitem__)
            return
        if size < 12 or size == len(keys):
            fraction += 5 if fraction < 76 else -28
        pivot = first + (last - first) * fraction // 128
        for one, other in [(first, pivot), (pivot, last), (first, pivot)]:
            if keys[items[one]] > keys[items[other]]:
                items[one], items[other] = items[other], items[one]
        value, up, down = keys[items[pivot]], first, last
        while True:
            down = next(i for i in range(down - 1, -1, -1) if keys[items[i]] <= value)
            up = next(i for i in range(up + 1, last + 1) if keys[items[i]] >= value)
            if up > down:
                break
            items[up], items[down] = items[down], items[up]
        for part in sorted([(first, down), (up, last)], key=lambda part: part[1] - part[0]):
            sort(*part)

    sort(0, len(keys) - 1)
    return items


@pytest.mark.parametrize(
    ("keys", "order_in_r"),
    [
        ([0] * 5, [1, 4, 3, 2, 5]),
        ([2, 1] * 10, [8, 10, 12, 14, 16, 18, 20, 6, 2, 4, 7, 19, 17, 3, 15, 13, 5, 11, 9, 1]),
    ],
)
def test_equal_keys_end_in_the_order_of_rs_quick_method(keys, order_in_r):
    assert [at + 1 for at in order_of(keys)] == order_in_r


@pytest.mark.parametrize("n_distinct", [1, 2, 5, 1000])
def test_listing_the_stops_equals_scanning(n_distinct):
    rng = np.random.default_rng(n_distinct)
    for size in [*range(1, 30), 100, 400]:
        keys = rng.integers(0, n_distinct, size).tolist()
        assert order_of(keys) == order_by_two_scans(keys)
