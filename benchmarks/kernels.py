"""A call of each backend operation, on data like that of a real run."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from gpuseg import datasets
from gpuseg.backends.protocol import (
    Array,
    Backend,
    Faces,
    Flow,
    Label,
    Smoothing,
    SpeedForm,
    SpeedRule,
    Stepping,
)

from .scenes import Shape

BINS, CELL, UNIT = 64, (4, 4), (1.0, 1.0)
RULE = SpeedRule(SpeedForm.AREA_WEIGHTED, leak=0.01, floor=1e-5, limit=3.0)
RIDGE = 1e-4


class Operands:
    """A noisy grey object halfway through its segmentation, on a backend."""

    def __init__(self, backend: Backend, shape: Shape) -> None:
        image, truth = datasets.noisy_object(shape)
        put = backend.asarray
        self.backend = backend
        self.values, self.image, self.force = put(image), put(image[None]), put(0.5 - image)
        self.mask, self.previous = put(truth), put(np.roll(truth, 1, axis=0))
        self.labels = put(np.full(shape, Label.FREE, np.uint8))
        self.sources = put(np.where(truth, np.float32(0), np.float32(np.inf)))
        self.positions = put(np.arange(0, truth.size // 2, shape[1]))
        self.distances = put(abs(np.subtract.outer(np.arange(BINS, dtype=float), np.arange(BINS))))

        self.sides = self.image, self.mask, self.labels
        self.bins = backend.quantise(self.values, -1.5, 2.5, BINS)
        self.steps = backend.typical_steps(self.image, self.labels)
        self.histograms = backend.histograms(self.bins, self.mask, self.labels, BINS)
        self.moments = backend.moments(*self.sides)
        self.gaussians = backend.fit_gaussians(self.moments, RIDGE, False)
        self.ambiguous = backend.ambiguous_region(self.image, self.labels, self.gaussians, 0.5)
        self.phi = backend.signed_distance(self.mask, UNIT)
        self.numbers, self.relief = put(truth + np.roll(truth, 1, 0).astype(np.int32)), abs(self.phi)
        self.faces = Faces(UNIT).written_out(backend.xp, self.labels)
        self.edges = backend.edges(self.values, self.labels, UNIT, UNIT, None)
        self.peaks = backend.peak_sums(self.values, self.values, self.labels, CELL, 0.5)
        self.places = [np.linspace(0, BINS - 1, size) for size in shape]

    def windows(self, order: int) -> tuple[Any, ...]:
        sums = self.backend.box_filter(self.backend.side_sums(*self.sides, CELL, order), (4, 4), 3)
        return self.image, sums, self.moments, CELL


FAMILIES: dict[str, dict[str, Callable[[Operands], tuple[Any, ...]]]] = {
    "images": {
        "ignore_non_finite": lambda o: (o.image, o.labels),
        "gather": lambda o: (o.image, o.labels, o.positions),
        "supported_extremes": lambda o: (o.image, o.labels),
        "mix": lambda o: (o.image, np.array([[2.0]]), np.array([-1.0])),
        "correlate": lambda o: (o.image, np.full(9, 1 / 9), 1),
        "box_filter": lambda o: (o.image, (8, 8), 1),
    },
    "grids": {
        "pool": lambda o: (o.force, o.labels, CELL, 2.0, None),
        "pool_labels": lambda o: (o.labels, CELL),
        "expand": lambda o: (o.backend.pool(o.mask, o.labels, CELL) > 0.5, o.labels, CELL),
        "pick": lambda o: (o.values, o.labels, [np.arange(0, size, 16) for size in o.values.shape]),
    },
    "contrasts": {
        "float_histogram": lambda o: (o.values, o.labels),
        "despike": lambda o: (o.values, o.labels),
        "blur": lambda o: (o.values, o.labels, (0.25, 0.25)),
        "flatten": lambda o: (o.values, 1.0, np.eye(BINS), o.places),
        "peak_sums": lambda o: (o.values, o.force, o.labels, CELL, 0.5),
        "peak_threshold": lambda o: (o.peaks, o.values, o.values.shape, CELL, 0.5, 0.1, 0.5),
        "edges": lambda o: (o.values, o.labels, UNIT, UNIT, None),
        "edge_profile": lambda o: (o.values, None, o.edges, o.labels, UNIT),
    },
    "densities": {
        "quantise": lambda o: (o.values, -1.5, 2.5, BINS),
        "nearest_word": lambda o: (o.image, np.linspace(-1.5, 2.5, BINS)[:, None]),
        "histograms": lambda o: (o.bins, o.mask, o.labels, BINS),
        "block_histograms": lambda o: (o.bins, o.labels, (8, 8), BINS),
        "speeds": lambda o: (o.histograms, o.distances, Smoothing(width=2.0), RULE),
    },
    "forces": {
        "moments": lambda o: o.sides,
        "force_noise": lambda o: (o.values, o.mask, o.labels, o.moments, CELL, 0.2, 0.0, 0.0),
    },
    "solvers": {
        "sign_step": lambda o: (o.force, o.mask, o.labels),
        "primal_dual": lambda o: (o.mask, None, o.force, Faces(UNIT), o.labels, Stepping(10, 1.4)),
        "tally": lambda o: (o.mask, o.previous, o.force, Faces(UNIT), o.labels),
    },
    "level sets": {
        "level_set_step": lambda o: (o.phi, o.force, o.faces, o.labels, UNIT, Flow(0.44, 2.0, 2.5, 2.0)),
        "reinitialise": lambda o: (o.phi, UNIT, 3, 3.0),
        "signed_distance": lambda o: (o.mask, UNIT),
    },
    "components": {"keep_touched": lambda o: (o.ambiguous, o.mask), "components": lambda o: (o.mask,)},
    "objects": {
        "climb": lambda o: (o.values, o.mask, UNIT),
        "passes": lambda o: (o.numbers, o.relief, 64),
        "object_shapes": lambda o: (o.numbers, 2, [1] * 4, 0),
        "object_intensities": lambda o: (o.numbers, 2, o.image),
    },
    "regions": {
        "price_levels": lambda o: (o.edges.copy(), np.ones((2, 2)), None),
        "rivals": lambda o: (o.edges, o.mask.view("uint8"), o.labels, 0.5),
        "fusion": lambda o: (o.edges, o.mask.view("uint8"), o.previous.view("uint8"), o.labels, UNIT),
    },
    "gaussians": {
        "fit_gaussians": lambda o: (o.moments, RIDGE, False),
        "log_ratio": lambda o: (o.image, o.gaussians, 6.0),
        "ambiguous_region": lambda o: (o.image, o.labels, o.gaussians, 0.5),
        "component_log_ratio": lambda o: (o.image, o.mask, o.ambiguous, o.force, RIDGE, 5),
    },
    "windows": {
        "side_sums": lambda o: (*o.sides, CELL, 2),
        "boundary_levels": lambda o: (*o.sides, CELL, 0.5),
        "local_mean_force": lambda o: (*o.windows(order=1), 0.05, 0.45),
        "local_log_ratio": lambda o: (*o.windows(order=2), 1e-3, RIDGE),
    },
    "geodesics": {
        "typical_steps": lambda o: (o.image, o.labels),
        "edge_shares": lambda o: (o.image, o.labels, o.steps, 0.05),
        "geodesic_sweeps": lambda o: (o.sources, o.image, o.labels, UNIT, o.steps, 0.1, 1),
    },
}
FAMILY_OF = {operation: family for family, operations in FAMILIES.items() for operation in operations}

BOX = np.ones((3, 3))


def _touched(mask: Array, anchor: Array) -> Array:
    numbers, count = ndimage.label(mask, BOX)
    return (np.bincount(numbers[anchor & mask], minlength=count + 1) > 0)[numbers]


IN_SCIPY: dict[str, Callable[..., Any]] = {
    "correlate": lambda stack, taps, axis: ndimage.correlate1d(stack, taps, 1 + axis),
    "box_filter": lambda stack, radii, _: ndimage.uniform_filter(stack[0], 2 * np.array(radii) + 1),
    "blur": lambda values, *_: ndimage.gaussian_filter(values, 0.85, radius=1),
    "signed_distance": lambda mask, _: (
        ndimage.distance_transform_edt(~mask) - ndimage.distance_transform_edt(mask)
    ),
    "keep_touched": _touched,
    "components": lambda mask: ndimage.label(mask, BOX),
    "object_shapes": lambda numbers, *_: ndimage.find_objects(numbers),
    "object_intensities": lambda numbers, count, raw: ndimage.mean(raw[0], numbers, range(1, count + 1)),
}
"""The same job, or a part of it, from the same arguments."""

NOT_STREAMING = {"gather", "pick", "speeds", "force_noise", "typical_steps", "fit_gaussians"}
"""These read little of an image or none, so they have a time but no bandwidth."""


class Call(NamedTuple):
    run: Callable[[], Any]
    arguments: tuple[Any, ...]

    def traffic(self, result: Any) -> int:
        """The bytes moved if each argument is read once and each result is written once."""
        return sum(array.size * array.dtype.itemsize for array in arrays_in((self.arguments, result)))


def call_of(operation: str, operands: Operands) -> Call:
    arguments = FAMILIES[FAMILY_OF[operation]][operation](operands)
    run = partial(getattr(operands.backend, operation), *arguments)
    # The solver's state has another form on each backend, and does not count.
    return Call((lambda: run()[0]) if operation == "primal_dual" else run, arguments)


def copy_of(operands: Operands) -> Call:
    """The yardstick: a float32 image copied into memory that is there already."""
    arguments = operands.values.copy(), operands.values
    return Call(partial(operands.backend.xp.copyto, *arguments), arguments)


def arrays_in(value: Any) -> Iterator[Array]:
    if isinstance(value, tuple):
        for part in value:
            yield from arrays_in(part)
    elif hasattr(value, "dtype"):
        yield value
