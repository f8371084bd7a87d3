"""Names for the array types that pass between Python and the kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
# Kernels read a record's fields as attributes, which numpy's own types cannot express.
Record = Any
Records = NDArray[Any]
