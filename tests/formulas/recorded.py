"""What reference/record.R recorded."""

import gzip
import json
from pathlib import Path

import pandas as pd

REFERENCE = Path(__file__).parent / "reference"
R = json.loads(gzip.decompress((REFERENCE / "formulas.json.gz").read_bytes()))
TYPES = {
    "g": pd.CategoricalDtype(["w", "u", "v", "t"]),
    "o": pd.CategoricalDtype(["lo", "mid", "hi"], ordered=True),
}
DATA, NEW = (pd.DataFrame(R[name])[list("xzgofy")].astype(TYPES) for name in ("data", "new"))
