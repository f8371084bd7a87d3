"""`rtree load`."""

from argparse import Namespace

from rtree.base.messages import counted
from rtree.cli.files import check_outputs, file_or_screen, load_model, new_data
from rtree.cli.messages import show
from rtree.scoring.inputs import Inputs
from rtree.scoring.loading import load_statements
from rtree.sql.dialects import find_dialect


def run(arguments: Namespace) -> None:
    check_outputs([arguments.output], [arguments.model, arguments.data])
    model, dialect = load_model(arguments.model), find_dialect(arguments.dialect)
    with new_data(arguments, model) as table:
        inputs = Inputs(model, table)
        statements = load_statements(inputs, arguments.table.split("."), dialect, arguments.force)
        with inputs.reported(), file_or_screen(arguments.output) as file:
            for statement in statements:
                file.write(statement.encode())
    if arguments.output is not None:
        show(f"Wrote {counted(inputs.n_rows, 'row')} to {arguments.output}")
