"""Names for the kinds of array that the engine passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Complexes = NDArray[np.complex64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
