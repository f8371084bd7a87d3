"""The mean of the responses of each new row's nearest neighbours."""

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.jit import kernel

# R parity: a row whose squared distance is this near to the kth's is a neighbour too.
TIE_RATIO = 1 + 1e-4
ROWS_PER_BLOCK = 512  # Their distances stay in the nearest cache while each predictor is added.


@kernel
def neighbours_means(points: Floats, responses: Floats, k: int, new: Floats, means: Floats) -> None:
    """Fill ``means[new row, class]`` with shares of votes or, if it has one column, with means.

    `points` is [predictor, row], and `new` is [row, predictor].
    """
    n_rows = len(responses)
    block, smallest = np.empty(ROWS_PER_BLOCK), np.empty(k)
    # The rows that were near enough when they were met. Later ones may push them out.
    candidates, distances = np.empty(n_rows, np.int64), np.empty(n_rows)
    for own in range(len(new)):
        smallest[:] = np.inf
        reach, n_candidates = np.inf, 0
        for start in range(0, n_rows, ROWS_PER_BLOCK):
            block[:] = 0
            size = min(ROWS_PER_BLOCK, n_rows - start)
            for predictor in range(len(points)):
                values, centre = points[predictor, start : start + size], new[own, predictor]
                for at in range(size):
                    block[at] += (values[at] - centre) * (values[at] - centre)
            for at in range(size):
                if block[at] <= reach:
                    candidates[n_candidates], distances[n_candidates] = start + at, block[at]
                    n_candidates += 1
                    place = k - 1
                    while place and block[at] < smallest[place - 1]:
                        smallest[place] = smallest[place - 1]
                        place -= 1
                    smallest[place] = min(smallest[place], block[at])
                    reach = TIE_RATIO * smallest[k - 1]
        means[own, :] = n_neighbours = 0
        for at in range(n_candidates):
            if distances[at] <= reach:
                n_neighbours += 1
                if means.shape[1] == 1:
                    means[own, 0] += responses[candidates[at]]
                else:
                    means[own, int(responses[candidates[at]])] += 1
        for column in range(means.shape[1]):
            means[own, column] /= n_neighbours
