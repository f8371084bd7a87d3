"""How the checks on a loaded file refuse it."""

import numpy as np

from rtree.base.arrays import Floats, Ints


class Damaged(Exception):
    """The content is not a sound model. The message is a clause that says what is wrong."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Damaged(problem)


def require_shapes(record: object, **shapes: tuple[int, ...]) -> None:
    """Check the shapes of a record's arrays. One that may be None passes if it is."""
    for field, shape in shapes.items():
        array = getattr(record, field)
        require(array is None or array.shape == shape, f"{field} has the wrong shape")


def check_codes(codes: Floats | Ints, count: int, what: str, lowest: int = 0) -> None:
    in_range = codes.size == 0 or lowest <= codes.min() <= codes.max() < count
    is_whole = codes.dtype.kind != "f" or (codes == np.floor(codes)).all()
    require(in_range and is_whole, f"{what} is out of range")
