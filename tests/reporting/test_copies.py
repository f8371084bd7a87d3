import numpy as np

from rtree.resampling.repeats.copies import find_copies, find_repeats, join


def test_repeated_rows_point_to_their_first():
    columns = np.random.default_rng(0).random((3, 100))
    columns[0, 5] = np.nan
    columns[:, 70] = columns[:, 5]
    columns[0, 70] = -np.nan
    expected = np.arange(100)
    expected[70] = 5
    assert find_copies(columns).tolist() == expected.tolist()


def test_rows_that_are_alike_by_chance_are_not_copies():
    columns = np.random.default_rng(0).integers(0, 6, (2, 1000)).astype(float)
    assert find_copies(columns).tolist() == list(range(1000))


def test_a_common_profile_is_not_one_case():
    columns = np.random.default_rng(0).random((10, 200))
    columns[:, :50] = 0
    assert find_copies(columns).tolist() == list(range(200))


def test_missing_identifiers_link_nothing():
    assert find_repeats(np.array([7, np.nan, 7, np.nan])).tolist() == [0, 1, 0, 3]


def test_chains_of_links_are_one_group():
    assert join([np.array([0, 0, 2, 3]), np.array([0, 1, 1, 3])]).tolist() == [0, 0, 0, 1]
