"""One face for every way to segment a case, whether gpuseg's or a peer's."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import gpuseg
from gpuseg.backends.protocol import Array

from .cases import Case
from .devices import GPU, HOST, Device, device_of


@dataclass(frozen=True)
class Method:
    name: str
    segment: Callable[[Case], Array]
    module: str
    """What it has to import."""
    accepts: Callable[[Case], bool] = lambda case: True
    knows_side: bool = False
    """Whether it says which of its two regions is the object."""
    device: Device = HOST
    from_host: bool = False
    """Whether the image starts, and the mask ends, in host memory."""

    def obstacle(self) -> str | None:
        """Why it cannot run here, if it cannot."""
        if self.device is GPU and "cuda" not in gpuseg.available_backends():
            return "it needs a GPU"
        try:
            importlib.import_module(self.module)
        except ImportError:
            return f"{self.module} cannot be imported"
        return None

    def prepare(self, case: Case) -> Callable[[], Array]:
        """The call to time."""
        image = case.image if self.from_host else self.device.put(case.image)
        return partial(self.segment, replace(case, image=image))

    def score(self, case: Case, mask: Array) -> float:
        """Dice, for the better of the two regions if the method does not choose."""
        mask = self.device.get(mask).astype(bool)
        sides = [mask] if self.knows_side else [mask, ~mask]
        return max(case.dice(case.confine(side)) for side in sides)


def gpuseg_on(backend: str, from_host: bool = False, **options: Any) -> Method:
    def segment(case: Case) -> Array:
        channel_axis = -1 if case.is_colour else None
        return gpuseg.segment(
            case.image, channel_axis=channel_axis, backend=backend, **case.hints, **options
        ).mask

    name = f"gpuseg {backend}" + ", from host memory" * from_host
    return Method(name, segment, "gpuseg", knows_side=True, device=device_of(backend), from_host=from_host)


def runnable(methods: list[Method]) -> tuple[list[Method], list[str]]:
    """Those that can run here, and a sentence about each of the others."""
    obstacles = {method: method.obstacle() for method in methods}
    return (
        [method for method in methods if not obstacles[method]],
        [f"Skipped {method.name}: {obstacle}." for method, obstacle in obstacles.items() if obstacle],
    )
