"""Hand cases to R, and get its answers back without losing a bit."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[2]
RUNNER = Path(__file__).with_suffix(".R")
CRASHED, TIMED_OUT = "R crashed", "R did not return"


def run_in_r(script, cases, seconds=None):
    """Return ``run_case(case)``, a function that the R `script` defines, for each case.

    A case is a dict, which R sees as a list. Frames become data frames, and float arrays vectors or
    matrices. In the answers, vectors of length 1 are scalars unless wrapped in ``I()``, and NA,
    NaN and Inf are text. A case that fails in R, or crashes it, gives ``{"error": message}``.
    So does one that R is still working on after `seconds`.
    """
    lines, answers = [json.dumps(case, default=encode) for case in cases], []
    with tempfile.TemporaryDirectory() as folder:
        inbox, outbox = Path(folder, "cases.jsonl"), Path(folder, "answers.jsonl")
        while len(answers) < len(lines):
            inbox.write_text("\n".join(lines[len(answers) :]) + "\n", encoding="utf-8")
            outbox.unlink(missing_ok=True)
            command = ["Rscript", RUNNER, script, inbox, outbox]
            try:
                process = subprocess.run(command, cwd=ROOT, capture_output=True, timeout=seconds)
                problem, messages = CRASHED, process.stderr.decode()
            except subprocess.TimeoutExpired:
                problem, messages = TIMED_OUT, TIMED_OUT
            if not outbox.exists():
                raise RuntimeError(f"R could not load {script}:\n{messages}")
            answers += map(json.loads, outbox.read_text(encoding="utf-8").splitlines())
            if len(answers) < len(lines):
                answers.append({"error": problem})
    return answers


def as_floats(values):
    """Read R's numbers, in which NA, NaN and Inf are text."""
    cells = np.array(values, dtype=object)
    cells[cells == "NA"] = np.nan
    return cells.astype(float)


def encode(value):
    if isinstance(value, pd.DataFrame):
        return {"r_type": "frame", "columns": {name: value[name].values for name in value}}
    if isinstance(value, pd.Categorical):
        kind, levels = "ordered" if value.ordered else "factor", list(value.categories)
        return {"r_type": kind, "codes": (value.codes + 1).tolist(), "levels": levels}
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        exact = ["NA" if np.isnan(x) else x.hex() for x in value.ravel("F").tolist()]
        return {"r_type": "double", "values": exact, "dim": value.shape}
    return value.tolist()


def decode(value):
    """Undo `encode`, as the `object_hook` of ``json.loads``."""
    match value.get("r_type"):
        case None:
            return value
        case "frame":
            return pd.DataFrame(value["columns"])
        case "double":
            numbers = [np.nan if x == "NA" else float.fromhex(x) for x in value["values"]]
            return np.reshape(numbers, value["dim"], order="F")
        case kind:
            codes = np.array(value["codes"]) - 1
            return pd.Categorical.from_codes(codes, value["levels"], kind == "ordered")
