"""`rtree sql`."""

import sys
from argparse import Namespace

import rtree as rt
from rtree.cli.files import check_outputs, load_model
from rtree.cli.messages import show
from rtree.files.atomic import atomic_write


def run(arguments: Namespace) -> None:
    check_outputs([arguments.output], [arguments.model])
    model = load_model(arguments.model)
    query = rt.to_sql(model, arguments.table, arguments.dialect, prefix=arguments.prefix)
    # In the terminal's encoding, a level could lose a letter and so match no row.
    text = f"{query.rstrip()}\n".encode()
    if arguments.output is None:
        sys.stdout.buffer.writelines(text.splitlines(keepends=True))
        return
    with atomic_write(arguments.output) as file:
        file.write(text)
    show(f"Wrote {arguments.output}")
