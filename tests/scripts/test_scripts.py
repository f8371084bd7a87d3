"""Whole R analyses, ported line by line, give R's numbers."""

import pytest

from tests.scripts.compare import NAMES, outcomes


@pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")
@pytest.mark.parametrize("name", NAMES)
def test_a_port_gives_rs_numbers(name):
    assert [f"line {line}: {error!r}" for line, _, error in outcomes(name) if error] == []
