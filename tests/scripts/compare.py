"""Runs a port a statement at a time, and compares the marked ones with R's. See README.md.

python -m tests.scripts.compare NAME... [--plots FOLDER]
"""

import argparse
import ast
import contextlib
import gzip
import io
import json
import math
import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from tests.reference import datasets

FOLDER = Path(__file__).parent
NAMES = sorted(path.name.removesuffix(".json.gz") for path in FOLDER.glob("recorded/*.json.gz"))
MARK = re.compile(r"# (value|text|plot|runs|differs|reworded|missing)(: .*)?$")
NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?")
CALL = re.compile(r"^ *Call:.*?\) *$|^\w+\(formula = .*?\) *$", re.MULTILINE | re.DOTALL)
ECHO = re.compile(r"^(data:  |<environment: ).*$", re.MULTILINE)  # R's expressions and addresses
NOT_PORTED = ("differs", "reworded", "missing")


def load(name):
    return datasets.load(name, FOLDER / "data")


def flatten(value):
    """List the entries in R's order, which is column by column."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [entry for part in value for entry in flatten(part)]
    return list(np.asarray(value, dtype=object).ravel(order="F"))


def same(ours, theirs):
    if theirs is None:
        return pd.isna(ours) or ours in (math.inf, -math.inf)
    if isinstance(theirs, str):
        return str(ours) == theirs or (
            isinstance(ours, bool | np.bool_) and str(ours).upper() == theirs
        )
    return not isinstance(ours, str) and math.isclose(ours, theirs, rel_tol=1e-7, abs_tol=1e-10)


def size(entry, as_text):
    if pd.isna(entry):
        return 0
    if isinstance(entry, bool | np.bool_) and as_text:
        entry = str(entry).upper()
    if as_text or isinstance(entry, str):
        return sum(map(ord, str(entry)))
    return abs(entry) if math.isfinite(entry) else 0


def check_values(value, n, some, **recorded):
    ours = flatten(value)
    assert len(ours) == n, f"{len(ours)} values, and R has {n}"
    for k, theirs in enumerate(some):
        at = k * (n - 1) // max(len(some) - 1, 1)
        assert same(ours[at], theirs), f"value {at} is {ours[at]!r}, and R's {theirs!r}"
    as_text = all(isinstance(entry, str | None) for entry in some)
    total = sum(k * size(entry, as_text) for k, entry in enumerate(ours, start=1))
    assert same(total, recorded["sum"]), "the values' sum is not R's"


def check_text(ours, theirs):
    """Every number that R prints, outside its call, must be printed in the same order."""
    left = map(float, NUMBER.findall(ours))
    for line in ECHO.sub("", CALL.sub("", theirs)).splitlines():
        for number in NUMBER.findall(line):
            assert float(number) in left, f"no {number} of R's line {line!r} in\n{ours}"


def execute(statement, scope, filename):
    """Return the value of an expression or an assignment, and what a prompt would show."""
    has_value = isinstance(statement, ast.Expr | ast.Assign)
    if has_value:
        keep = ast.NamedExpr(ast.Name("_", ast.Store()), statement.value)
        statement.value = ast.copy_location(keep, statement.value)
    code = compile(ast.fix_missing_locations(ast.Module([statement], [])), filename, "exec")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, scope)
    return scope["_"] if has_value else None, printed.getvalue()


def check(recorded, value, printed):
    if recorded["kind"] == "value":
        check_values(value, **recorded["values"])
    elif recorded["kind"] == "text":
        check_text(printed or str(value), recorded["text"])
    elif recorded["kind"] == "plot":
        assert plt.get_fignums(), "nothing was drawn"
        assert plt.gcf().axes, "nothing was drawn"


def outcomes(name, plots=None):
    """Yield the line, the mark and the error, if any, of each statement that is marked or fails."""
    path = FOLDER / f"{name}.py"
    source = path.read_text("utf-8")
    lines = source.splitlines()
    recorded = json.loads(gzip.decompress((FOLDER / f"recorded/{name}.json.gz").read_bytes()))
    scope = {"__name__": name}
    for statement in ast.parse(source).body:
        found = MARK.search(lines[statement.end_lineno - 1])
        mark = found and found[1]
        theirs = recorded.pop(0) if mark else None
        assert not mark or mark in (theirs["kind"], *NOT_PORTED), (
            f"{path.name}:{statement.lineno} is out of step with R's line {theirs['line']}"
        )
        error = None
        try:
            value, printed = execute(statement, scope, str(path))
            if mark and mark not in ("differs", "missing"):
                check(theirs, value, printed)
        except Exception as raised:
            error = raised
        if plots and theirs and theirs["kind"] == "plot" and plt.get_fignums():
            plt.savefig(plots / f"{name}_{statement.lineno:03}.png", dpi=60)
        for number in plt.get_fignums()[:-1]:
            plt.close(number)
        if mark or error:
            yield statement.lineno, mark, error
    assert not recorded, f"R's line {recorded[0]['line']} has no port"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--plots", type=Path)
    arguments = parser.parse_args()
    for name in arguments.names:
        results = list(outcomes(name, arguments.plots))
        for line, mark, error in results:
            if error or mark in NOT_PORTED:
                print(f"{name}.py:{line} {mark} {error!r:.600}")
        ported = [not error and mark not in NOT_PORTED for _, mark, error in results if mark]
        print(f"{name}: {sum(ported)} of {len(ported)} statements port")


if __name__ == "__main__":
    main()
