import numpy as np
import pytest

from rtree.base.jit import kernel
from rtree.growing.forest.r_stream.bitmap import Bitmap, drain, mark


@kernel
def in_order(bitmap, limit, numbers, out):
    for number in numbers:
        mark(bitmap, number)
    return out[: drain(bitmap, limit, out)]


@pytest.mark.parametrize("limit", [0, 63, 64, 4095, 4096, 100_000])
def test_numbers_come_back_once_in_order_and_leave_it_empty(limit):
    numbers = np.append(np.random.default_rng(limit).integers(0, limit + 1, 500), limit)
    bitmap = Bitmap.of_size(limit)
    found = in_order(bitmap, limit, numbers.astype(np.uint32), np.empty(501, np.uint32))
    assert found.tolist() == sorted(set(numbers))
    assert not bitmap.words.any()
    assert not bitmap.summary.any()
