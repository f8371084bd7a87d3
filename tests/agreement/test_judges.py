"""The imitations of R's defects still give R's recorded numbers, and excuse no others."""

import gzip
import json
from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest

from tests.agreement.reference.record import NUMBERS, RECORDING, comparison
from tests.agreement.rscript import decode

RECORDED = json.loads(gzip.decompress(RECORDING.read_bytes()), object_hook=decode)
# Where each answer has a number that its first case's defect changes.
AFFECTED = {
    "rpart": ("tree", "cptable", 0, 3),
    "forest": ("predictions", 0),
    "gbm": ("cv_error", 0),
    "ctree": ("nodes", 0, "p_value", 0),
}

pytestmark = pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")


@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_case_gets_its_verdict(name):
    own = RECORDED[name]
    assert comparison(name.split()[0]).judge(own["case"], own["answer"]) == (own["verdict"], [])


@pytest.mark.parametrize("name", NUMBERS)
def test_a_defect_excuses_no_other_number(name):
    own = deepcopy(RECORDED[f"{name} {NUMBERS[name][0]}"])
    *path, last = AFFECTED[name]
    reduce(getitem, path, own["answer"])[last] *= 1.0001
    assert comparison(name).judge(own["case"], own["answer"])[0] == "UNEXPLAINED"
