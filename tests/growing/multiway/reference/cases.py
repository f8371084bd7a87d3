"""The data and settings on which rtree is compared with Weka, and the comparison itself."""

import csv
import gzip
import json
import re
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import rtree as rt

FOLDER = Path(__file__).parent
KEPT_FILES = ("weather.numeric", "contact-lenses", "labor", "vote", "soybean", "credit-g", "glass")
SETTINGS = (
    {},
    {"unpruned": True},
    {"confidence": 0.05, "min_cases": 1},
    {"confidence": 0.5, "min_cases": 5},
    {"subtree_raising": False},
)
N_KEPT_DRAWS = 80
N_PROBABILITY_ROWS = 12


class Case(NamedTuple):
    data: pd.DataFrame  # the class is the last column
    settings: dict
    weights: np.ndarray | None = None

    def fit(self):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*may only identify")
            formula = f"`{self.data.columns[-1]}` ~ ."
            return rt.c45(formula, self.data, self.weights, **self.settings)

    def test_rows(self):
        """Some rows with values knocked out, then the training rows."""
        random = np.random.RandomState(0)
        holed = self.data.iloc[random.randint(len(self.data), size=40)]
        holed = holed.mask(random.random_sample(holed.shape) < 0.3)
        return pd.concat([holed, self.data], ignore_index=True)


def read_arff(text):
    def cells(line):
        return [
            cell.strip() for cell in next(csv.reader([line], quotechar="'", skipinitialspace=True))
        ]

    lines = (line.strip().replace("\t", " ") for line in text.splitlines())
    lines = [line for line in lines if line and line[0] != "%"]
    attributes = [line for line in lines if line.lower().startswith("@attribute")]
    rows = [cells(line) for line in lines if line[0] != "@"]
    columns = {}
    for line, values in zip(attributes, zip(*rows, strict=True), strict=True):
        name, kind = re.fullmatch(r"\S+ +('.*?'|[^ {]+) *(.*)", line).groups()
        values = pd.Series(values).mask(lambda column: column == "?")
        levels = cells(kind[1 : kind.rindex("}")]) if kind[0] == "{" else None
        columns[name.strip("'")] = pd.Categorical(values, levels) if levels else values.map(float)
    return pd.DataFrame(columns)


@cache
def load(name):
    return read_arff(gzip.decompress((FOLDER / "data" / f"{name}.arff.gz").read_bytes()).decode())


def draw(seed):
    """Draw data with ties, missing values, weights, unused levels and identifiers, and settings."""
    random = np.random.RandomState(seed)  # its stream never changes
    n_rows, n_classes = random.choice([12, 30, 80, 200, 500]), random.choice([2, 2, 3, 6])
    missing = random.choice([0, 0, 0.05, 0.3])
    columns, scores = {}, random.gumbel(size=(n_rows, n_classes)) * random.choice([0.3, 1, 2])
    for position in range(random.randint(1, 8)):
        if random.random_sample() < 0.5:
            values = random.normal(size=n_rows).round(random.choice([0, 1, 3]))
            scores += np.sin(np.outer(values, random.normal(size=n_classes) * 2))
        else:
            n_levels = random.choice([2, 2, 3, 5, 12, n_rows // 2])
            codes = random.randint(n_levels, size=n_rows)
            scores += random.normal(size=(n_levels, n_classes))[codes]
            levels = [f"v{code}" for code in range(n_levels + random.randint(2))]
            values = pd.Categorical.from_codes(codes, levels)
        columns[f"x{position}"] = pd.Series(values).mask(random.random_sample(n_rows) < missing)
    labels = scores.argmax(axis=1)
    labels[:2] = 0, 1
    columns["y"] = pd.Categorical.from_codes(labels, [f"c{code}" for code in range(n_classes)])
    weights = (None, None, random.randint(1, 5, n_rows), random.uniform(0.2, 3, n_rows).round(2))
    settings = {"min_cases": int(random.choice([1, 2, 2, 4]))}
    if random.random_sample() < 0.2:
        settings["unpruned"] = True
    else:
        settings["confidence"] = float(random.choice([0.01, 0.1, 0.25, 0.25, 0.5]))
        settings["subtree_raising"] = bool(random.random_sample() < 0.85)
    return Case(pd.DataFrame(columns), settings, weights[random.randint(4)])


def kept_cases():
    """Return, by name, a function that makes each case whose answer is recorded."""
    cases = {f"draw {seed}": lambda seed=seed: draw(seed) for seed in range(N_KEPT_DRAWS)}
    for name in KEPT_FILES:
        for number, settings in enumerate(SETTINGS):
            cases[f"{name} {number}"] = lambda n=name, s=settings: Case(load(n), s)
    return cases


@cache
def recorded_answers():
    return json.loads(gzip.decompress((FOLDER / "weka.json.gz").read_bytes()))


def branches(fit):
    """List the branches as Weka does: depth, variable, test, then a leaf's class and size."""
    tree, statistics, depths, parents = (
        fit.tree,
        fit.statistics,
        fit.tree.depths(),
        fit.tree.parents(),
    )
    lines = []
    for node in tree.preorder()[min(1, tree.n_nodes - 1) :]:
        line = [0, "", "", ""]
        if node > 0:
            split = tree.nodes[parents[node]]
            predictor, branch = (
                fit.schema.predictors[split["variable"]],
                node - split["first_child"],
            )
            test = [">" if branch else "<=", float(split["cut"])]
            test = ["=", predictor.levels[branch]] if predictor.levels else test
            line = [int(depths[node]) - 1, predictor.name, *test]
        if tree.is_leaf[node]:
            label = fit.schema.response.levels[int(statistics.value[node])]
            line += [label, statistics.weight[node], statistics.risk[node]]
        lines.append(line)
    return lines


def assert_agrees(case, answer):
    """Weka prints sizes to two decimals and cuts to six.

    It also takes a value up to 1e-6 above a cut to be at the cut. Where training values are that
    close, rtree's cut is the largest of them.
    """
    fit, rows = case.fit(), case.test_rows()
    ours = branches(fit)
    for line, expected in zip(ours, answer["branches"], strict=True):
        assert line[:3] == expected[:3], (line, expected)
        assert line[3] == expected[3] or -5.01e-7 < line[3] - expected[3] < 1.501e-6, (
            line,
            expected,
        )
        assert line[4:5] == expected[4:5], (line, expected)
        assert np.allclose(line[5:], expected[5:], rtol=0, atol=0.00501), (line, expected)
    assert fit.predict(rows).cat.codes.tolist() == answer["classes"]
    probabilities = fit.predict(rows.head(len(answer["probabilities"])), type="prob")
    assert np.allclose(probabilities, answer["probabilities"], rtol=0, atol=1e-9)
