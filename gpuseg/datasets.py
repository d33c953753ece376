"""Generated images whose true masks are known. Each function returns ``(image, truth)``."""

import math
from collections.abc import Sequence

import numpy as np

from .backends.protocol import HostArray
from .checks import check_integer, check_number

__all__ = [
    "bimodal_object",
    "correlated_colour",
    "grains",
    "invisible_object",
    "noisy_object",
    "nuclei",
    "shaded_object",
    "silhouette",
    "striped_object",
]

Scene = tuple[HostArray, HostArray]


def _coordinates(shape: Sequence[int]) -> tuple[HostArray, ...]:
    """Pixel centres from -1 to 1 along each axis."""
    if len(shape) not in (2, 3):
        raise ValueError(f"shape must have 2 or 3 dimensions, not {shape!r}")
    for size in shape:
        check_integer("shape", size)
    return np.ix_(*((2 * np.arange(size, dtype=np.float32) + 1) / size - 1 for size in shape))


def silhouette(shape: Sequence[int] = (256, 256)) -> HostArray:
    """A sitting cat that fills any 2D shape, or a rounded one in 3D."""
    *depth, y, x = _coordinates(shape)
    z = depth[0] if depth else np.zeros(1)

    def blob(row: float, column: float, height: float, width: float) -> HostArray:
        return np.asarray(
            ((y - row) / height) ** 2 + ((x - column) / width) ** 2 + (z / (1.4 * width)) ** 2 < 1
        )

    body, head = blob(0.3, -0.12, 0.48, 0.42), blob(-0.36, -0.12, 0.27, 0.32)
    ears = (abs(abs(x + 0.12) - 0.21) + 0.7 * abs(z) < 0.45 * (y + 0.8)) & (y < -0.45)
    tail = (np.hypot(np.hypot(y - 0.25, x - 0.24) - 0.42, z / 2) < 0.08) & (x > 0.1) & (y > 0)
    return np.asarray(body | head | ears | tail | blob(0, 0.58, 0.09, 0.09))


def invisible_object(shape: Sequence[int] = (256, 256), *, seed: int = 0) -> Scene:
    """Rathi et al.'s figure 4: Rayleigh noise, mirrored about its mean inside the object.

    Both regions have the same mean and variance, and the eye sees nothing.

    Examples
    --------
    >>> image, truth = invisible_object((64, 96))
    >>> image.shape, truth.dtype.name
    ((64, 96), 'bool')
    """
    truth = silhouette(shape)
    noise = np.random.default_rng(seed).rayleigh(size=truth.shape).astype(np.float32)
    return np.where(truth, 2 * math.sqrt(math.pi / 2) - noise, noise), truth


def bimodal_object(shape: Sequence[int] = (256, 256), *, seed: int = 0) -> Scene:
    """Rathi et al.'s figure 3: two narrow modes inside, one Gaussian of equal mean and variance outside."""
    truth, rng = silhouette(shape), np.random.default_rng(seed)
    noise = rng.standard_normal(truth.shape, np.float32)
    modes = np.sign(rng.standard_normal(truth.shape, np.float32))
    return np.where(truth, 0.92 * modes + math.sqrt(1 - 0.92**2) * noise, noise), truth


def striped_object(shape: Sequence[int] = (256, 256), *, seed: int = 0) -> Scene:
    """Light and dark stripes on an even ground of their mean, like a zebra on grass."""
    truth = silhouette(shape)
    row, column = np.ix_(*(np.arange(size, dtype=np.float32) for size in shape[-2:]))
    stripes = np.sign(np.sin(0.7 * row + 0.3 * column + 2 * np.sin(column / 11)))
    return stripes * truth + 0.2 * np.random.default_rng(seed).standard_normal(truth.shape, np.float32), truth


def correlated_colour(shape: Sequence[int] = (256, 256), *, seed: int = 0) -> Scene:
    """Three channels of noise, last, that are correlated inside the object. No one channel shows it."""
    truth, rng = silhouette(shape), np.random.default_rng(seed)
    own, shared = (rng.standard_normal((*truth.shape, channels), np.float32) for channels in (3, 1))
    return np.where(truth[..., None], 0.5 * own + math.sqrt(0.75) * shared, own), truth


def noisy_object(shape: Sequence[int] = (256, 256), *, noise: float = 0.5, seed: int = 0) -> Scene:
    """An object of value 1 on a ground of 0, under Gaussian noise of deviation `noise`."""
    check_number("noise", noise)
    truth = silhouette(shape)
    return truth + noise * np.random.default_rng(seed).standard_normal(truth.shape, np.float32), truth


def shaded_object(
    shape: Sequence[int] = (256, 256), *, noise: float = 0.01, ramp: bool = False, seed: int = 0
) -> Scene:
    """After Park et al.'s figure 3: the shaded part of the object is darker than the lit ground.

    The light passes from shade to full in the middle of the image, or with `ramp` evenly all the way.
    """
    image, truth = noisy_object(shape, noise=noise, seed=seed)
    x = _coordinates(shape)[-1]
    return image + (1.5 * x if ramp else 0.6 * np.tanh(2 * x)), truth


def _nearest_of_scattered(
    shape: Sequence[int], pitch: float, rng: np.random.Generator
) -> tuple[HostArray, HostArray]:
    """Each pixel's distance to the nearest of some points about `pitch` apart, and that point's number."""
    from scipy.spatial import KDTree

    sides = [coordinates.size for coordinates in _coordinates(shape)]
    lattice = np.argwhere(np.ones([math.ceil(side / pitch) for side in sides]))
    points = pitch * (lattice + rng.uniform(0.2, 0.8, lattice.shape))
    distances, numbers = KDTree(points).query(np.argwhere(np.ones(sides)))
    return distances.reshape(sides), numbers.reshape(sides)


def _photographed(levels: HostArray, noise: float, rng: np.random.Generator) -> HostArray:
    from scipy.ndimage import gaussian_filter

    return (gaussian_filter(levels, 0.8) + rng.normal(0, noise, levels.shape)).astype(np.float32)


def nuclei(shape: Sequence[int] = (256, 256), *, seed: int = 0) -> Scene:
    """Nuclei of many sizes, some of which touch, in two channels, last. The truth numbers them from 1.

    The first channel stains them all. The second is 1 in about a third of them, and 0.1 in the rest.
    """
    rng = np.random.default_rng(seed)
    distances, numbers = _nearest_of_scattered(shape, 26, rng)
    radii, stains, lots = rng.uniform((7, 0.7, 0), (11, 1.3, 1), (numbers.max() + 1, 3)).T
    inside = distances < radii[numbers]
    channels = [
        _photographed(inside * each[numbers], 0.08, rng) for each in (stains, np.where(lots < 1 / 3, 1, 0.1))
    ]
    return np.stack(channels, -1), inside * np.searchsorted(np.unique(numbers[inside]), numbers, "right")


def grains(shape: Sequence[int] = (256, 256), *, phases: int = 4, noise: float = 0.3, seed: int = 0) -> Scene:
    """A material whose grains have the values 1 to `phases`, which are the truth, under blur and noise.

    The brightest phase has twice the share of each other.
    """
    check_integer("phases", phases)
    check_number("noise", noise)
    rng = np.random.default_rng(seed)
    numbers = _nearest_of_scattered(shape, 24, rng)[1]
    truth = 1 + (rng.permutation(numbers.max() + 1) % (phases + 1))[numbers].clip(max=phases - 1)
    return _photographed(truth.astype(float), noise, rng), truth
