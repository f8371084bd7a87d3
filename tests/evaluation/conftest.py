import gzip
import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def recorded():
    """What caret and pROC gave: see reference/record.R."""
    path = Path(__file__).parent / "reference" / "evaluation.json.gz"
    return json.loads(gzip.decompress(path.read_bytes()))
