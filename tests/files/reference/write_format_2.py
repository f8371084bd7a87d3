"""How the files in format_2/ were written: python -m tests.files.reference.write_format_2

They stand for users' saved models, so this writes only the files of new recipes. Never write one
again: a test that fails on it means that those models no longer load as they were saved.
"""

import gzip
import json
from pathlib import Path

import rtree as rt
from rtree.files.model_file.container import FORMAT
from tests.files.fits import OF_ROWS, RECIPES, fit_of, predictions, record_fields

if __name__ == "__main__":
    assert FORMAT == 2
    folder = Path(__file__).parent / "format_2"
    scores = folder / "predictions.json.gz"
    expected = json.loads(gzip.decompress(scores.read_bytes()))
    for name in RECIPES | OF_ROWS:
        if not (path := folder / f"{name}.rtree").exists():
            rt.save(fit_of(name), path, rows=name in ("forest_regression", *OF_ROWS))
            expected[name] = predictions(fit_of(name)).tolist()
    scores.write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))
    (folder / "records.json").write_text(json.dumps(record_fields(), indent=1) + "\n")
