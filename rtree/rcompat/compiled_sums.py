"""The 80-bit accumulation as a kernel."""

from rtree.base.jit import kernel, subroutine
from rtree.rcompat.extended import accumulate, add, exact_product, exact_sum, rounded, square

for step in (add, exact_product, exact_sum, rounded, square):
    subroutine(step)

compiled_accumulate = kernel(accumulate)
