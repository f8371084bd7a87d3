"""How the files in format_2/ were written: python -m tests.files.reference.write_format_2

They stand for users' saved models. Once a release has written format 2, never write them again:
a test that fails on them means that those models no longer load as they were saved.
"""

import gzip
import json
from pathlib import Path

import rtree as rt
from rtree.files.model_file.container import FORMAT
from tests.files.fits import RECIPES, fit_of, predictions, record_fields

if __name__ == "__main__":
    assert FORMAT == 2
    folder = Path(__file__).parent / "format_2"
    folder.mkdir(exist_ok=True)
    expected = {}
    for name in RECIPES:
        rt.save(fit_of(name), folder / f"{name}.rtree", rows=name == "forest_regression")
        expected[name] = predictions(fit_of(name)).tolist()
    (folder / "predictions.json.gz").write_bytes(
        gzip.compress(json.dumps(expected).encode(), mtime=0)
    )
    (folder / "records.json").write_text(json.dumps(record_fields(), indent=1) + "\n")
