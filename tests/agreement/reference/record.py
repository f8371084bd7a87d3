"""Record a small random case for each of R's defects, with R's answer and its verdict.

python -m tests.agreement.reference.record
"""

import gzip
import json
import warnings
from importlib import import_module
from pathlib import Path

import rtree as rt
from tests.agreement.rscript import encode, run_in_r

RECORDING = Path(__file__).with_name("cases.json.gz")
SEED = 7
NUMBERS = {
    "rpart": [1744, 1827, 1832, 534, 1820, 92, 1761, 488, 1289, 1057],
    "forest": [1641, 565, 534, 739, 1095, 436],
    "gbm": [910, 479, 941, 973, 952, 160],
    "ctree": [876, 918, 56, 468],
}


def comparison(name):
    return import_module(f"tests.agreement.{name}_cases")


def record():
    warnings.simplefilter("ignore", rt.RtreeWarning)
    recorded = {}
    for name, numbers in NUMBERS.items():
        module = comparison(name)
        cases = [module.draw_case(SEED, number) for number in numbers]
        answers = run_in_r(Path(module.__file__).with_suffix(".R"), cases)
        for number, case, answer in zip(numbers, cases, answers, strict=True):
            verdict, _ = module.judge(case, answer)
            print(name, number, verdict)
            recorded[f"{name} {number}"] = {"case": case, "answer": answer, "verdict": verdict}
    text = json.dumps(recorded, default=encode, separators=(",", ":"))
    RECORDING.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    record()
