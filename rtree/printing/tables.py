"""R's printing of matrices and vectors. Each function returns lines joined by newlines."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from rtree.rcompat.number_format import Side, display_width, format_numbers, pad

LINE_WIDTH = 80


class Printout(str):
    """Text that shows as itself at a prompt or in a notebook, without quotes or escapes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def format_matrix(
    values: ArrayLike,
    row_names: Sequence[str],
    column_names: Sequence[str],
    digits: int = 7,
    *,
    titles: tuple[str, str] | None = None,
    missing: str = "NA",
) -> str:
    """Print ``values[row, column]`` as R prints a numeric matrix: each column in its own layout.

    >>> print(format_matrix([[50, 0.5], [3, 0.125]], ["yes", "no"], ["n", "error"]))
         n error
    yes 50 0.500
    no   3 0.125
    """
    matrix = np.asarray(values, np.float64).reshape(len(row_names), len(column_names))
    columns = [format_numbers(column, digits, missing=missing) for column in matrix.T]
    return format_text_matrix(columns, row_names, column_names, titles=titles)


def format_text_matrix(
    columns: Sequence[Sequence[str]],
    row_names: Sequence[str],
    column_names: Sequence[str],
    *,
    right: bool = True,
    titles: tuple[str, str] | None = None,
) -> str:
    """Print columns of text as R prints a matrix or data frame, in blocks that fit the line.

    `right` aligns the cells as numbers are aligned. `titles` names the rows and the columns, as
    in a two-way table.
    """
    side: Side = "left" if right else "right"
    stubs = aligned(["", *row_names], "right")
    if titles:
        indent = " " * max(2, display_width(titles[0]) - len(stubs[0]))
        stubs = aligned([titles[0], *(indent + name for name in row_names)], "right")
    stub_width = display_width(stubs[0])
    headed = [
        aligned([name, *cells], side) for name, cells in zip(column_names, columns, strict=True)
    ]
    lines = []
    for block in _blocks(headed, stub_width):
        if titles:
            lines.append(" " * stub_width + titles[1])
        lines.extend(map(" ".join, zip(stubs, *block, strict=True)))
    return "\n".join(lines)


def format_named_vector(values: ArrayLike, names: Sequence[str], digits: int = 7) -> str:
    """Print numbers under their names, as R prints a named vector."""
    return format_named_texts(format_numbers(values, digits), names)


def format_named_texts(texts: Sequence[str], names: Sequence[str]) -> str:
    """Print text under its names, as R prints a named vector without quotes."""
    width = max(map(display_width, [*texts, *names]), default=0)
    per_line = max(LINE_WIDTH // (width + 1), 1)
    return "\n".join(
        "".join(pad(text, width, "left") + " " for text in row[first : first + per_line])
        for first in range(0, len(names), per_line)
        for row in (names, texts)
    )


def format_character_vector(texts: Sequence[str]) -> str:
    """Print text as R's ``print(texts, quote = FALSE)``: each line starts with ``[position]``."""
    if len(texts) == 0:
        return "character(0)"
    cells = aligned(texts, "right")
    marker_width = len(f"[{len(cells)}]")
    per_line = max((LINE_WIDTH - marker_width) // (display_width(cells[0]) + 1), 1)
    return "\n".join(
        " ".join([f"[{first + 1}]".rjust(marker_width), *cells[first : first + per_line]])
        for first in range(0, len(cells), per_line)
    )


def format_dropped(n_rows: int) -> str:
    return f"({n_rows} observation{'s' * (n_rows != 1)} deleted due to missingness)"


def aligned(texts: Sequence[str], side: Side = "right") -> list[str]:
    width = max(map(display_width, texts), default=0)
    return [pad(text, width, side) for text in texts]


def _blocks(columns: list[list[str]], stub_width: int) -> Iterator[list[list[str]]]:
    """Group columns so that each group fits a line beside the row names."""
    block: list[list[str]] = []
    used = stub_width
    for column in columns:
        width = display_width(column[0]) + 1
        if block and used + width >= LINE_WIDTH:
            yield block
            block, used = [], stub_width
        block.append(column)
        used += width
    yield block
