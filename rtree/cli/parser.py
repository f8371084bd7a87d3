"""The command's options and help."""

import argparse
import sys
from typing import Any, NoReturn

from rtree.cli.messages import say
from rtree.models.registry import LEARNERS

MISUSED = 2

_FORMULA_HELP = 'outcome ~ predictors, in quotes: "churn ~ ." uses every other column'
_DATA_HELP = "a CSV file, a workbook, a Parquet file or folder, or a data frame in an .rds file"
_NEW_DATA_HELP = "a CSV file, a workbook, or a Parquet file or folder, with the model's columns"
_MODEL_HELP = "a file from 'rtree report --model', 'rtree fit' or rtree.save(), or R's .rds"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(
            formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **settings
        )

    def error(self, message: str) -> NoReturn:
        say("error", f"{message}. See '{self.prog} --help'.")
        sys.exit(MISUSED)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version

        print(f"rtree {version('rtree-models')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="rtree",
        description="Trees and forests with R's numbers, from CSV, Excel and Parquet files.",
        epilog="""examples:
  rtree report customers.csv "churn ~ ." -o churn.html
  rtree fit customers.csv "churn ~ . - id" -o churn.rtree
  rtree score churn.rtree new.csv -o scores.csv

'rtree COMMAND --help' describes a command.""",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(
        dest="command", required=True, metavar="COMMAND", title="commands"
    )
    for add in (_add_report, _add_fit, _add_score, _add_sql, _add_load, _add_check, _add_compile):
        add(commands)
    for command in commands.choices.values():
        command.add_argument("--traceback", action="store_true", help="show where a failure arose")
    return parser


def _add_report(commands: Any) -> None:
    command = commands.add_parser(
        "report",
        help="compare models of a two-class outcome, on one HTML page",
        usage="rtree report DATA FORMULA -o PAGE [options]",
        description="""Check the data, compare several models on held-out rows, and write what
drives the outcome as one HTML page. --model saves the one to deploy.""",
        epilog="""examples:
  rtree report customers.csv "churn ~ ." -o churn.html --cost 10 --benefit 80
  rtree report history.xlsx "churn ~ ." --group customer --time month --cost 10 \\
    --value monthly_fee --save-rate 0.3 -o churn.html --model churn.rtree""",
    )
    _add_data_and_formula(command)
    add = command.add_argument
    add("-o", "--output", metavar="PAGE", required=True, help="the HTML file to write")
    add("--model", metavar="MODEL", help="save the chosen model, calibrated and with its cutoff")
    add("--positive", metavar="CLASS", help="the event (default: yes, true or 1, else the rarer)")
    add("--keep", metavar="COLUMN", action="append", help="use a column that looks like a leak")
    add("--title", metavar="TEXT", help="the page's heading")
    add("--unit", metavar="NOUN", help="what the page calls a row, such as customer")
    add("--currency", metavar="SIGN", help="such as $ or EUR")
    add("--memory", metavar="SIZE", help="the most to load (default 1GB); more is sampled")
    add("--ntree", type=int, metavar="N", help="trees in the forest (default: 500)")
    add("--seed", type=int, metavar="N", help="makes the result repeatable")
    add("--jobs", type=int, metavar="N", help="threads to use (default: all cores)")
    add = command.add_argument_group("the test rows").add_argument
    add("--group", metavar="COLUMN", help="rows that belong together, such as a customer's")
    add("--time", metavar="COLUMN", help="test on the latest periods")
    add("--test", metavar="FILE", help="test on the rows of another file")
    add("--test-sheet", metavar="NAME", help="its sheet, if it is a workbook with several")
    add = command.add_argument_group("profit").add_argument
    add("--cost", type=float, metavar="X", help="cost of acting on one row, such as an offer")
    add("--benefit", type=float, metavar="X", help="mean gain from acting on a row with the event")
    add("--value", metavar="COLUMN", help="each row's own worth, in place of --benefit")
    add("--save-rate", type=float, metavar="X", help="share of events that acting averts, as 0.3")
    add("--capacity", type=int, metavar="N", help="the most rows that can be acted on in a period")


def _add_fit(commands: Any) -> None:
    command = commands.add_parser(
        "fit",
        help="train a model and save it",
        usage="rtree fit DATA FORMULA -o MODEL [options]",
        description="Train a model, print it, and save it for 'rtree score' or rtree.load().",
        epilog="""examples:
  rtree fit customers.csv "churn ~ . - id" -o tree.rtree --prune 1se
  rtree fit customers.csv "churn ~ . - id" -o forest.rtree -l randomForest --set ntree=200
  rtree fit customers.csv "churn ~ calls + plan" -o glm.rtree -l glm --set family=binomial""",
    )
    _add_data_and_formula(command)
    add = command.add_argument
    add("-o", "--output", metavar="MODEL", required=True, help="the model file to write")
    add(
        "-l",
        "--learner",
        choices=LEARNERS,
        default="rpart",
        metavar="NAME",
        help=f"{', '.join(LEARNERS)} (default: rpart)",
    )
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="an argument of the learner, such as maxdepth=4 or weights=COLUMN; can be repeated",
    )
    add(
        "--memory",
        metavar="SIZE",
        help="the most to load, such as 500MB (default 1GB); a larger table is streamed",
    )
    add(
        "--prune",
        metavar="RULE",
        help="prune a single tree: min or 1se by cross-validation, or a number (cp or alpha)",
    )
    add("--seed", type=int, metavar="N", help="makes the result repeatable")


def _add_score(commands: Any) -> None:
    command = commands.add_parser(
        "score",
        help="add a saved model's predictions to a file, or make a call list",
        usage="rtree score MODEL DATA [-o SCORES] [options]",
        description="""Copy each row, and add the prediction, each class's probability and, for a
single tree, the rule behind it. A report's model, or --top, gives a call list:
the probability, a flag, the expected gain and three reasons, best row first.""",
        epilog="""examples:
  rtree score churn.rtree march.parquet --top 500 -o calls.xlsx
  rtree score churn.rtree new.csv -o scores.csv
  rtree score fitted_in_r.rds new.csv -o calls.csv --sort yes""",
    )
    _add_model_and_data(command)
    add = command.add_argument
    add("-o", "--output", metavar="SCORES", help="a .csv, .xlsx or .parquet file (default: print)")
    add("--top", type=_top, metavar="N", help="keep the N best rows, or 'all' (default: capacity)")
    add("--sort", "--positive", metavar="CLASS", help="put the likeliest rows of this class first")
    add("--reasons", type=int, metavar="N", help="reasons for each row (default: 3 in a call list)")
    add("--force", action="store_true", help="score although a predictor looks broken")
    add(
        "--unseen",
        choices=("warn", "error"),
        default="warn",
        help="a level that the model never saw counts as missing (warn, the default) or is refused",
    )


def _top(text: str) -> int | str:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"give a number of rows or 'all', not {text!r}")
    return text if text == "all" else int(text)


def _add_sql(commands: Any) -> None:
    command = commands.add_parser(
        "sql",
        help="write a saved model as a query",
        usage="rtree sql MODEL [--dialect NAME] [--table NAME] [-o QUERY]",
        description="Write a query that scores every row of a table as the model does.",
        epilog="example:\n  rtree sql churn.rtree --dialect postgres --table customers",
    )
    add = command.add_argument
    add("model", metavar="MODEL", help=_MODEL_HELP)
    add(
        "--dialect", metavar="NAME", help="such as postgres, duckdb or bigquery (default: standard)"
    )
    add("--table", default="data", metavar="NAME", help="such as sales.customers (default: data)")
    add("--prefix", default="", metavar="TEXT", help="goes before the names of the new columns")
    add("-o", "--output", metavar="QUERY", help="the file to write (default: print it)")


def _add_load(commands: Any) -> None:
    command = commands.add_parser(
        "load",
        help="write SQL that puts a file into a new table, for that query",
        usage="rtree load MODEL DATA --dialect NAME [--table NAME] [-o SCRIPT] [options]",
        description="""Write SQL that makes a table of a file, read as 'rtree score' reads it: with
the model's column names, plain numbers and dates. A table that exists is left alone.""",
        epilog="""example:
  rtree load churn.rtree march.csv --dialect postgres --table customers | psql""",
    )
    _add_model_and_data(command)
    add = command.add_argument
    add("--dialect", choices=("postgres", "duckdb", "sqlite"), required=True, help="the database")
    add("--table", default="data", metavar="NAME", help="such as sales.customers (default: data)")
    add("-o", "--output", metavar="SCRIPT", help="the file to write (default: print it)")
    add("--force", action="store_true", help="load although a predictor looks broken")


def _add_check(commands: Any) -> None:
    command = commands.add_parser(
        "check",
        help="see whether a model still suits new rows, and keeps its promise",
        usage="rtree check MODEL DATA [options]",
        description="""Compare each predictor with the training rows. If the file has outcomes,
compare the AUC, calibration and profit with what the report's test promised.
The exit status is 3 if a predictor is broken or the model has become worse.""",
        epilog="example:\n  rtree check churn.rtree march_with_outcomes.csv",
    )
    _add_model_and_data(command)
    add = command.add_argument
    add("--positive", metavar="CLASS", help="the event, if the model does not name its own")


def _add_compile(commands: Any) -> None:
    command = commands.add_parser(
        "compile",
        help="compile every kernel now, so that no first call waits",
        description="""Compile every kernel, on all cores, for an image or a shared installation.
The code goes into the package's folder, and runs on any processor of this family.""",
    )
    command.add_argument(
        "--native", action="store_true", help="use all that this processor has, and suit no other"
    )


def _add_data_and_formula(command: argparse.ArgumentParser) -> None:
    command.add_argument("data", metavar="DATA", help=_DATA_HELP)
    command.add_argument("formula", metavar="FORMULA", help=_FORMULA_HELP)
    _add_file_options(command, for_model=False)


def _add_model_and_data(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", metavar="MODEL", help=_MODEL_HELP)
    command.add_argument("data", metavar="DATA", help=_NEW_DATA_HELP)
    _add_file_options(command, for_model=True)


def _renaming(text: str) -> tuple[str, str]:
    header, _, name = (part.strip() for part in text.rpartition("="))
    if not header or not name:
        raise argparse.ArgumentTypeError(f"give HEADER=NAME, as in 'Fee (EUR)=fee', not {text!r}")
    return header, name


def _add_file_options(command: argparse.ArgumentParser, for_model: bool) -> None:
    add = command.add_argument_group(
        "reading DATA", "These are worked out from the file. A message says when one is needed."
    ).add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or by number from 1")
    add("--sep", metavar="SIGN", help="the separator; 'tab' for a tab")
    add("--dec", metavar="SIGN", help="the decimal mark: . or ,")
    add("--quote", metavar="SIGN", help="the quotation mark; '' for none")
    add("--encoding", metavar="NAME", help="such as cp1252 or gbk (default: utf-8)")
    add(
        "--earliest-year", type=int, metavar="YEAR", help="the first that a two-digit year can mean"
    )
    add("--skip", type=int, metavar="N", help="lines above the header")
    add("--nrows", type=int, metavar="N", help="rows to read")
    add("--na", action="append", metavar="TEXT", help="a cell that means missing (default: NA)")
    add("--text", action="append", default=[], metavar="COLUMN", help="read a column as text")
    if for_model:
        add(
            "--rename",
            type=_renaming,
            action="append",
            default=[],
            metavar="HEADER=NAME",
            help="the model's name for a column that DATA calls something else; can be repeated",
        )
    for option, name, value, meaning in (
        ("--day-first", "dayfirst", True, "01/02/2024 is in February"),
        ("--month-first", "dayfirst", False, "01/02/2024 is in January"),
        ("--header", "header", True, "the first row holds names, and every later one data"),
        ("--no-header", "header", False, "there are no names: columns are V1, V2, ..."),
    ):
        add(option, dest=name, action="store_const", const=value, help=meaning)
