"""Each operation of each backend."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

from benchmarks.kernels import FAMILY_OF, Operands, arrays_in, call_of
from gpuseg.backends import select_backend


@pytest.fixture(scope="session")
def operands(backend: str, quick: bool) -> Operands:
    return Operands(select_backend(backend), (64, 64) if quick else (2048, 2048))


@pytest.mark.parametrize("operation", FAMILY_OF)
def test_kernel(timed: Callable[..., Any], operands: Operands, operation: str) -> None:
    call = call_of(operation, operands)
    result = timed(call.run, group=FAMILY_OF[operation])
    # NaN takes other paths than real data does, so its time would mean nothing.
    for array in arrays_in((call.arguments, result)):
        host = array if isinstance(array, np.ndarray) else operands.backend.to_host(array)
        assert not np.isnan(host).any()
