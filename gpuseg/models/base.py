"""What the search asks of a model."""

from abc import ABC, abstractmethod
from typing import ClassVar

from ..backends.protocol import Array
from ..image.problem import Problem
from .energy import Energy
from .starts import block_start


class Model(ABC):
    """A way to tell two regions apart. It holds settings and no state."""

    has_bounded_reach: ClassVar[bool] = True
    """Whether a pixel's force needs only its surroundings, so that it can be fitted and run by blocks."""
    knows_side: ClassVar[bool] = False
    """Whether its force says which region is the object. If not, the two can trade places on the way."""
    expects_object: ClassVar[bool] = True
    """Whether a mask that has dwindled to nothing is a failure, rather than an answer."""

    def find_start(self, problem: Problem) -> Array | None:
        """A first mask, or None if the image shows no object."""
        return block_start(problem)

    @abstractmethod
    def energy(self, problem: Problem, start: Array) -> Energy | None:
        """What to minimise, setting out from `start`. None if the image gives the model nothing to go by."""
