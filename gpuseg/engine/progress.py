"""What a run tells along the way, and why it ended."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from ..backends.protocol import Array
from ..caching import lazy
from ..image.picture import Frame
from ..models.energy import Evidence, written_out

Reason: TypeAlias = Literal["rested", "no object", "hint only", "cycle", "max_iter", "callback"]


class Iteration(NamedTuple):
    """One outer iteration in `Result.history`."""

    energy: float
    """Force plus boundary, in pixel faces. The force is refitted each time, so this can rise."""
    changed: int
    """Pixels that changed side."""
    cell: int
    """The side, in pixels, of the cells that it moved."""


@dataclass(frozen=True, eq=False)
class State:
    """What a callback gets after each outer iteration. An array is copied out only when it is read.

    Attributes
    ----------
    n_iter : int
        Outer iterations so far, counting this one.
    energy, changed, cell
        As in `Iteration`.
    """

    n_iter: int
    energy: float
    changed: int
    cell: int
    _frame: Frame = field(repr=False)
    _mask: Array = field(repr=False)
    _evidence: Evidence = field(repr=False)

    @lazy
    def mask(self) -> Any:
        """The object after this iteration."""
        return self._layer(self._mask)

    @lazy
    def force(self) -> Any:
        """The model's force that led to it, negative inside."""
        return self._layer(written_out(self._evidence.force))

    @lazy
    def ambiguous_region(self) -> Any:
        """Where `AmbiguousRegions` fitted local Gaussians. None for other models."""
        region = self._evidence.details.get("ambiguous_region")
        return None if region is None else self._layer(region)

    @lazy
    def densities(self) -> Any:
        """``(2, bins)``: the inside and outside densities behind the force. None if the model has none."""
        densities = self._evidence.details.get("densities")
        return None if densities is None else self._frame.give_back(densities.copy())

    def _layer(self, part: Array) -> Any:
        with self._frame.backend.device_of(part):
            return self._frame.give_back(self._frame.whole(part.copy()))


Observer: TypeAlias = Callable[[State], object]


@dataclass
class Log:
    """The outer iterations of one call, through all its descents."""

    most: int | None = None
    observers: Sequence[Observer] = ()
    history: list[Iteration] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        return len(self.history) == self.most

    def record(self, iteration: Iteration, frame: Frame, mask: Array, evidence: Evidence) -> bool:
        """Whether an observer asks to stop."""
        self.history.append(iteration)
        state = State(len(self.history), *iteration, frame, mask, evidence)
        verdicts = [observer(state) for observer in self.observers]
        return any(verdicts)
