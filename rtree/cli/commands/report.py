"""`rtree report`."""

from argparse import Namespace

import rtree as rt
from rtree.base.errors import ArgumentError
from rtree.cli.files import check_outputs, test_data, training_source
from rtree.cli.messages import show

OPTIONS = (
    *("positive", "keep", "group", "time", "title", "unit", "currency", "ntree", "seed"),
    *("cost", "benefit", "value", "save_rate", "capacity", "memory"),
)


def run(arguments: Namespace) -> None:
    page, model = arguments.output, arguments.model
    check_outputs([page, model], [arguments.data, arguments.test])
    if arguments.test_sheet is not None and arguments.test is None:
        raise ArgumentError("--test-sheet needs --test, which names the workbook.")
    options = {name: own for name in OPTIONS if (own := getattr(arguments, name)) is not None}
    if arguments.test is not None:
        options["test"] = test_data(arguments)
    with training_source(arguments) as data:
        result = rt.report(arguments.formula, data, page, n_jobs=arguments.jobs, **options)
    if model is not None:
        rt.save(result.model, model)
    show(f"{result}\nWrote {page}{'' if model is None else f' and {model}'}")
