"""Compiling each kernel once for a device, on its first use."""

import threading
from collections.abc import Iterable
from functools import partial

from ...threads import side_by_side, thread_count
from ..compiled.sources import Module
from .driver import CompiledKernel, Driver
from .notice import CompileNotice

FOLLOWERS = {
    "despike": (
        *("primal_dual", "list_patches", "moments_by_pixel", "peak_threshold", "tally", "pool", "box_passes"),
        *("profile_terms", "peak_sums", "blur", "edges", "add_profile", "flatten", "pick"),
    ),
    "histograms": ("primal_dual", "list_patches", "tally", "speeds", "pool", "update_histograms"),
}
"""What a default call goes on to need after each. They compile side by side, the slowest first."""


class Compiler:
    def __init__(self, driver: Driver, modules: Iterable[Module]) -> None:
        self._driver = driver
        self._kernels = {kernel.name: (module, kernel) for module in modules for kernel in module.kernels}
        self._compiled: dict[tuple[str, int], CompiledKernel] = {}
        self._compiling, self._notice = threading.Lock(), CompileNotice()

    def __call__(self, instantiation: str, device_id: int) -> CompiledKernel:
        if (instantiation, device_id) not in self._compiled:
            with self._compiling, self._notice.if_slow():
                self._compile_with_followers(instantiation, device_id)
        return self._compiled[instantiation, device_id]

    def _compile_with_followers(self, instantiation: str, device_id: int) -> None:
        name, _, axes = instantiation.rstrip(">").partition("<")
        kernels = [self._kernels[each][1] for each in FOLLOWERS.get(name, ())]
        followers = [each.instantiation((axes,) * len(each.template_parameters)) for each in kernels]
        threads = min(thread_count(), 1 + len(followers))
        side_by_side(partial(self._compile, device_id), [instantiation, *followers], threads)

    def _compile(self, device_id: int, instantiations: Iterable[str]) -> None:
        with self._driver.device(device_id):
            for each in instantiations:
                if (each, device_id) not in self._compiled:
                    module, _ = self._kernels[each.partition("<")[0]]
                    self._compiled[each, device_id] = self._driver.compile(module, each)
