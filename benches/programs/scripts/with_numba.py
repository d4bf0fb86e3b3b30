from typing import Any

import numpy

# numba-cuda still uses this name, which newer NumPy lacks.
vars(numpy).setdefault("row_stack", numpy.vstack)
from numba import cuda


def double(values: Any) -> None:
    values[cuda.grid(1)] *= 2


values = cuda.to_device(numpy.arange(32, dtype="f4"))
cuda.jit(double)[1, 32](values)
print(values.copy_to_host().tolist())
