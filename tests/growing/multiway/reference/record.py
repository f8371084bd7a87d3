"""Record Weka's J48 and Id3 (version 3.6.14), or compare with J48 on far more than is recorded.

python -m tests.growing.multiway.reference.record WEKA_JAR
python -m tests.growing.multiway.reference.record WEKA_JAR --compare 2000 EXAMPLES/*.arff
"""

import argparse
import gzip
import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.growing.multiway.reference.cases import (
    FOLDER,
    N_PROBABILITY_ROWS,
    SETTINGS,
    Case,
    assert_agrees,
    draw,
    kept_cases,
    load,
    read_arff,
)

BRANCH = re.compile(
    r"(?P<bars>(?:\| +)*)(?:(?P<name>.+?) (?P<test><=|>|=) (?P<value>.+?))?"
    r"(?:: (?P<label>.+?)(?: \((?P<size>[\d.]+)(?:/(?P<errors>[\d.]+))?\))?)?"
)


def write_arff(path, data, weights=None):
    lines, cells = ["@relation case"], []
    for name, column in data.items():
        is_factor = column.dtype == "category"
        kind = "{" + ",".join(map(repr, column.cat.categories)) + "}" if is_factor else "numeric"
        lines.append(f"@attribute {name!r} {kind}")
        cells.append(["?" if value != value else repr(value) for value in column.tolist()])
    if weights is not None:
        cells.append([f"{{{weight}}}" for weight in weights.tolist()])
    path.write_text("\n".join([*lines, "@data", *map(",".join, zip(*cells, strict=True))]) + "\n")


def j48_options(settings):
    options = ["-M", str(settings.get("min_cases", 2))]
    if settings.get("unpruned"):
        return [*options, "-U"]
    options += ["-C", str(settings.get("confidence", 0.25))]
    return options if settings.get("subtree_raising", True) else [*options, "-S"]


def parse_branches(printout):
    body = re.split(r"-{18}|^\s*Id3", printout)[1].split("Number of Leaves")[0]
    branches = []
    for line in body.strip().splitlines():
        found = BRANCH.fullmatch(line).groupdict("")
        value = float(found["value"]) if found["test"] in ("<=", ">") else found["value"]
        branch = [found["bars"].count("|"), found["name"], found["test"], value]
        branch += [found["label"]] if found["label"] else []
        branch += [float(found["size"]), float(found["errors"] or 0)] if found["size"] else []
        branches.append(branch)
    return branches


def run_weka(jar, cases, classifier="J48"):
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        for number, case in enumerate(cases):
            train, test = Path(folder, f"{number}.arff"), Path(folder, f"{number}-test.arff")
            write_arff(train, case.data, case.weights)
            write_arff(test, case.test_rows() if classifier == "J48" else case.data)
            options = j48_options(case.settings) if classifier == "J48" else []
            jobs.append("\t".join([str(train), str(test), classifier, *options]))
        command = ["java", "-cp", jar, FOLDER / "RunWeka.java"]
        output = subprocess.check_output(command, input="\n".join(jobs), text=True).split("\n@\n")
    for printout, predictions in zip(output[:-1:2], output[1::2], strict=True):
        table = np.loadtxt(predictions.splitlines())
        yield {
            "branches": parse_branches(printout),
            "classes": table[:, 0].astype(int).tolist(),
            "probabilities": table[:, 1:].round(12).tolist(),
        }


def record(jar):
    makers = kept_cases()
    answers = dict(zip(makers, run_weka(jar, [make() for make in makers.values()]), strict=True))
    [answers["Id3"]] = run_weka(jar, [Case(load("contact-lenses"), {})], "Id3")
    for answer in answers.values():
        del answer["probabilities"][N_PROBABILITY_ROWS:]
    text = json.dumps(answers, separators=(",", ":"))
    (FOLDER / "weka.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def compare(jar, seeds, files):
    cases = {f"draw {seed}": draw(seed) for seed in seeds}
    for file in files:
        data = read_arff(file.read_text())
        if data.dtypes.iloc[-1] == "category":
            cases |= {f"{file.name} {settings}": Case(data, settings) for settings in SETTINGS}
    n_agreeing = 0
    for (name, case), answer in zip(cases.items(), run_weka(jar, cases.values()), strict=True):
        try:
            assert_agrees(case, answer)
            n_agreeing += 1
        except (AssertionError, ValueError) as difference:
            print(name, "differs:", repr(difference))
    print(f"{n_agreeing} of {len(cases)} cases agree.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jar")
    parser.add_argument("--compare", nargs="+", metavar=("DRAWS", "FILE"))
    parser.add_argument("--seed", type=int, default=0, help="of the first draw")
    arguments = parser.parse_args()
    if arguments.compare:
        seeds = range(arguments.seed, arguments.seed + int(arguments.compare[0]))
        compare(arguments.jar, seeds, map(Path, arguments.compare[1:]))
    else:
        record(arguments.jar)
