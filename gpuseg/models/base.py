"""What the loop asks of a model."""

from abc import ABC, abstractmethod

from ..backends.protocol import Array
from ..engine.energy import Energy
from ..image.problem import Problem
from ..starts import block_start


class Model(ABC):
    """A way to tell two regions apart. It holds settings and no state."""

    @property
    def is_global(self) -> bool:
        """Whether one small set of statistics gives every pixel's force, so that it can be frozen."""
        return False

    def find_start(self, problem: Problem) -> Array | None:
        """A first mask, or None if the image shows no object."""
        return block_start(problem)

    @abstractmethod
    def energy(self, problem: Problem, start: Array) -> Energy:
        """What to minimise, setting out from `start`."""
