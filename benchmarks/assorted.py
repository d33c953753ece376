"""Random images of many kinds, each of which a person would find easy. They show where the default fails."""

import io
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage, spatial

from gpuseg.backends.protocol import HostArray

Rng = np.random.Generator
Shape = tuple[int, ...]


class Scene(NamedTuple):
    image: HostArray
    truth: HostArray
    traits: tuple[str, ...]


def distance_to_points(
    shape: Shape, spacing: float, rng: Rng, neighbours: int = 1
) -> tuple[HostArray, HostArray]:
    """To the nearest points of a jittered grid, and their numbers."""
    grid = np.stack(np.meshgrid(*(np.arange(spacing / 2, size, spacing) for size in shape)), -1)
    points = (
        grid.reshape(-1, len(shape)) + rng.uniform(-0.15, 0.15, (grid[..., 0].size, len(shape))) * spacing
    )
    return spatial.KDTree(points).query(np.moveaxis(np.indices(shape), 0, -1), neighbours)


def _rings(shape: Shape, rng: Rng) -> HostArray:
    spacing = rng.uniform(0.25, 0.45) * min(shape)
    return abs(distance_to_points(shape, spacing, rng)[0] - 0.27 * spacing) < max(0.05 * spacing, 1.6)


def _mixed_sizes(shape: Shape, rng: Rng) -> HostArray:
    spacing = min(shape) / rng.uniform(2, 5)
    distance, number = distance_to_points(shape, spacing, rng)
    return distance < np.maximum(spacing * 0.35 * 6 ** -rng.random(number.max() + 1), 3)[number]


def _cracks(shape: Shape, rng: Rng) -> HostArray:
    distances = distance_to_points(shape, max(min(shape) / rng.uniform(2.2, 4), 30), rng, 2)[0]
    return distances[..., 1] - distances[..., 0] < rng.uniform(3, 5)


def _rods(shape: Shape, rng: Rng) -> HostArray:
    spines = np.zeros(shape, bool)
    for _ in range(rng.integers(4, 30)):
        ends = rng.uniform(0, shape) + np.outer(
            np.linspace(-1, 1, 99), rng.normal(0, min(shape) / 16, len(shape))
        )
        spines[tuple(ends.astype(int).clip(0, np.subtract(shape, 1)).T)] = True
    return ndimage.distance_transform_edt(~spines) < rng.uniform(2.5, 4)


def _one_small(shape: Shape, rng: Rng) -> HostArray:
    offsets = (
        axis - size * rng.uniform(0.1, 0.9) for axis, size in zip(np.indices(shape), shape, strict=True)
    )
    return sum(np.square(offset) for offset in offsets) < rng.uniform(5, 9) ** 2


def _slab(shape: Shape, rng: Rng) -> HostArray:
    """It fills a corner."""
    return sum(axis / size for axis, size in zip(np.indices(shape), shape, strict=True)) < 0.33 * len(shape)


SHAPES: dict[str, Callable[[Shape, Rng], HostArray]] = {
    "rings": _rings,
    "mixed sizes": _mixed_sizes,
    "cracks": _cracks,
    "rods": _rods,
    "one small": _one_small,
    "slab": _slab,
}


LIGHTS = ["even", "spotlight", "depth", "waves"]


def light(kind: str, shape: Shape, rng: Rng) -> HostArray:
    places = [axis / size for axis, size in zip(np.indices(shape), shape, strict=True)]
    if kind == "spotlight":
        squared = sum(np.square(place - rng.uniform(0.2, 0.8)) for place in places[-2:])
        return 0.5 + 0.5 * np.exp(-squared / 0.25)
    if kind == "depth":
        return np.exp(-places[0])
    if kind == "waves":
        return 0.88 + 0.12 * np.sin(2 * np.pi * (places[-1] + rng.random()))
    return np.ones(shape)


def _coloured(kind: str, signal: HostArray, lit: HostArray, rng: Rng) -> HostArray:
    if kind == "hue":  # As bright as the ground.
        return lit[..., None] * (0.5 + signal[..., None] * [0.2, -0.2, 0])
    counterstain = ndimage.gaussian_filter(rng.standard_normal(signal.shape), 6)
    density = signal[..., None] * [1.1, 1.2, 0.5] + (0.5 + counterstain / counterstain.std() / 8)[
        ..., None
    ] * [0.1, 0.7, 0.2]
    return lit[..., None] * np.exp(-density)


def _recorded(kind: str, image: HostArray, is_picture: bool, rng: Rng) -> HostArray:
    noise = rng.standard_normal(image.shape)
    if kind == "few photons":
        return rng.poisson(60 * image.clip(0)).astype(np.uint16)
    if kind == "grain":
        return image * (1 + 0.08 * noise)
    if kind == "line noise":
        return image + 0.03 * noise + 0.02 * rng.standard_normal((len(image), *[1] * (image.ndim - 1)))
    image = image + 0.03 * noise
    if kind == "gamma":
        return np.round(255 * image.clip(0, 1) ** 0.45).astype(np.uint8)
    if kind == "4 bits":
        return np.round(15 * image.clip(0, 1)).astype(np.uint8)
    if kind == "jpeg" and is_picture:
        Image.fromarray(np.round(255 * image.clip(0, 1)).astype(np.uint8)).save(
            file := io.BytesIO(), "jpeg", quality=60
        )
        return np.array(Image.open(file))
    return image.astype(np.float32)


def scene(seed: int, most_side: int = 700) -> Scene:
    rng = np.random.default_rng(seed)
    is_picture = bool(rng.random() < 0.8)
    sides = (
        rng.integers(most_side // 5, most_side, 2)
        if is_picture
        else rng.integers(36, 36 + most_side // 16, 3)
    )
    shape = tuple(sides.tolist())
    figure = str(rng.choice(list(SHAPES)))
    paint = str(rng.choice(["bright", "bright", "dark", "soft", *["hue", "stain"] * is_picture]))
    lighting = str(rng.choice(LIGHTS))
    camera = str(rng.choice(["plain", "few photons", "grain", "line noise", "gamma", "4 bits", "jpeg"]))

    truth, lit = SHAPES[figure](shape, rng), light(lighting, shape, rng)
    signal = ndimage.gaussian_filter(truth * 1.0, 1.3 if paint == "soft" else 0.6)
    if paint in ("hue", "stain"):
        image = _coloured(paint, signal, lit, rng)
    else:
        image = lit * (0.9 - 0.6 * signal if paint == "dark" else 0.2 + 0.6 * signal)
    return Scene(_recorded(camera, image, is_picture, rng), truth, (figure, paint, lighting, camera))
