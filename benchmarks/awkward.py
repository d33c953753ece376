"""Random images that a plain threshold gets wrong: spoilt, nested, patterned, faint or empty ones."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from gpuseg import datasets
from gpuseg.backends.protocol import HostArray

from . import assorted
from .assorted import Rng
from .cases import Case


def _shape(rng: Rng) -> tuple[int, ...]:
    return tuple(rng.integers(100, 260, 2).tolist())


def _figure(rng: Rng) -> HostArray:
    return assorted.SHAPES[str(rng.choice(["mixed sizes", "rings", "rods"]))](_shape(rng), rng)


def shot(signal: HostArray, rng: Rng, noise: float = 0.04) -> HostArray:
    return np.asarray(
        ndimage.gaussian_filter(1.0 * signal, rng.uniform(0.7, 1.2)) + rng.normal(0, noise, signal.shape)
    )


def _bytes(image: HostArray) -> HostArray:
    return np.round(255 * image.clip(0, 1)).astype(np.uint8)


def as_jpeg(image: HostArray, rng: Rng) -> HostArray:
    Image.fromarray(_bytes(image)).save(file := io.BytesIO(), "jpeg", quality=int(rng.integers(60, 95)))
    return np.array(Image.open(file))


def _dim(rng: Rng) -> tuple[HostArray, HostArray]:
    truth = _figure(rng)
    return _bytes(shot(0.3 + 0.15 * truth, rng, 0.02)), truth


def framed(rng: Rng) -> Case:
    image, truth = _dim(rng)
    width = rng.integers(1, 12)
    return Case(np.pad(image, width, constant_values=rng.choice([0, 255])), np.pad(truth, width))


def turned(rng: Rng) -> Case:
    angle = rng.uniform(3, 45)
    return Case(*(ndimage.rotate(each, angle, reshape=False, order=0) for each in _dim(rng)))


def stuck(rng: Rng) -> Case:
    image, truth = _dim(rng)
    start = rng.integers(len(image) - 3)
    image[start : start + rng.integers(1, 4), : rng.choice([60, 999])] = rng.choice([0, 255])
    image[rng.random(image.shape) < 3e-4] = 255
    return Case(image, truth)


def captioned(rng: Rng) -> Case:
    image, truth = _dim(rng)
    pen = ImageDraw.Draw(ink := Image.new("1", image.shape[::-1]))
    pen.line([10, 30, *rng.integers((50, 30), (80, 45)).tolist()], 1, int(rng.integers(2, 6)))
    pen.text((12, 12), "20 um", 1)
    return Case(np.where(ink, 255, image), truth & ~np.array(ink))


def nested(rng: Rng) -> Case:
    radius = rng.uniform(13, 20)
    distance = assorted.distance_to_points(_shape(rng), 3.2 * radius, rng)[0]
    truth = distance < radius
    part = distance < rng.uniform(2, radius - 8) if rng.random() < 0.6 else truth & (distance > radius - 2)
    return Case(shot(truth + rng.uniform(3, 6) * part, rng), truth)


def stained(rng: Rng) -> Case:
    truth = _figure(rng)
    stain = ndimage.gaussian_filter(rng.standard_normal(truth.shape), 25) > 0.003
    return Case(1 - shot(truth + rng.uniform(0.1, 0.3) * ndimage.gaussian_filter(1.0 * stain, 2), rng), truth)


def third_phase(rng: Rng) -> Case:
    truth = _figure(rng)
    grains = ndimage.gaussian_filter(rng.standard_normal(truth.shape), 4) > 0.13
    return Case(shot(truth - 0.6 * (grains & ~truth), rng), truth)


def dim_and_bright(rng: Rng) -> Case:
    distance, number = assorted.distance_to_points(_shape(rng), 30, rng)
    truth, levels = distance < rng.uniform(5, 11), 10 ** rng.random(number.max() + 1)
    return Case(shot(truth * levels[number], rng, rng.uniform(0.05, 0.4)), truth)


def patterned(rng: Rng) -> Case:
    kinds = (
        datasets.invisible_object,
        datasets.bimodal_object,
        datasets.striped_object,
        datasets.correlated_colour,
    )
    return Case(*kinds[rng.integers(len(kinds))](_shape(rng), seed=int(rng.integers(1 << 30))))


def speckled(rng: Rng) -> Case:
    truth = datasets.silhouette(_shape(rng))
    return Case(rng.gamma(rng.choice([1, 2]), 1 + rng.uniform(1.5, 4) * truth), truth)


def coarse_speckle(power: HostArray, blur: float | tuple[float, ...], rng: Rng) -> HostArray:
    """The intensity of a wave from random scatterers of that power, as a lens blurs it."""
    field = np.sqrt(power) * (rng.standard_normal(power.shape) + 1j * rng.standard_normal(power.shape))
    return np.square(np.abs(ndimage.gaussian_filter(field, blur, mode="wrap")))


def mottled(rng: Rng) -> Case:
    """Ultrasound: as intensity, amplitude or nearly decibels, fading with depth, and at times empty."""
    truth = datasets.silhouette(tuple(rng.integers(180, 300, 2).tolist())) & (rng.random() < 0.75)
    fading = np.exp(-rng.random() * np.linspace(0, 1, len(truth)))[:, None]
    power = fading * np.where(truth, rng.choice([0.02, 0.15, 7, 20]), 1)
    return Case(
        coarse_speckle(power, tuple(rng.uniform(0.6, 1.8, 2)), rng) ** rng.choice([1, 0.5, 0.1]), truth
    )


def faint(rng: Rng) -> Case:
    image, truth, _ = assorted.scene(int(rng.integers(1 << 30)), most_side=300)
    return Case(image + rng.normal(0, image.std() * rng.uniform(1, 2), image.shape), truth)


def faint_jpeg(rng: Rng) -> Case:
    truth = datasets.silhouette(_shape(rng))
    return Case(as_jpeg(shot(0.5 + rng.uniform(0.025, 0.06) * truth, rng, 0.01), rng), truth)


def empty(rng: Rng) -> Case:
    shape = _shape(rng) if rng.random() < 0.85 else (30, 40, 50)
    lit, noise = assorted.light(str(rng.choice(assorted.LIGHTS)), shape, rng), rng.standard_normal(shape)
    fields: list[Callable[[], HostArray]] = [
        lambda: lit + 10 ** rng.uniform(-3, -0.5) * noise,
        lambda: lit + 0.3 * ndimage.gaussian_filter(noise, rng.uniform(0.7, 2)),
        lambda: lit + 0.03 * (noise + rng.uniform(0.5, 2) * noise[..., :1]),
        lambda: rng.poisson(lit * 10 ** rng.uniform(-1.5, 0.5)),
        lambda: lit * rng.exponential(1, shape),
        lambda: _bytes(0.7 * lit),
        lambda: as_jpeg(0.7 * lit + 0.01 * noise, rng) if len(shape) == 2 else noise,
    ]
    return Case(fields[rng.integers(len(fields))](), np.zeros(shape, bool))


KINDS: list[Callable[[Rng], Case]] = [
    *(framed, turned, stuck, captioned),
    *(nested, stained, third_phase, dim_and_bright),
    *(patterned, speckled, mottled, faint, faint_jpeg),
    *[empty] * 4,
]


def scene(seed: int) -> Case:
    return KINDS[seed % len(KINDS)](np.random.default_rng(seed))
