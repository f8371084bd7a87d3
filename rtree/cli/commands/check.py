"""`rtree check`."""

from argparse import Namespace

from rtree.cli.files import load_model, new_data
from rtree.cli.messages import show
from rtree.scoring.checking import check_table

PROBLEM_FOUND = 3


def run(arguments: Namespace) -> int:
    model = load_model(arguments.model)
    with new_data(arguments, model) as table:
        found = check_table(model, table, arguments.positive)
    show(repr(found))
    return 0 if found.ok else PROBLEM_FOUND
