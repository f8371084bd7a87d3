"""What each command does. Each takes the parsed arguments."""

import ast
import inspect
import os
import sys
from argparse import Namespace
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

import rtree as rt
from rtree.base.errors import ArgumentError, FileError
from rtree.base.messages import counted
from rtree.cli.ranking import ranking_tree
from rtree.files.atomic import as_path, atomic_write, check_writable
from rtree.files.cells.options import CsvOptions
from rtree.files.scoring import check_tells_rows_apart, score_file
from rtree.formulas.syntax import parse
from rtree.models.fit import Fit
from rtree.models.registry import LEARNERS

R_SUFFIXES = (".rds", ".rda", ".rdata")
# With one of these, the user has chosen how rpart's splits are judged.
SIZE_SETTINGS = {"cp", "parms", "control", "xval"}
R_WORDS = {"TRUE": True, "FALSE": False, "true": True, "false": False, "NULL": None}


def report(arguments: Namespace) -> None:
    _check_output(arguments.output, arguments.data)
    data = _training_data(arguments)
    options = {
        name: getattr(arguments, name)
        for name in ("positive", "keep", "cost", "benefit", "title", "ntree", "seed")
        if getattr(arguments, name) is not None
    }
    result = rt.report(arguments.formula, data, arguments.output, n_jobs=arguments.jobs, **options)
    _show(f"{result}\nWrote {arguments.output}")


def fit(arguments: Namespace) -> None:
    _check_output(arguments.output, arguments.data)
    learner = LEARNERS[arguments.learner]
    parameters = inspect.signature(learner.function).parameters
    settings = dict(map(_setting, arguments.set))
    if "seed" in parameters:
        settings.setdefault("seed", arguments.seed)
    rule = None if arguments.prune is None else _value(arguments.prune)
    if rule is not None and not hasattr(learner.fit_class, "prune"):
        raise ArgumentError(f"--prune applies to a single tree, not to {learner.name}.")
    grow = partial(learner.function, arguments.formula, data=_training_data(arguments), **settings)
    model: Any = grow()
    has_cp_table = hasattr(learner.fit_class, "cptable")
    if rule is not None:
        how = {"cp": rule} if has_cp_table else {"alpha": rule, "seed": arguments.seed}
        model = model.prune(**how)
    if has_cp_table and rule in (None, "min", "1se") and not settings.keys() & SIZE_SETTINGS:
        seed = 1 if settings["seed"] is None else settings["seed"]
        model = ranking_tree(model, partial(grow, seed=seed), rule or "min")
    check_tells_rows_apart(model)
    rt.save(model, arguments.output)
    _show(f"{model!r}\nWrote {arguments.output}")


def score(arguments: Namespace) -> None:
    if arguments.output is not None:
        _check_output(arguments.output, arguments.model, arguments.data)
    is_from_r = _is_from_r(arguments.model)
    model = _read_from_r(arguments.model, Fit, "model") if is_from_r else rt.load(arguments.model)
    content, n_rows, n_unscored = score_file(
        model,
        arguments.data,
        _csv_options(arguments),
        as_text=arguments.text,
        sort=arguments.sort,
        unseen=arguments.unseen,
    )
    if arguments.output is None:
        # An unbuffered stream may take only part of one large write, and not say so.
        sys.stdout.buffer.writelines(content.encode().splitlines(keepends=True))
        return
    with atomic_write(arguments.output) as file:
        # Excel takes UTF-8 for a legacy encoding unless it begins with a byte-order mark.
        file.write(content.encode("utf-8" if content.isascii() else "utf-8-sig"))
    unscored = f", {n_unscored:,} of them without a score" if n_unscored else ""
    _show(f"Wrote {counted(n_rows, 'row')} to {arguments.output}{unscored}")


def _check_output(output: str, *inputs: str) -> None:
    check_writable(output)
    target = as_path(output)
    for source in map(as_path, inputs):
        if target.exists() and source.exists() and os.path.samefile(target, source):
            raise FileError(f"The output would replace the input {source}. Give -o another name.")


def _training_data(arguments: Namespace) -> pd.DataFrame:
    parse(arguments.formula)  # before a large file is read, in case it is mistyped
    if _is_from_r(arguments.data):
        data: pd.DataFrame = _read_from_r(arguments.data, pd.DataFrame, "data frame")
        return data
    classes = dict.fromkeys(arguments.text, "character")
    return rt.read_csv(arguments.data, colClasses=classes, **asdict(_csv_options(arguments)))


def _csv_options(arguments: Namespace) -> CsvOptions:
    names = ("header", "quote", "dec", "nrows", "skip", "dayfirst", "earliest_year", "encoding")
    return CsvOptions(
        sep="\t" if arguments.sep in ("tab", "\\t") else arguments.sep,
        na_strings=arguments.na and tuple(arguments.na),
        **{name: getattr(arguments, name) for name in names},
    )


def _is_from_r(path: str) -> bool:
    return path.lower().endswith(R_SUFFIXES)


def _read_from_r(path: str, kind: type, noun: str) -> Any:
    content = rt.readRDS(path)
    objects = content.values() if isinstance(content, dict) else [content]
    found = [held for held in objects if isinstance(held, kind)]
    if len(found) != 1:
        raise FileError(f"{path} holds {counted(len(found), noun)}. Save just one with saveRDS().")
    return found[0]


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    name = name.strip().replace(".", "_")
    if not equals or name in ("formula", "data", "x"):
        raise ArgumentError(
            f"--set takes one of the learner's options, as in maxdepth=4: {text!r}."
        )
    return name, _value(value.strip())


def _value(text: str) -> Any:
    """Read a number, TRUE, or a list or dict as Python writes them. Anything else is text."""
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError):
        return R_WORDS.get(text, text)


def _show(text: str) -> None:
    """Print text, though the terminal may lack some of its letters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))
