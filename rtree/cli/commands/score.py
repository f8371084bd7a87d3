"""`rtree score`."""

from argparse import Namespace

from rtree.base.messages import counted
from rtree.cli.files import check_outputs, file_or_screen, load_model, new_data
from rtree.cli.messages import show
from rtree.files.atomic import as_path
from rtree.files.csv.separator import SEPARATORS
from rtree.files.csv.writing import write_csv
from rtree.files.writing import check_output, holds_types, write_batches
from rtree.scoring.scores import Scores


def run(arguments: Namespace) -> None:
    output = arguments.output
    check_outputs([output], [arguments.model, arguments.data])
    if output is not None:
        check_output(output)
    model = load_model(arguments.model)
    with new_data(arguments, model) as table:
        options = {name: getattr(arguments, name) for name in ("top", "reasons", "unseen", "force")}
        scores = Scores(model, table, positive=arguments.sort, **options)
        with scores.inputs.reported():
            sep = table.sep if table.sep in SEPARATORS else ","
            if output is None:
                with file_or_screen(None) as screen:
                    write_csv(screen, scores.tables(False), sep, table.dec)
                return
            check_output(output, scores.most_rows)
            tables = scores.tables(holds_types(output), as_path(output).absolute().parent)
            write_batches(output, tables, sep, table.dec, scores.number_formats)
    show(f"Wrote {counted(scores.n_rows, 'row')} to {output}{scores.describe()}")
