"""The names of a table's columns, and which of its first rows holds them."""

import re
from collections import Counter
from typing import NamedTuple

from rtree.base.errors import FileError, warn
from rtree.columns.levels import tidy
from rtree.files.cells.numbers import is_number
from rtree.files.cells.options import CsvOptions

ROWS_TO_JUDGE_BY = 20


class Row(NamedTuple):
    cells: list[str]
    line: int  # where it begins, from 1
    last_line: int
    typed: str = ""  # with its quotes and separators

    @property
    def n_filled(self) -> int:
        return sum(map(bool, self.cells))


def find_header(rows: list[Row], options: CsvOptions) -> tuple[list[str], int]:
    """From the first rows that hold something, return the names and the lines above the data."""
    if options.header is False:
        return [f"V{at + 1}" for at in range(max(len(r.cells) for r in rows))], rows[0].line - 1
    first, *rows = rows[_count_title_rows(rows) if options.skip is None else 0 :]
    header = list(map(tidy, first.cells))
    if _has_row_names(header, rows):
        warn(
            "The header has one cell fewer than the rows. As in R, the first column is taken to "
            "be row names; it is called 'X'. If another column lacks its name, mend the header."
        )
        header = ["", *header]
    if options.header is None and (numbers := list(filter(is_number, header))):
        years = sorted({name for name in numbers if re.fullmatch(r"(19|20)\d\d", name)})
        above = [header[at] for at in numeric_columns(rows) if at < len(header) and header[at]]
        if above and all(map(is_number, above)) and not (len(years) > 1 and years == numbers):
            raise FileError(
                f"Line {first.line} has numbers above the columns of numbers, so it could be "
                "names or data. Pass header=False if it is data, or header=True."
            )
    return header, first.last_line


def unique_names(header: list[str]) -> list[str]:
    """Name unnamed columns X and repeated ones a.1, a.2, as R does."""
    taken, repeats = set(header), dict.fromkeys([*header, "X"], 0)
    names: dict[str, None] = {}
    for given in header:
        name = stem = given or "X"
        while name in names or (name != given and name in taken):
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = None
    return list(names)


def numeric_columns(rows: list[Row]) -> set[int]:
    votes: Counter[int] = Counter()
    for row in rows[:ROWS_TO_JUDGE_BY]:
        for at, cell in enumerate(row.cells):
            votes[at] += 1 if is_number(cell) else -(cell not in ("", "NA"))
    return set(+votes)


def _count_title_rows(rows: list[Row]) -> int:
    """Return the header's place. Above it are only comments, and lines that fill few columns."""
    width = Counter(row.n_filled for row in reversed(rows)).most_common(1)[0][0]
    n_cells = len(rows[-1].cells)

    def is_comment(row: Row) -> bool:
        return row.cells[0].startswith("#") and len(row.cells) != n_cells

    def is_title(row: Row) -> bool:
        is_sparse = row.n_filled < max(min(width, 2), 0.6 * width)
        return is_sparse or len(row.cells) == 1 < n_cells or is_comment(row)

    if not (at := next((at for at, row in enumerate(rows) if not is_title(row)), 0)):
        return 0
    above, header, skip = rows[at - 1], rows[at], rows[at].line - 1
    numeric = numeric_columns(rows[at + 1 :])
    if len(above.cells) >= max(len(header.cells) - 1, 2) and numeric & numeric_columns([header]):
        return at - 1  # It leaves some columns unnamed.
    # Without numbers, nothing but its shape tells a title from a header.
    is_close = not numeric and above.last_line == skip and not is_comment(above)
    if is_close and len(above.cells) >= width and (width == 2 or above.n_filled > 1):
        raise FileError(
            f"Line {skip} or {skip + 1} could be the header. Pass skip={skip - 1} or skip={skip}."
        )
    if is_close or any(row.n_filled > 1 and not is_comment(row) for row in rows[:at]):
        warn(
            f"Took line {skip + 1} as the header, and left out the lines above it. "
            f"To confirm that, pass skip={skip}."
        )
    return at


def _has_row_names(header: list[str], rows: list[Row]) -> bool:
    """Tell whether each row has a name before its cells, as R's write.table leaves it."""
    names = [row.cells[0] for row in rows if len(row.cells) == len(header) + 1]
    if len(set(names)) < len(rows) or not any(row.cells[-1] for row in rows):
        return False
    return (
        all(row.typed.startswith('"') for row in rows)
        or (len(rows) > 2 and names == [str(n + 1) for n in range(len(rows))])
        or (len(rows) > 1 and not any(map(is_number, names)))
    )
