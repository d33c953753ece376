"""What a backend provides: the per-pixel operations that everything else is built from.

All arrays are C-contiguous, live on the backend, and describe one 2D or 3D image.

=========  ===========================================================================
``stack``  float32 ``(channels, *shape)``; an ``image`` is a stack
``mask``   bool ``shape``, true inside
``labels`` uint8 ``shape``: a `Label` for each pixel
``force``  float32 ``shape``: the cost of putting a pixel inside, so negative inside
``faces``  float32 ``(ndim, *shape)``: the cost of a boundary between a pixel and the
           next along each axis. Zero where there is no next pixel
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


class Densities(NamedTuple):
    """Both sides' densities over ``n`` bins, in float64."""

    values: Array
    """``(2, n)``, each row summing to one, or zero for an empty side."""
    kernel: Array
    """``(n, n)``: column ``j`` is where a pixel of bin ``j`` spreads its mass."""
    areas: Array
    """``(2,)``: pixels on each side."""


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
    checksum: float
    """Equal for equal masks, and almost never otherwise."""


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

    # Transfers

    def device_of(self, array: Any) -> AbstractContextManager[Any]:
        """Make the device that holds `array` current. Any device will do for a host array."""

    def asarray(self, array: Any) -> Array:
        """Take a NumPy array in native byte order, or any DLPack array in reach, as a C-contiguous array."""

    def to_host(self, array: Array) -> HostArray: ...

    # Images

    def supported_extremes(self, raw: Array, labels: Array) -> Array:
        """Each channel's least and greatest value that two face neighbours also reach.

        `raw` is a float32 or float64 stack. The result is float64 ``(channels, 2)``, and
        ``(inf, -inf)`` if no pixel has two neighbours.
        """

    def rescale(self, raw: Array, labels: Array, low: Sequence[float], high: Sequence[float]) -> Array:
        """Map each channel's ``low..high`` to 0..1 and clip. Ignored pixels, and ``low == high``, give 0."""

    def mix(self, stack: Array, matrix: HostArray, offset: HostArray) -> Array:
        """``matrix @ pixel + offset`` for each pixel."""

    def correlate(self, stack: Array, taps: HostArray, axis: int) -> Array:
        """Correlate with an odd number of taps along a spatial axis, mirroring at the border."""

    def box_filter(self, stack: Array, radii: Sequence[int], passes: int) -> Array:
        """Repeated means over a box of side ``2 radius + 1``, with zeros beyond the border."""

    # Grids. A cell is a block of `factors` pixels; the last along each axis may be smaller.

    def pool(
        self,
        stack: Array,
        labels: Array,
        factors: Sequence[int],
        gain: float = 1.0,
        unit: Array | None = None,
    ) -> Array:
        """Each cell's mean, or 0 if it has no pixel, times ``gain / unit[0]``."""

    def pool_labels(self, labels: Array, factors: Sequence[int]) -> Array:
        """A cell is ignored if all its pixels are, and bound to a side if some are and none to the other."""

    def expand(self, cells: Array, labels: Array, factors: Sequence[int]) -> Array:
        """A mask of cells as a mask of pixels that obeys `labels`."""

    def face_weights(self, labels: Array, weights: Sequence[float]) -> Array:
        """Faces with one weight for each axis, and zero beside ignored pixels."""

    def squared_steps(self, image: Array, labels: Array) -> Array:
        """The squared distance between the pixels at each face, and zero beside ignored pixels."""

    # Densities

    def quantise(self, values: Array, low: float, high: float, count: int) -> Array:
        """The uint8 index of each float32 value's bin, among `count` equal bins. The end bins are open."""

    def nearest_word(self, stack: Array, codebook: HostArray) -> Array:
        """The uint8 index of each pixel's nearest row of `codebook`."""

    def histograms(self, bins: Array, mask: Array, labels: Array, count: int) -> Array:
        """int64 ``(side, 2, count)``: pixels away from the boundary, then pixels that touch it."""

    def block_histograms(self, bins: Array, labels: Array, factors: Sequence[int], count: int) -> Array:
        """A stack of `count` channels: how many of each cell's pixels are in each bin."""

    def densities(self, histograms: Array, distances: Array, smoothing: Smoothing) -> Densities:
        """Smooth `histograms`, given the float64 ``(count, count)`` distances between bins."""

    def speed_table(self, densities: Densities, rule: SpeedRule) -> Array:
        """The float32 force on a pixel of each bin."""

    def look_up(self, table: Array, bins: Array) -> Array:
        """``table[bins]``."""

    # Forces

    def moments(self, stack: Array, mask: Array, labels: Array) -> Array:
        """float64 ``(side, 1 + channels, 1 + channels)``: the sum of ``outer((1, *pixel), (1, *pixel))``."""

    def force_noise(
        self, force: Array, mask: Array, labels: Array, moments: Array, factors: Sequence[int], floor: float
    ) -> Array:
        """The deviation of white noise that would vary between adjacent blocks as much as `force` does.

        It is at least `floor` times the gap between the sides' mean forces, which the force's
        `moments` give. The result is float32 ``(1,)``, and positive.
        """

    def bias_force(self, force: Array, prior: Array | None, mask: Array, inertia: float) -> Array:
        """`force` plus `prior`, plus a pull of `inertia` toward each pixel's present side."""

    # Solvers

    def sign_step(self, force: Array, mask: Array, labels: Array) -> Array:
        """The mask where `force` is negative. Ties keep their side, and `labels` are obeyed."""

    def primal_dual(
        self, u: Array, dual: Array, force: Array, faces: Array, labels: Array, steps: int, balance: float
    ) -> tuple[Array, Array, Array]:
        """Chambolle-Pock steps on ``<force, u> + sum |faces * gradient(u)|`` over ``0 <= u <= 1``.

        `dual` is shaped like `faces`, and `balance` trades the dual step for the primal one.
        Returns the new `u`, the new `dual`, and the mask ``u > 1/2``. May overwrite `u` and `dual`.
        """

    def tally(self, mask: Array, previous: Array, force: Array, faces: Array, labels: Array) -> Array:
        """All that the stop test reads, as one float64 array: see `Tally`."""

    # Level sets

    def heaviside(self, phi: Array, epsilon: float) -> Array: ...

    def delta(self, phi: Array, epsilon: float) -> Array: ...

    def curvature(self, phi: Array, faces: Array, spacing: Sequence[float]) -> Array:
        """The net flux of phi's unit normal through `faces`: the curvature, if they weigh ``1 / spacing``."""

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
