"""`rtree sql`."""

from argparse import Namespace

import rtree as rt
from rtree.cli.files import check_outputs, file_or_screen, load_model
from rtree.cli.messages import show


def run(arguments: Namespace) -> None:
    check_outputs([arguments.output], [arguments.model])
    model = load_model(arguments.model)
    query = rt.to_sql(model, arguments.table, arguments.dialect, prefix=arguments.prefix)
    # In the terminal's encoding, a level could lose a letter and so match no row.
    with file_or_screen(arguments.output) as file:
        file.write(f"{query.rstrip()}\n".encode())
    if arguments.output is not None:
        show(f"Wrote {arguments.output}")
