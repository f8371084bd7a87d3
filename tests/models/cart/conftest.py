import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.reference.datasets import load


@pytest.fixture(scope="session")
def recorded():
    path = Path(__file__).parent / "reference" / "functions.json.gz"
    return json.loads(gzip.decompress(path.read_bytes()))


@pytest.fixture
def kyphosis():
    return load("kyphosis")


@pytest.fixture
def cars():
    return load("cu.summary")


@pytest.fixture
def plans():
    y = ["no"] * 40 + ["yes"] * 20
    return pd.DataFrame({"x": np.arange(1.0, 61), "plan": np.repeat(["a", "b", "c"], 20), "y": y})
