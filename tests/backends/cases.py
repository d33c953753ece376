"""Random arguments for each operation of the backend protocol."""

import math
from functools import partial

import numpy as np
from scipy import ndimage

from gpuseg.backends import numpy as reference
from gpuseg.backends.protocol import (
    Counted,
    Evenness,
    Faces,
    Flow,
    Label,
    Lookup,
    Ranges,
    Rest,
    Rims,
    Smoothing,
    SpeedForm,
    SpeedRule,
    Stepping,
    Tally,
)


class Host:
    """Marks an array that an operation takes on the host."""

    def __init__(self, array):
        self.array = np.asarray(array)


class Scene:
    """Inputs of one shape. Only the arrays depend on the seed."""

    def __init__(self, shape, seed=0):
        self.shape = shape
        self.rng = np.random.default_rng([seed, *shape])
        self.factors = (2, 3, 4)[-len(shape) :]
        self.ones = (1,) * len(shape)
        self.spacing = (2.5, 1.0, 1.25)[-len(shape) :]
        self.labels = self.rng.choice(
            np.uint8([Label.FREE, Label.OBJECT, Label.BACKGROUND, Label.IGNORED]),
            shape,
            p=[0.8, 0.05, 0.05, 0.1],
        )
        self.phi = 12 * ndimage.gaussian_filter(self.noise(), 1.5)
        self.mask = self.phi < 0
        self.force = self.noise()
        self.shares = self.uniform(len(shape))
        self.faces = Faces(self.spacing, self.shares).written_out(np, self.labels)

    def noise(self, *leading):
        return self.rng.standard_normal((*leading, *self.shape), np.float32)

    def uniform(self, *leading):
        return self.rng.random((*leading, *self.shape), np.float32)

    def speckle(self, share):
        return self.uniform() < share

    def bins(self, count):
        return self.rng.integers(count, size=self.shape, dtype=np.uint8)

    def raw(self, dtype, offset=0):
        """Two channels, with NaN in the ignored pixels."""
        return np.where(self.labels == Label.IGNORED, np.nan, self.noise(2).astype(dtype) + offset)

    def ranged(self, dtype, matrix, low, high, offset=0):
        ends = (Host(np.add(end, offset)) for end in (low, high))
        return self.raw(dtype, offset), Host(matrix), Host(np.arange(len(matrix))), Ranges(*ends, self.labels)

    def image(self, channels):
        """Correlated channels whose means differ between the sides."""
        return self.noise(channels) + self.noise() / 2 + self.mask

    def moments(self, stack):
        return reference.moments(stack, self.mask, self.labels)

    def gaussians(self, channels):
        return reference.fit_gaussians(self.moments(self.image(channels)), 0.1, False)

    def histograms_and_distances(self, count):
        words = self.rng.normal(scale=count / 4, size=count)
        return reference.histograms(self.bins(count), self.mask, self.labels, count), abs(
            words - words[:, None]
        )

    def speeds(self, count, form, *rule):
        return *self.histograms_and_distances(count), SMOOTHING, SpeedRule(form, *rule)

    def update(self, share):
        bins, previous = self.bins(9), self.mask ^ self.speckle(share)
        earlier = Counted(previous, reference.histograms(bins, previous, self.labels, 9))
        return bins, self.mask, self.labels, 9, earlier

    def lookup(self):
        return Lookup(self.rng.standard_normal(200, np.float32), self.bins(200))

    def noise_of(self, force, factors, floor, least=0.0, stray=0.0):
        values = force.table[force.bins] if isinstance(force, Lookup) else force
        return force, self.mask, self.labels, self.moments(values[None]), factors, floor, least, stray

    def relaxation(self, labels, shares, steps, rest=None):
        return self.mask, self.force, Faces(self.spacing, shares), labels, Stepping(steps, 1.4), rest

    def confinement(self, is_close):
        faces = Faces((0.3, 0.2, 0.4)[: len(self.shape)])
        return self.corner(), self.force, faces, self.labels, Stepping(2, 1.4, 1.3, is_close)

    def rest(self, changed):
        return Rest(np.array(Tally(changed, 9, 9, 9, boundary=40, energy=9, fingerprint=9), float), 0.1)

    def corner(self):
        """A mask whose boundary is far from most pixels."""
        return sum(np.indices(self.shape)) < max(self.shape) // 4

    def band(self):
        """Labels that bind all but a few pixels, near one corner."""
        bound = np.where(self.mask, np.uint8(Label.OBJECT), np.uint8(Label.BACKGROUND))
        return np.where(self.corner() & self.speckle(0.5), self.labels, bound)

    def windows(self, channels, order):
        image = self.image(channels)
        sums = reference.side_sums(image, self.mask, self.labels, self.factors, order)
        return image, reference.box_filter(sums, (1,) * len(self.shape), 1), self.moments(image), self.factors

    def peak_sums(self):
        return reference.peak_sums(self.force, self.phi, self.labels, self.factors, -0.5)

    def sources(self):
        return np.where(self.speckle(0.02), np.float32(0), np.float32(np.inf))

    def numbers(self):
        """Objects 1 to 9 in runs of many lengths, and none numbered 10."""
        return np.where(self.speckle(0.03), 9, (4 + 2 * self.phi).clip(0, 8)).astype(np.int32)

    def cells(self):
        return self.rng.random(reference.pool_labels(self.labels, self.factors).shape) < 0.5


SMOOTHING = Smoothing(width=4.0, exponent=0.2, tail=0.1, tail_width=9.0, boundary_weight=0.01)
TYPICAL_STEPS = np.float32([0.5, 2.0, 5.0])

# The key is the operation's name, and after a hyphen what is special about the case.
CASES = {
    "supported_extremes-float32": lambda s: (s.raw(np.float32), s.labels),
    "supported_extremes-float64": lambda s: (s.raw(np.float64), s.labels),
    "ignore_non_finite": lambda s: (np.where(s.uniform(2) < 0.1, np.inf, s.raw(np.float32)), s.labels % 3),
    "ignore_non_finite-float64": lambda s: (1e300 * s.noise(1).astype(np.float64), s.labels),
    "gather": lambda s: (s.noise(2), s.labels, s.rng.integers(s.mask.size, size=300)),
    "mix-flat channel": lambda s: s.ranged(np.float32, [[2, 0], [0, 1], [0, 0]], [-1.0, 0.5], [1.5, 0.5]),
    "mix-large offset": lambda s: s.ranged(np.float64, [[0.5, -1]], [-0.3, -0.7], [1, 2], offset=1e9),
    "mix": lambda s: (s.noise(3), Host(s.rng.normal(size=(3, 2)).T), Host(s.rng.normal(size=2))),
    "correlate-first axis": lambda s: (s.noise(2), Host(s.rng.normal(size=9)), 0),
    "correlate-second axis": lambda s: (s.noise(2), Host(s.rng.normal(size=5)), 1),
    "correlate-last axis": lambda s: (s.noise(1), Host(s.rng.normal(size=3)), len(s.shape) - 1),
    "box_filter-narrow": lambda s: (s.noise(2), (1, 0, 2)[-len(s.shape) :], 3),
    "box_filter-three": lambda s: (s.noise(2), (1,) * len(s.shape), 2),
    "box_filter-wide": lambda s: (s.noise(1) + 100, (40, 5, 20)[-len(s.shape) :], 1),
    "pool": lambda s: (s.raw(np.float32), s.labels, s.factors),
    "pool-force": lambda s: (s.force, s.labels, s.factors, 3.0, s.rng.random(1, np.float32) + 1),
    "pool-biased": lambda s: (s.force, s.labels, s.factors, 3.0, None, s.cells().astype(np.float32)),
    "pool-lookup": lambda s: (s.lookup(), s.labels, s.factors, 3.0, None),
    "pool-pixels": lambda s: (s.force, s.labels, s.ones, 3.0, None),
    "pool-lookup of pixels": lambda s: (s.lookup(), s.labels, s.ones, 3.0, None, s.noise()),
    "pool-large cells": lambda s: (s.noise(2), s.labels, (5, 11, 23)[-len(s.shape) :]),
    "pool-mask": lambda s: (s.speckle(0.5), s.labels, s.factors),
    "pool-mask of pixels": lambda s: (s.speckle(0.5), s.labels, s.ones),
    "pool_labels": lambda s: (s.labels, s.factors),
    "pool_labels-mostly ignored": lambda s: (np.where(s.speckle(0.8), np.uint8(3), s.labels), s.factors),
    "expand": lambda s: (s.cells(), s.labels, s.factors),
    "pick": lambda s: (s.force, s.labels, [s.rng.integers(-size, size, size + 2) for size in s.shape]),
    "despike": lambda s: (s.force, s.labels),
    "blur": lambda s: (s.force, s.labels, (0.1, 0.3, 0.25)[: len(s.shape)]),
    "flatten": lambda s: (
        s.force,
        -1.0,
        Host(s.rng.normal(size=s.factors)),
        [s.rng.uniform(-1, n, size) for n, size in zip(s.factors, s.shape, strict=True)],
    ),
    "peak_sums": lambda s: (s.force, s.phi, s.labels, s.factors, 0.3),
    "peak_threshold": lambda s: (s.peak_sums(), s.force, s.shape, s.factors, 0.4, 0.1, 0.15),
    "peak_threshold-mask": lambda s: (s.peak_sums(), s.force, s.shape, s.factors, 0.4, 0.1, 0.15, s.labels),
    "peak_threshold-alone": lambda s: (s.peak_sums(), None, s.shape, s.factors, 0.4, -1.0, 0.0),
    "edges": lambda s: (s.phi, s.labels, s.spacing, (0.3, 0.5, 0.7)[: len(s.shape)], None),
    "edges-evened": lambda s: (s.phi, s.labels, s.spacing, s.spacing, Evenness(s.uniform(), 0.5, 2.0, 3.0)),
    # Round numbers add up exactly.
    "edge_profile": lambda s: (s.force.round(1), None, s.noise(len(s.shape)).round(), s.labels, s.factors),
    "edge_profile-gated": lambda s: (s.force, s.phi, (8 * s.shares).round() / 8, s.labels, s.ones),
    "quantise": lambda s: (s.noise(), -1.5, 2.0, 256),
    "nearest_word": lambda s: (s.noise(3), Host(s.rng.normal(size=(13, 3)))),
    "histograms-few bins": lambda s: (s.bins(5), s.mask, s.labels, 5),
    "histograms-all bins": lambda s: (s.bins(256), s.mask, s.labels, 256),
    "block_histograms": lambda s: (s.bins(7), s.labels, s.factors, 7),
    "block_histograms-large cells": lambda s: (s.bins(200), s.labels, (3, 20, 9)[-len(s.shape) :], 200),
    "histograms-few changes": lambda s: s.update(0.01),
    "histograms-many changes": lambda s: s.update(0.4),
    "speeds-printed": lambda s: s.speeds(256, SpeedForm.PRINTED, 0.0, 1e-9, math.inf),
    "speeds-weighted": lambda s: s.speeds(64, SpeedForm.AREA_WEIGHTED, 0.01, 1e-5, 3.0),
    "speeds-dirac": lambda s: (
        *s.histograms_and_distances(31),
        Smoothing(width=0.0),
        SpeedRule(SpeedForm.LOG_RATIO, 0.002, 1e-5, 0.2),
    ),
    "moments-grey": lambda s: (s.image(1) + 1000, s.mask, s.labels),
    "moments-no mask": lambda s: (s.image(2), None, s.labels),
    "moments-colour": lambda s: (s.image(3), s.mask, s.labels),
    "moments-many channels": lambda s: (s.image(5), s.mask, s.labels),
    "moments-many channels and no mask": lambda s: (s.image(4), None, s.labels),
    "force_noise": lambda s: s.noise_of(s.force, s.factors, 0.2),
    "force_noise-sampled lookup": lambda s: s.noise_of(s.lookup(), s.ones, 0.0),
    "force_noise-least": lambda s: s.noise_of(s.force, s.factors, 0.2, 99.0),
    "force_noise-faint lookup": lambda s: s.noise_of(s.lookup(), s.factors, 0.2, 99.0, 20.0),
    "force_noise-strong lookup": lambda s: s.noise_of(s.lookup(), s.factors, 0.2, 99.0, 1.0),
    "force_noise-floor": lambda s: s.noise_of(s.phi, s.factors, 50.0),
    "sign_step": lambda s: (s.force.round(), s.mask, s.labels),
    "sign_step-no mask": lambda s: (s.force.round(), None, s.labels),
    "float_histogram": lambda s: (s.force.round(1) * np.exp(8 * s.noise()), s.labels),
    "primal_dual": lambda s: s.relaxation(s.labels, s.shares, 3, s.rest(changed=5)),
    "primal_dual-at rest": lambda s: s.relaxation(s.labels, None, 3, s.rest(changed=4)),
    "primal_dual-band": lambda s: s.relaxation(s.band(), None, 11 if len(s.shape) == 2 else 2),
    "primal_dual-confined": lambda s: s.confinement(is_close=False),
    "primal_dual-close": lambda s: s.confinement(is_close=True),
    "tally": lambda s: (s.mask, s.speckle(0.5), s.force, Faces(s.spacing, s.shares), s.labels),
    "tally-no force": lambda s: (
        s.mask,
        s.speckle(0.5),
        None,
        Faces((1.0, 0.0, 2.0)[: len(s.shape)]),
        s.labels,
    ),
    "level_set_step": lambda s: (s.phi, s.force, s.faces, s.labels, s.spacing, Flow(0.4, 2.0, 1.0, 0.5)),
    "boundary_levels": lambda s: (s.image(2), s.mask, s.labels, s.factors, 0.5),
    "reinitialise": lambda s: (s.phi + 1, s.spacing, 3, 4.0),
    "signed_distance-blobs": lambda s: (s.mask, s.spacing),
    "signed_distance-inside": lambda s: (s.mask, s.spacing, False),
    "signed_distance-near": lambda s: (s.mask, s.spacing, True, s.phi, 1.5),
    "signed_distance-sparse": lambda s: (s.speckle(0.01), (1.0,) * len(s.shape)),
    "keep_touched": lambda s: (s.speckle(0.35 if len(s.shape) == 2 else 0.1), s.speckle(0.05)),
    "components-long runs": lambda s: (s.mask ^ s.speckle(0.02),),
    "components": lambda s: (s.speckle(0.35 if len(s.shape) == 2 else 0.1),),
    "climb": lambda s: (s.phi, s.speckle(0.8), s.spacing),
    "climb-plateaus": lambda s: (s.phi.round(), s.speckle(0.9), s.ones),
    "passes": lambda s: (s.numbers(), s.uniform(), 64),
    "object_shapes": lambda s: (s.numbers(), 10, list(range(1, 1 + 3 ** len(s.shape) // 2)), 0),
    "object_shapes-margin": lambda s: (s.numbers(), 10, [7] * (3 ** len(s.shape) // 2), 1),
    "object_shapes-no exits": lambda s: (s.numbers(), 10, None, 0),
    "object_intensities": lambda s: (s.numbers(), 10, s.raw(np.float32)),
    "object_intensities-large offset": lambda s: (s.numbers(), 10, s.raw(np.float64, 1e9)),
    "price_levels": lambda s: (s.noise(5).round(), Host(s.rng.random((5, 5))), None),
    "price_levels-rims": lambda s: (
        s.noise(3),
        Host(s.rng.random((3, 3))),
        Rims(s.noise(), s.noise(2), Host(s.rng.random((3, 5)))),
    ),
    "rivals": lambda s: (s.noise(9).round(), s.bins(10), s.labels, 0.5),
    "fusion": lambda s: (s.noise(4), s.bins(4), s.bins(4), s.labels, s.spacing),
    "fit_gaussians": lambda s: (s.moments(s.image(8)), 1e-2, False),
    "fit_gaussians-means only": lambda s: (s.moments(s.image(2)), 1e-2, True),
    "log_ratio-one": lambda s: (s.image(3), s.gaussians(3)[:1], math.inf),
    "log_ratio": lambda s: (s.image(2), s.gaussians(2), 2.0),
    "ambiguous_region": lambda s: (s.image(2), s.labels, s.gaussians(2), 1.2),
    "component_log_ratio-grey": lambda s: (s.image(1), s.mask, s.speckle(0.3), s.force, 0.05, 1),
    "component_log_ratio-colour": lambda s: (s.image(3), s.mask, abs(s.phi) < 0.5, s.force, 0.05, 5),
    "side_sums-first order": lambda s: (s.image(3), s.mask, s.labels, s.factors, 1),
    "side_sums-second order": lambda s: (s.image(3), s.mask, s.labels, s.factors, 2),
    "local_mean_force": lambda s: (*s.windows(channels=3, order=1), 0.05, 0.45),
    "local_log_ratio": lambda s: (*s.windows(channels=2, order=2), 0.1, 0.05),
    "typical_steps": lambda s: (s.noise(2), s.labels),
    "edge_shares": lambda s: (s.noise(3) ** 3, s.labels, TYPICAL_STEPS, 0.05),
    "geodesic_sweeps": lambda s: (s.sources(), s.noise(2), s.labels, s.spacing, TYPICAL_STEPS, 0.05, 1),
}


CHANGED_IN_PLACE = {"ignore_non_finite": 1}


def run(backend, case, scene):
    """Call a case's operation on a scene. Returns every array that it made or changed."""
    operation = operation_of(case)
    arguments = [_place(backend, value) for value in CASES[case](scene)]
    call = partial(relax_twice, backend) if operation == "primal_dual" else getattr(backend, operation)
    result = call(*arguments)
    made = () if result is None else result if isinstance(result, tuple) else (result,)
    return (*made, arguments[CHANGED_IN_PLACE[operation]]) if operation in CHANGED_IN_PLACE else made


def relax_twice(backend, mask, force, faces, labels, stepping, rest=None):
    """The second call carries on from the first."""
    mask, relaxed = backend.primal_dual(mask, None, force, faces, labels, stepping._replace(steps=2))
    mask, relaxed = backend.primal_dual(mask, relaxed, force, faces, labels, stepping, rest)
    with backend.device_of(mask):
        u, dual = u_and_dual(backend, mask, relaxed)
        return mask & (abs(u - 0.5) > 1e-6), u, dual  # A GPU's fused multiply-adds break ties their own way.


def u_and_dual(backend, mask, relaxed):
    """From the form in which a backend keeps them."""
    if backend.name != "native":
        return relaxed if backend.name == "numpy" else (relaxed[0][0], relaxed[0][1:])
    stored, records = relaxed[0], relaxed[1][1:]
    packets = np.full(stored.shape, np.nan, np.float32)
    packets[records > 0] = stored[records[records > 0] - 1]
    u, *dual = packets.swapaxes(0, 1).reshape(1 + mask.ndim, *mask.shape[:-1], -1)[..., : mask.shape[-1]]
    return np.where(np.isnan(u), mask, u), np.nan_to_num(dual)


def operation_of(case):
    return case.partition("-")[0]


def _place(backend, value):
    if isinstance(value, Host):
        return value.array
    if isinstance(value, Counted | Ranges | Evenness | Faces | Lookup | Rest | Rims | Smoothing):
        return type(value)(*(_place(backend, field) for field in value))
    return backend.asarray(value) if isinstance(value, np.ndarray) else value


TOLERANCES = {np.dtype(np.float32): 1e-4, np.dtype(np.float64): 1e-10}


def on_host(backend, case, scene):
    return [backend.to_host(array) for array in run(backend, case, scene)]


def assert_matches_reference(backend, case, shape):
    for actual, expected in zip(
        on_host(backend, case, Scene(shape)), run(reference, case, Scene(shape)), strict=True
    ):
        tolerance = TOLERANCES.get(expected.dtype, 0)
        np.testing.assert_allclose(
            actual,
            expected,
            rtol=tolerance,
            atol=tolerance / 5,
            equal_nan=case == "gather",
            strict=True,
            err_msg=f"shape {shape}",
        )
