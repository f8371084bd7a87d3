"""The command that fits random cases with a formula and controls, in R and here."""

import argparse
import warnings
from collections import Counter
from pathlib import Path

import rtree as rt
from tests.agreement.rscript import run_in_r

CASES_PER_PROCESS = 250


def compare(script, description, draw_case, judge):
    """Judge as many drawn cases as the command line asks for, and return the exit status."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore", rt.RtreeWarning)

    verdicts = Counter()
    for first in range(0, options.cases, CASES_PER_PROCESS):
        numbers = range(first, min(first + CASES_PER_PROCESS, options.cases))
        cases = [draw_case(options.seed, number) for number in numbers]
        answers = run_in_r(Path(script).with_suffix(".R"), cases)
        for number, case, expected in zip(numbers, cases, answers, strict=True):
            verdict, parts = judge(case, expected)
            verdicts[verdict] += 1
            if parts:
                print(f"case {number}: {case['formula'][:8]} {case['control']}: {', '.join(parts)}")
    for verdict, count in verdicts.most_common():
        print(f"{count:6} {verdict}")
    return 1 if verdicts["UNEXPLAINED"] else 0
