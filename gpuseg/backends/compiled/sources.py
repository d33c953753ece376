"""Read the kernel files, and the signatures of the kernels in them."""

import functools
import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

Target = Literal["gpu", "cpu"]
"""The folder of the kernels and headers that only one kind of processor has."""

TEMPLATE_ARGUMENTS = {"D": ("2", "3"), "Real": ("float", "double")}
"""What each template parameter can be."""

DTYPES: dict[str, type[np.generic]] = {
    "bool": np.bool_,
    "Byte": np.uint8,
    "int": np.int32,
    "Index": np.int64,
    "float": np.float32,
    "double": np.float64,
    "Shape<D>": np.int64,
    "PerAxis<D>": np.float32,
    "Lines": np.int64,
}
"""The types that a kernel can take, besides ``Real``. The last three are structs of such numbers."""

_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
_KERNEL = re.compile(
    r"^(?:template <(.*)>\s+)?__global__ void (?:FEW_REGISTERS\s+)?(\w+)\(([^)]*)\)", re.MULTILINE
)
_PARAMETER = re.compile(r"(?:const )?([\w<>]+)(\*)? (\w+)")


@dataclass(frozen=True)
class Parameter:
    """A number, a struct of numbers, or a pointer to an array of numbers."""

    name: str
    type_name: str
    is_array: bool

    @property
    def is_per_axis(self) -> bool:
        return self.type_name.endswith("<D>")

    @property
    def is_struct(self) -> bool:
        return self.is_per_axis or self.type_name == "Lines"


@dataclass(frozen=True)
class Kernel:
    """A ``__global__`` function, which may be a template."""

    name: str
    parameters: tuple[Parameter, ...]
    template_parameters: tuple[str, ...]

    def instantiation(self, template_arguments: tuple[str, ...]) -> str:
        return f"{self.name}<{', '.join(template_arguments)}>" if template_arguments else self.name


@dataclass(frozen=True, eq=False)
class Module:
    """A kernel file with its headers inlined: CuPy's disk cache would not see a change in a header."""

    name: str
    source: str
    kernels: tuple[Kernel, ...]

    @classmethod
    def parse(cls, name: str, source: str, target: Target = "gpu") -> "Module":
        kernels = tuple(
            Kernel(
                kernel,
                tuple(map(_parse_parameter, parameters.split(","))),
                tuple(re.findall(r"(?:int|class) (\w+)", template)),
            )
            for template, kernel, parameters in _KERNEL.findall(source)
        )
        return cls(name, _inline_headers(source, target, set()), kernels)

    def source_for(self, instantiation: str) -> str:
        """With no other kernel to compile. A template costs nothing until it is named."""
        source = self.source
        for kernel in self.kernels:
            if not kernel.template_parameters and kernel.name != instantiation:
                source = source.replace(
                    f"__global__ void {kernel.name}(", f"__device__ inline void {kernel.name}("
                )
        return source

    @property
    def instantiations(self) -> tuple[str, ...]:
        """The C++ name of everything that can be launched."""
        return tuple(
            kernel.instantiation(arguments)
            for kernel in self.kernels
            for arguments in itertools.product(
                *(TEMPLATE_ARGUMENTS[name] for name in kernel.template_parameters)
            )
        )


@functools.cache
def shipped_modules(target: Target) -> tuple[Module, ...]:
    """The shared ``.cu`` files, and then the target's own."""
    paths = sorted(kernel_folder().glob("*.cu")) + sorted(kernel_folder().glob(f"{target}/*.cu"))
    return tuple(Module.parse(path.name, path.read_text(encoding="utf-8"), target) for path in paths)


@functools.cache
def kernel_folder() -> Path:
    """A wheel has the folder inside the package; a checkout has it beside the package."""
    package = Path(__file__).resolve().parents[2]
    return package / "kernels" if (package / "kernels").is_dir() else package.parent / "kernels"


def _inline_headers(source: str, target: Target, seen: set[str]) -> str:
    def header_text(include: re.Match[str]) -> str:
        if include[1] in seen:
            return ""
        seen.add(include[1])
        shared = kernel_folder() / include[1]
        text = (shared if shared.exists() else kernel_folder() / target / include[1]).read_text(
            encoding="utf-8"
        )
        return _inline_headers(text.replace("#pragma once", ""), target, seen)

    return _INCLUDE.sub(header_text, source)


def _parse_parameter(declaration: str) -> Parameter:
    types = [*DTYPES, "Real"]
    match = _PARAMETER.fullmatch(declaration.strip())
    if match is None or match[1] not in types:
        raise ValueError(f"Cannot pass {declaration.strip()!r} to a kernel: use one of {', '.join(types)}")
    type_name, star, name = match.groups()
    return Parameter(name, type_name, bool(star))
