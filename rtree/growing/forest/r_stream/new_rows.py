"""The classes of new rows, as R's ``predict`` decides them."""

from rtree.base.arrays import Floats
from rtree.base.jit import kernel
from rtree.growing.forest.r_stream.tie_breaking import choose_class
from rtree.rcompat.stream import Stream


@kernel
def draw_classes(stream: Stream, scores: Floats, classes: Floats) -> None:
    """Write the class with the top ``scores[row, class]``, breaking ties at random."""
    for row in range(len(classes)):
        classes[row] = choose_class(stream, scores[row], False)
