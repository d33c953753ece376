"""Random arguments for each operation of the backend protocol."""

import math

import numpy as np
from scipy import ndimage

from gpuseg.backends import numpy as reference
from gpuseg.backends.protocol import Densities, Flow, Label, Smoothing, SpeedForm, SpeedRule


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
        self.spacing = (2.5, 1.0, 1.25)[-len(shape) :]
        self.labels = self.rng.choice(
            np.uint8([Label.FREE, Label.OBJECT, Label.BACKGROUND, Label.IGNORED]),
            shape,
            p=[0.8, 0.05, 0.05, 0.1],
        )
        self.phi = 12 * ndimage.gaussian_filter(self.noise(), 1.5)
        self.mask = self.phi < 0
        self.force = self.noise()
        self.faces = reference.face_weights(self.labels, self.spacing) * self.uniform(len(shape))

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

    def densities(self, count):
        return reference.densities(*self.histograms_and_distances(count), SMOOTHING)

    def windows(self, channels, order):
        image = self.image(channels)
        sums = reference.side_sums(image, self.mask, self.labels, self.factors, order)
        return image, reference.box_filter(sums, (1,) * len(self.shape), 1), self.moments(image), self.factors

    def sources(self):
        return np.where(self.speckle(0.02), np.float32(0), np.float32(np.inf))

    def cells(self):
        return self.rng.random(reference.pool_labels(self.labels, self.factors).shape) < 0.5


SMOOTHING = Smoothing(width=4.0, exponent=0.2, tail=0.1, tail_width=9.0, boundary_weight=0.01)

# The key is the operation's name, and after a hyphen what is special about the case.
CASES = {
    "supported_extremes-float32": lambda s: (s.raw(np.float32), s.labels),
    "supported_extremes-float64": lambda s: (s.raw(np.float64), s.labels),
    "rescale-flat channel": lambda s: (s.raw(np.float32), s.labels, [-1.0, 0.5], [1.5, 0.5]),
    "rescale-large offset": lambda s: (s.raw(np.float64, 1e9), s.labels, [1e9 - 1] * 2, [1e9 + 1, 1e9 + 2]),
    "mix": lambda s: (s.noise(3), Host(s.rng.normal(size=(3, 2)).T), Host(s.rng.normal(size=2))),
    "correlate-first axis": lambda s: (s.noise(2), Host(s.rng.normal(size=9)), 0),
    "correlate-second axis": lambda s: (s.noise(2), Host(s.rng.normal(size=5)), 1),
    "correlate-last axis": lambda s: (s.noise(1), Host(s.rng.normal(size=3)), len(s.shape) - 1),
    "box_filter-narrow": lambda s: (s.noise(2), (1, 0, 2)[-len(s.shape) :], 3),
    "box_filter-wide": lambda s: (s.noise(1) + 100, (40, 5, 20)[-len(s.shape) :], 1),
    "pool": lambda s: (s.raw(np.float32), s.labels, s.factors),
    "pool-scaled": lambda s: (
        s.noise(1),
        s.labels,
        (1,) * len(s.shape),
        3.0,
        s.rng.random(1, np.float32) + 1,
    ),
    "pool_labels": lambda s: (s.labels, s.factors),
    "pool_labels-mostly ignored": lambda s: (np.where(s.speckle(0.8), np.uint8(3), s.labels), s.factors),
    "expand": lambda s: (s.cells(), s.labels, s.factors),
    "face_weights": lambda s: (s.labels, s.spacing),
    "squared_steps": lambda s: (s.noise(3), s.labels),
    "quantise": lambda s: (s.noise(), -1.5, 2.0, 256),
    "nearest_word": lambda s: (s.noise(3), Host(s.rng.normal(size=(13, 3)))),
    "histograms-few bins": lambda s: (s.bins(5), s.mask, s.labels, 5),
    "histograms-all bins": lambda s: (s.bins(256), s.mask, s.labels, 256),
    "block_histograms": lambda s: (s.bins(7), s.labels, s.factors, 7),
    "densities": lambda s: (*s.histograms_and_distances(33), SMOOTHING),
    "densities-dirac": lambda s: (*s.histograms_and_distances(256), Smoothing(width=0.0)),
    "speed_table-printed": lambda s: (s.densities(256), SpeedRule(SpeedForm.PRINTED, 0.0, 1e-9, math.inf)),
    "speed_table-weighted": lambda s: (s.densities(64), SpeedRule(SpeedForm.AREA_WEIGHTED, 0.01, 1e-5, 3.0)),
    "speed_table-log ratio": lambda s: (s.densities(31), SpeedRule(SpeedForm.LOG_RATIO, 0.002, 1e-5, 0.2)),
    "look_up": lambda s: (s.rng.random(200, np.float32), s.bins(256)),
    "moments-grey": lambda s: (s.image(1) + 1000, s.mask, s.labels),
    "moments-colour": lambda s: (s.image(3), s.mask, s.labels),
    "force_noise": lambda s: (s.force, s.mask, s.labels, s.moments(s.force[None]), s.factors, 0.2),
    "force_noise-sampled": lambda s: (
        s.phi,
        s.mask,
        s.labels,
        s.moments(s.phi[None]),
        (1,) * len(s.shape),
        0.0,
    ),
    "force_noise-floor": lambda s: (s.phi, s.mask, s.labels, s.moments(s.phi[None]), s.factors, 50.0),
    "bias_force": lambda s: (s.force, s.noise(), s.mask, 0.2),
    "bias_force-no prior": lambda s: (s.force, None, s.mask, 0.2),
    "sign_step": lambda s: (s.force.round(), s.mask, s.labels),
    "primal_dual": lambda s: (s.uniform(), s.noise(len(s.shape)), s.force, s.faces, s.labels, 3, 1.4),
    "tally": lambda s: (s.mask, s.speckle(0.5), s.force, s.faces, s.labels),
    "heaviside": lambda s: (s.phi, 1.5),
    "delta": lambda s: (s.phi, 1.5),
    "curvature": lambda s: (s.phi, s.faces, s.spacing),
    "level_set_step": lambda s: (s.phi, s.force, s.faces, s.labels, s.spacing, Flow(0.4, 2.0, 1.0, 0.5)),
    "reinitialise": lambda s: (s.phi + 1, s.spacing, 3, 4.0),
    "signed_distance-blobs": lambda s: (s.mask, s.spacing),
    "signed_distance-sparse": lambda s: (s.speckle(0.01), (1.0,) * len(s.shape)),
    "keep_touched": lambda s: (s.speckle(0.35 if len(s.shape) == 2 else 0.1), s.speckle(0.05)),
    "fit_gaussians": lambda s: (s.moments(s.image(8)), 1e-2, False),
    "fit_gaussians-means only": lambda s: (s.moments(s.image(2)), 1e-2, True),
    "log_likelihood": lambda s: (s.image(3), s.gaussians(3)[0]),
    "log_ratio": lambda s: (s.image(2), s.gaussians(2), 2.0),
    "ambiguous_region": lambda s: (s.image(2), s.labels, s.gaussians(2), 1.2),
    "component_log_ratio-grey": lambda s: (s.image(1), s.mask, s.speckle(0.3), s.force, 0.05, 1),
    "component_log_ratio-colour": lambda s: (s.image(3), s.mask, abs(s.phi) < 0.5, s.force, 0.05, 5),
    "side_sums-first order": lambda s: (s.image(3), s.mask, s.labels, s.factors, 1),
    "side_sums-second order": lambda s: (s.image(3), s.mask, s.labels, s.factors, 2),
    "local_mean_force": lambda s: (*s.windows(channels=3, order=1), 0.05, 0.45),
    "local_log_ratio": lambda s: (*s.windows(channels=2, order=2), 0.1, 0.05),
    "geodesic_sweeps": lambda s: (s.sources(), s.noise(2), s.labels, s.spacing, 0.5, 0.1, 1),
}


def run(backend, case, scene):
    """Call a case's operation, and return its result as a tuple of the backend's arrays."""
    arguments = [_place(backend, argument) for argument in CASES[case](scene)]
    result = getattr(backend, operation_of(case))(*arguments)
    return result if isinstance(result, tuple) else (result,)


def operation_of(case):
    return case.partition("-")[0]


def _place(backend, argument):
    if isinstance(argument, Host):
        return argument.array
    if isinstance(argument, Densities):
        return Densities(*map(backend.asarray, argument))
    return backend.asarray(argument) if isinstance(argument, np.ndarray) else argument
