"""What a backend provides: the per-pixel operations that everything else is built from.

All arrays are C-contiguous, live on the backend, and describe one 2D or 3D image.

=========  ===========================================================================
``stack``  float32 ``(channels, *shape)``; an ``image`` is a stack
``mask``   bool ``shape``, true inside
``labels`` uint8 ``shape``: a `Label` for each pixel
``force``  float32 ``shape``: the cost of putting a pixel inside, so negative inside
``flux``   float32 ``(ndim, *shape)``: a value for the face between each pixel and the
           next along each axis
=========  ===========================================================================

Where a result has two sides, index 0 is the inside. Ignored pixels enter no statistic.
Only `to_host` waits for the device, and inputs are left alone unless stated.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from enum import IntEnum
from typing import Any, Final, NamedTuple, Protocol, TypeAlias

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


class Smoothing(NamedTuple):
    """How two histograms become densities.

    The kernel is ``(1 - tail) G(h) + tail G(tail_width)`` with ``h = width * smaller_area ** -exponent``.
    """

    width: float
    exponent: float = 0.0
    tail: float = 0.0
    tail_width: float = 0.0
    boundary_weight: float = 1.0
    """What a pixel counts for if a face neighbour is on the other side."""


class SpeedForm(IntEnum):
    """The formula that turns two densities into a force."""

    PRINTED = 0
    AREA_WEIGHTED = 1
    LOG_RATIO = 2


class SpeedRule(NamedTuple):
    """A formula in ``r = sqrt((q + leak p + floor) / (p + leak q + floor))``, clipped to ``+-limit``."""

    form: SpeedForm
    leak: float
    floor: float
    limit: float


class Speeds(NamedTuple):
    """What two histograms of ``n`` bins imply."""

    table: Array
    """float32 ``(n,)``: the force on a pixel of each bin."""
    densities: Array
    """float64 ``(2, n)``, each row summing to one, or zero for an empty side."""
    moments: Array
    """The force's `Backend.moments`."""


class Lookup(NamedTuple):
    """The force ``table[bins]``, never written out."""

    table: Array
    bins: Array


Force: TypeAlias = Array | Lookup


class Faces(NamedTuple):
    """What a boundary costs at each face. Beside an ignored pixel it is free."""

    weights: Sequence[float]
    """For each axis."""
    shares: Array | None = None
    """If given, a flux that multiplies them."""


class Tally(NamedTuple):
    """The entries of `Backend.tally`, in order."""

    changed: float
    inside: float
    """Free pixels inside."""
    outside: float
    """Pixels outside that are not ignored."""
    boundary: float
    """Faces of positive weight between the two sides."""
    energy: float
    """The force summed over the inside, plus the weights of the boundary's faces."""
    fingerprint: float
    """How much a hash of the mask, modulo 2**32, has grown since the previous mask."""


def cell_shape(shape: Sequence[int], factors: Sequence[int]) -> tuple[int, ...]:
    """The shape of the grid whose cells are blocks of `factors` pixels."""
    return tuple(-(-size // factor) for size, factor in zip(shape, factors, strict=True))


MEDIAN_NORMAL_DIFFERENCE = 0.954
"""The median of ``|a - b|`` for two standard normal variables."""

TILE = 4
"""The side of the tiles that `Backend.confine` frees or binds."""

OCTAVE_BINS, LEAST_OCTAVE, OCTAVES = 16, -20, 32
"""`Backend.float_histogram` cuts each octave from ``2 ** LEAST_OCTAVE`` up into equal bins."""


class Flow(NamedTuple):
    """The constants of one explicit level-set step."""

    dt: float
    epsilon: float
    force_limit: float
    curvature_limit: float


class Backend(Protocol):
    """One implementation of every operation. `gpuseg.backends.numpy` is the reference."""

    @property
    def name(self) -> str: ...

    @property
    def xp(self) -> Any:
        """The array module, for work outside the loop and for users' models."""

    def batched(self, count: int) -> "BatchBackend | None":
        """A backend on which `count` images share each launch, if there is one."""

    # Transfers

    def device_of(self, array: Any) -> AbstractContextManager[Any]:
        """Make the device that holds `array` current. Any device will do for a host array."""

    def asarray(self, array: Any) -> Array:
        """Take a NumPy array in native byte order, or any DLPack array in reach, as a C-contiguous array."""

    def to_host(self, array: Array) -> HostArray: ...

    # Images

    def ignore_non_finite(self, raw: Array, labels: Array) -> Array:
        """Label as ignored, in place, each pixel of a float32 or float64 stack that is not wholly finite.

        Returns float64 ``(1,)``: how many pixels are not ignored.
        """

    def gather(self, raw: Array, labels: Array, positions: Array) -> Array:
        """float64 ``(1 + ndim, channels, n)``: the pixels at flat `positions`, then their next neighbours.

        `raw` is a float32 or float64 stack. Pixels that are ignored or beyond the border are NaN.
        """

    def supported_extremes(self, raw: Array, labels: Array) -> Array:
        """Each channel's least and greatest value that two face neighbours also reach.

        `raw` is a float32 or float64 stack. The result is float64 ``(channels, 2)``, and
        ``(inf, -inf)`` if no pixel has two neighbours.
        """

    def rescale(self, raw: Array, labels: Array, low: HostArray, high: HostArray) -> Array:
        """Map each channel's ``low..high`` to 0..1 and clip. Ignored pixels, and ``low == high``, give 0."""

    def mix(self, stack: Array, matrix: HostArray, offset: HostArray) -> Array:
        """``matrix @ pixel + offset`` for each pixel."""

    def correlate(self, stack: Array, taps: HostArray, axis: int) -> Array:
        """Correlate with an odd number of taps along a spatial axis, mirroring at the border."""

    def box_filter(self, stack: Array, radii: Sequence[int], passes: int) -> Array:
        """Repeated means over a box of side ``2 radius + 1``, with zeros beyond the border."""

    # Grids. A cell is a block of `factors` pixels; the last along each axis may be smaller.

    def pool(self, stack: Array, labels: Array, factors: Sequence[int]) -> Array:
        """Each cell's mean, or 0 if it has no pixel."""

    def pool_force(
        self, force: Force, labels: Array, factors: Sequence[int], gain: float, unit: Array | None
    ) -> Array:
        """As `pool`, times ``gain / unit[0]``."""

    def pool_mask(self, mask: Array, labels: Array, factors: Sequence[int], share: float) -> Array:
        """The mask of cells of which more than `share` is inside."""

    def pool_labels(self, labels: Array, factors: Sequence[int]) -> Array:
        """A cell is ignored if all its pixels are, and bound to a side if some are and none to the other."""

    def expand(self, cells: Array, labels: Array, factors: Sequence[int]) -> Array:
        """A mask of cells as a mask of pixels that obeys `labels`."""

    def face_weights(self, labels: Array, weights: Sequence[float]) -> Array:
        """A flux of one weight for each axis, and zero beside ignored pixels and at the far border."""

    def squared_steps(self, image: Array, labels: Array) -> Array:
        """A flux of the squared distances between neighbours, and zero where `face_weights` is."""

    # Densities

    def quantise(self, values: Array, low: float, high: float, count: int) -> Array:
        """The uint8 index of each float32 value's bin, among `count` equal bins. The end bins are open."""

    def nearest_word(self, stack: Array, codebook: HostArray) -> Array:
        """The uint8 index of each pixel's nearest row of `codebook`."""

    def histograms(self, bins: Array, mask: Array, labels: Array, count: int) -> Array:
        """int64 ``(side, 2, count)``: pixels away from the boundary, then pixels that touch it."""

    def update_histograms(
        self, histograms: Array, bins: Array, mask: Array, previous: Array, labels: Array
    ) -> None:
        """Turn the `histograms` of the `previous` mask into those of `mask`, in place."""

    def block_histograms(self, bins: Array, labels: Array, factors: Sequence[int], count: int) -> Array:
        """A stack of `count` channels: how many of each cell's pixels are in each bin."""

    def speeds(self, histograms: Array, distances: Array, smoothing: Smoothing, rule: SpeedRule) -> Speeds:
        """From `histograms` to a force, given the float64 ``(count, count)`` distances between bins."""

    # Forces

    def moments(self, stack: Array, mask: Array | None, labels: Array) -> Array:
        """float64 ``(side, 1 + channels, 1 + channels)``: the sum of ``outer((1, *pixel), (1, *pixel))``.

        Without a mask, every pixel is inside.
        """

    def force_noise(
        self,
        force: Force,
        mask: Array,
        labels: Array,
        moments: Array,
        factors: Sequence[int],
        floor: float,
        least: float,
    ) -> Array:
        """The deviation of white noise that would vary between adjacent blocks as much as `force` does.

        It is at least `least`, and `floor` times the gap between the sides' mean forces, which the
        force's `moments` give. The result is float32 ``(1,)``, and positive.
        """

    def bias_force(self, force: Array, prior: Array | None, mask: Array, inertia: float) -> Array:
        """`force` plus `prior`, plus a pull of `inertia` toward each pixel's present side."""

    # Starts

    def slopes(self, values: Array, labels: Array, spacing: Sequence[float]) -> Array:
        """The length of the central-difference gradient. A pixel stands in for a neighbour that it lacks."""

    def float_histogram(self, values: Array, labels: Array) -> Array:
        """int64 counts of float32 values, from the most negative bin to the most positive.

        Each sign has ``OCTAVES * OCTAVE_BINS`` bins, whose first and last are open. Zero is positive.
        """

    def edge_sums(
        self, values: Array, slopes: Array, labels: Array, factors: Sequence[int], least: float, floor: float
    ) -> Array:
        """A stack of two sums for each cell: of a weight, and of the weight times the edge's level.

        The weight is what the squared slope exceeds `floor` by, where the slope is at least `least`.
        The level is midway between the least and greatest `values` of a pixel and its face neighbours.
        """

    def blend(self, first: Array, second: Array, share: float) -> Array:
        """``first + share * second``."""

    def longest_pixel(self, stack: Array) -> Array:
        """float64 ``(channels,)``: the first of the pixels whose squares have the greatest sum."""

    def above_local_mean(self, values: Array, sums: Array, factors: Sequence[int]) -> Array:
        """The mask where `values` exceed the ratio of their cell's `edge_sums`."""

    def away_from_border(self, mask: Array, labels: Array) -> Array:
        """Of the pixels that count, those in `mask`, or those outside it if it holds most of the border.

        The border is the first and the last pixel that counts on each line longer than one.
        """

    # Solvers

    def sign_step(self, force: Array, mask: Array | None, labels: Array) -> Array:
        """The mask where `force` is negative. Ties keep their side in `mask`, and `labels` are obeyed."""

    def relax(self, mask: Array) -> tuple[Array, Array]:
        """`primal_dual`'s first `u` and `dual`: the mask as float32, and a flux of zeros."""

    def confine(self, mask: Array, force: Array, labels: Array, strong: float) -> Array:
        """`labels`, with free pixels bound to their side unless their tile or one around it is astir.

        A tile is astir if one of its pixels has a next neighbour on the other side, neither being ignored,
        or leads a block of 2 along each axis whose mean force pulls from its side by more than `strong`.
        """

    def primal_dual(
        self, u: Array, dual: Array, force: Array, faces: Faces, labels: Array, steps: int, balance: float
    ) -> tuple[Array, Array, Array]:
        """Chambolle-Pock steps on ``<force, u> + sum |faces * gradient(u)|`` over ``0 <= u <= 1``.

        Bound pixels are first put on their side. The cost lies with the free pixels: the flux `dual` need
        not be kept up away from them. `balance` trades the dual step for the primal one.
        Returns the new `u`, the new `dual`, and the mask ``u > 1/2``. May overwrite `u` and `dual`.
        """

    def tally(self, mask: Array, previous: Array, force: Array | None, faces: Faces, labels: Array) -> Array:
        """All that the stop test reads, as one float64 array: see `Tally`."""

    # Level sets

    def heaviside(self, phi: Array, epsilon: float) -> Array: ...

    def delta(self, phi: Array, epsilon: float) -> Array: ...

    def curvature(self, phi: Array, faces: Array, spacing: Sequence[float]) -> Array:
        """The outflow of phi's unit normal times the flux `faces`: with ``1 / spacing``, the curvature."""

    def level_set_step(
        self, phi: Array, force: Array, faces: Array, labels: Array, spacing: Sequence[float], flow: Flow
    ) -> Array:
        """``phi + dt delta(phi) (force + curvature)``, with bound pixels held on their side."""

    def reinitialise(self, phi: Array, spacing: Sequence[float], sweeps: int, limit: float) -> Array:
        """Keep phi's zero set; make it a distance for `sweeps` pixels around, and ``+-limit`` beyond."""

    def signed_distance(self, mask: Array, spacing: Sequence[float]) -> Array:
        """The exact distance to the other side's nearest pixel, less half the finest spacing.

        It is float32, negative inside, and infinite if there is no other side.
        """

    # Components. Pixels that share a corner are connected.

    def keep_touched(self, mask: Array, anchor: Array) -> Array:
        """The components of `mask` that overlap the mask `anchor`."""

    # Gaussians. One is a float64 row: its mean, the inverse of its covariance's Cholesky factor
    # row by row, and the log of its peak density. Images have at most 8 channels.

    def fit_gaussians(self, moments: Array, ridge: float, means_only: bool) -> Array:
        """Both sides' Gaussians, with `ridge` added to the variances, or with identity covariances."""

    def log_likelihood(self, image: Array, gaussian: Array) -> Array: ...

    def log_ratio(self, image: Array, gaussians: Array, limit: float) -> Array:
        """The force ``log P_out - log P_in``, clipped to ``+-limit``."""

    def ambiguous_region(self, image: Array, labels: Array, gaussians: Array, log_drop: float) -> Array:
        """The mask ``|P_in - P_out| < zeta``, where zeta is the lower peak times ``exp(-log_drop)``."""

    def component_log_ratio(
        self, image: Array, mask: Array, region: Array, force: Array, ridge: float, min_pixels: int
    ) -> Array:
        """`force`, but on each component of `region` the log ratio of Gaussians fitted to it alone.

        Components with fewer than `min_pixels` on a side keep `force`. The image's mean
        square must be of order one.
        """

    # Windows. `sums` are `side_sums` after a `box_filter`, and a pixel reads those of its cell.

    def side_sums(
        self, image: Array, mask: Array, labels: Array, factors: Sequence[int], order: int
    ) -> Array:
        """A stack of `moments` for each cell: each side's first row, or for order 2 its upper triangle."""

    def local_mean_force(
        self,
        image: Array,
        sums: Array,
        moments: Array,
        factors: Sequence[int],
        shrinkage: float,
        threshold: float,
    ) -> Array:
        """`threshold` less how far a pixel lies from the local outside mean toward the inside one.

        The means come from `sums` of order 1, and are measured along the contrast that the
        whole image's `moments` show.
        """

    def local_log_ratio(
        self,
        image: Array,
        sums: Array,
        moments: Array,
        factors: Sequence[int],
        shrinkage: float,
        ridge: float,
    ) -> Array:
        """The log ratio of Gaussians fitted to `sums` of order 2 plus `shrinkage` of the `moments`."""

    # Geodesics

    def geodesic_sweeps(
        self,
        distance: Array,
        image: Array,
        labels: Array,
        spacing: Sequence[float],
        slack: float,
        toll: float,
        rounds: int,
    ) -> Array:
        """Lower float32 `distance` by `rounds` of sweeps, plane by plane, both ways along each axis in turn.

        A move to a pixel that shares a corner costs `toll` times its length, plus whatever the step
        in `image` exceeds `slack` by. There is no step to or from an ignored pixel.
        """


class BatchBackend(Backend, Protocol):
    """Runs each operation on several images at once; see `gpuseg.backends.per_image`.

    Its arrays hide a leading axis of images. They have `shape`, `size`, `ndim`, `dtype`, `len`,
    `reshape`, ``[0]``, ``[None]`` and ``~``, and `xp` has `zeros` and `concatenate`. Any other use
    raises `Diverged`, with a key of its own for each image.

    `to_host` gives a `PerImage`. One may be passed to `asarray`, for any host array, and for the
    bounds of `quantise`, the widths of `Smoothing`, the gain of `pool_force`, and the limits of `edge_sums`.
    """

    def hide_images(self, array: Array) -> Array:
        """Take over a C-contiguous array of the plain backend whose first axis counts images."""

    def show_images(self, array: Array) -> Array:
        """The reverse of `hide_images`."""

    def choose(self, flags: HostArray, if_true: Array, if_false: Array) -> Array:
        """For each image, one mask or the other."""
