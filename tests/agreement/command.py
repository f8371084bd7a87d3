"""The command that fits random cases in R and here."""

import argparse
import warnings
from collections import Counter
from pathlib import Path

import rtree as rt
from rtree.base.threads import spans
from tests.agreement.rscript import run_in_r

CASES_PER_PROCESS = 250
SECONDS_FOR_ENDLESS_CASE = 10


def compare(script, description, draw_case, judge, is_endless=lambda case: False):
    """Judge as many drawn cases as the command line asks for, and return the exit status.

    A case that `is_endless` may hang R, so it gets a process of its own and a time limit.
    """
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore", rt.RtreeWarning)

    verdicts, script = Counter(), Path(script).with_suffix(".R")
    for numbers in spans(options.cases, CASES_PER_PROCESS):
        cases = {number: draw_case(options.seed, number) for number in numbers}
        answers = {
            number: run_in_r(script, [case], SECONDS_FOR_ENDLESS_CASE)[0]
            for number, case in cases.items()
            if is_endless(case)
        }
        others = [number for number in numbers if number not in answers]
        answers |= zip(others, run_in_r(script, [cases[own] for own in others]), strict=True)
        for number, case in cases.items():
            verdict, parts = judge(case, answers[number])
            verdicts[verdict] += 1
            if parts:
                print(f"case {number}: {', '.join(parts)}", flush=True)
    for verdict, count in verdicts.most_common():
        print(f"{count:6} {verdict}")
    return int(any(verdict.startswith("UNEXPLAINED") for verdict in verdicts))
