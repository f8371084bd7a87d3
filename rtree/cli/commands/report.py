"""`rtree report`."""

from argparse import Namespace

import rtree as rt
from rtree.cli.files import check_outputs, training_data
from rtree.cli.messages import show


def run(arguments: Namespace) -> None:
    check_outputs([arguments.output], [arguments.data])
    data = training_data(arguments)
    options = {
        name: getattr(arguments, name)
        for name in ("positive", "keep", "cost", "benefit", "title", "ntree", "seed")
        if getattr(arguments, name) is not None
    }
    result = rt.report(arguments.formula, data, arguments.output, n_jobs=arguments.jobs, **options)
    show(f"{result}\nWrote {arguments.output}")
