"""How the parts of the loader refuse a file."""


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
