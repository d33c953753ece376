"""The kinds of array that every family of operations speaks of."""

from typing import Any, Final, NamedTuple, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = Any
"""An array on a backend: NumPy's or CuPy's."""

HostArray: TypeAlias = NDArray[Any]


class Label:
    """What a pixel may become. The first three are the codes of ``seeds``."""

    # Plain integers, since NumPy widens a byte array to compare it with an IntEnum.
    FREE: Final = 0
    OBJECT: Final = 1
    BACKGROUND: Final = 2
    IGNORED: Final = 3


class Lookup(NamedTuple):
    """The force ``table[bins]``, never written out."""

    table: Array
    bins: Array


Force: TypeAlias = Array | Lookup
