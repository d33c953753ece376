"""Random pictures as files hold them: in a surround, under a legend, or beside what drowns their objects."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from gpuseg.backends.protocol import HostArray

from .assorted import Rng, distance_to_points
from .awkward import as_jpeg, coarse_speckle, shot
from .cases import Case


def _dots(rng: Rng) -> tuple[HostArray, HostArray]:
    """Faint ones on a grey ground, so that any blemish outshines them."""
    distance, _ = distance_to_points(tuple(rng.integers(180, 280, 2).tolist()), rng.uniform(28, 40), rng)
    truth = distance < rng.uniform(5, 8)
    return shot(0.55 + rng.choice([-1, 1]) * rng.uniform(0.12, 0.25) * truth, rng, 0.015), truth


def _radii(shape: tuple[int, ...]) -> HostArray:
    """From the centre, in halves of the shorter side."""
    return np.asarray(np.hypot(*(np.indices(shape).T - np.divide(shape, 2)).T) / (min(shape) / 2))


def stopped(rng: Rng) -> Case:
    image, truth = _dots(rng)
    field = _radii(truth.shape) < rng.uniform(0.95, 1.15)
    lit = ndimage.gaussian_filter(1.0 * field, rng.uniform(1, 3)) * image
    return Case(lit + rng.normal(0, 0.01, truth.shape), truth & field)


def in_dish(rng: Rng) -> Case:
    """Colonies, within a wall of two rings."""
    radii = _radii((int(rng.integers(260, 400)),) * 2) / rng.uniform(0.75, 0.95)
    spacing = len(radii) / rng.uniform(8, 12)
    truth = (distance_to_points(radii.shape, spacing, rng)[0] < spacing / 7) & (radii < 0.88)
    wall = sum(np.exp(-(((radii - at) / 0.012) ** 2)) for at in (0.95, 1))
    table, sign = rng.uniform(-1, 1), rng.choice([-1, 1])
    return Case(shot(np.where(radii < 1, sign * truth, table) + sign * wall, rng), truth)


def cropped(rng: Rng) -> Case:
    """One object that fills its image as a field stop does."""
    radii = _radii((int(rng.integers(100, 200)),) * 2)
    truth = radii + 0.05 * np.sin(np.arange(len(radii)) / rng.uniform(8, 16)) < 0.92
    texture = ndimage.gaussian_filter(rng.standard_normal(truth.shape), 2)
    return Case(shot(truth * (1 + texture), rng), truth)


def compressed(rng: Rng) -> Case:
    image, truth = _dots(rng)
    angle, border, value = rng.choice([0, rng.uniform(3, 40)]), rng.integers(3, 20), rng.integers(2)
    image = ndimage.rotate(np.pad(image, border, constant_values=value), angle, reshape=False, cval=value)
    return Case(as_jpeg(image, rng), ndimage.rotate(np.pad(truth, border), angle, reshape=False, order=0))


def with_data_bar(rng: Rng) -> Case:
    image, truth = _dots(rng)
    bar = Image.new("L", (image.shape[1], int(rng.integers(16, 36))))
    ImageDraw.Draw(bar).text((4, 3), "HV 5.00 kV   WD 9.8 mm   mag 2500x   det ETD", 255)
    image = np.vstack([image, abs(rng.integers(2) - np.array(bar) / 255)])
    return Case(as_jpeg(image, rng), np.pad(truth, [(0, bar.height), (0, 0)]))


def with_scale_bar(rng: Rng) -> Case:
    image, truth = _dots(rng)
    pen, top = ImageDraw.Draw(layer := Image.new("L", image.shape[::-1])), len(image) - 18
    pen.rectangle((20, top, 85, top + int(rng.integers(2, 7))), 255)
    pen.text((38, top - 14), "50 um", 255)
    ink, value = np.array(layer) / 255, rng.integers(2)
    if rng.random() < 0.5:
        box = np.s_[top - 18 : top + 11, 12:94]
        image[box], truth[box] = 1 - value, False
    return Case(as_jpeg(image + ink * (value - image), rng), truth & (ink < 0.5))


def filtered(rng: Rng) -> Case:
    """By a filter that pads with zeros."""
    image, truth = _dots(rng)
    return Case(ndimage.gaussian_filter(image, rng.uniform(0.8, 1.6), mode="constant"), truth)


def warm_column(rng: Rng) -> Case:
    image, truth = _dots(rng)
    image[:, (start := rng.integers(10, 170)) : start + rng.integers(1, 4)] += rng.uniform(0.5, 2)
    return Case(image, truth)


def salted(rng: Rng) -> Case:
    image, truth = _dots(rng)
    lots, share = rng.random(truth.shape), rng.uniform(0.02, 0.1)
    return Case(np.select([lots < share, lots > 1 - share], [0, 1], image), truth)


def with_gaps(rng: Rng) -> Case:
    image, truth = _dots(rng)
    gaps = ndimage.gaussian_filter(rng.standard_normal(truth.shape), 3) > 0.15
    return Case(np.where(gaps, rng.choice([-9999, 65535]), 1000 * image), truth & ~gaps)


def stitched(rng: Rng) -> Case:
    """With black tiles that were never taken."""
    image, truth = _dots(rng)
    rows, columns = (4 * np.indices(truth.shape).T // truth.shape).T
    gaps = np.isin(4 * rows + columns, rng.choice(16, 2))
    return Case(image * ~gaps, truth & ~gaps)


def tiled(rng: Rng) -> Case:
    image, truth = _dots(rng)
    rows, columns = (2 * np.indices(truth.shape).T // truth.shape).T
    return Case(image + 0.2 * rng.permutation(4)[2 * rows + columns], truth)


def layered(rng: Rng) -> Case:
    """A band whose edge is as straight as a seam."""
    _, truth = _dots(rng)
    truth[:, int(truth.shape[1] * rng.uniform(0.68, 0.78)) :] = True
    return Case(truth + rng.normal(0, 0.08, truth.shape), truth)


def terraced(rng: Rng) -> Case:
    """A step in the ground that is neither straight nor sharp."""
    image, truth = _dots(rng)
    rows, columns = np.indices(truth.shape)
    step = columns + 20 * np.sin(rows / rng.uniform(30, 60)) > truth.shape[1] * rng.uniform(0.4, 0.6)
    return Case(image + rng.uniform(0.2, 0.4) * ndimage.gaussian_filter(1.0 * step, rng.uniform(0, 3)), truth)


def banded(rng: Rng) -> Case:
    """By line noise, hum or drift."""
    image, truth = _dots(rng)
    white, rows = rng.standard_normal(len(image)), np.arange(len(image))
    offsets = [white, np.sin(rows / rng.uniform(1, 5)), white.cumsum() / 3][rng.integers(3)]
    return Case(image + rng.uniform(0.02, 0.08) * offsets[:, None], truth)


def dimmed(rng: Rng) -> Case:
    """Under a beam or a decay that leaves a tenth of the light, and of the photons."""
    distance, _ = distance_to_points(tuple(rng.integers(180, 280, 2).tolist()), rng.uniform(28, 40), rng)
    truth = distance < rng.uniform(3, 8)
    fall = [_radii(truth.shape) ** 2, np.indices(truth.shape)[1]][rng.integers(2)]
    signal = 1 + rng.choice([-1, 1]) * rng.uniform(0.3, 0.6) * ndimage.gaussian_filter(1.0 * truth, 0.7)
    return Case(100 + rng.poisson(rng.uniform(400, 4000) * 0.1 ** (fall / fall.max()) * signal), truth)


def faded(rng: Rng) -> Case:
    """A confocal stack."""
    truth = distance_to_points((24, 70, 70), 24, rng)[0] < 5
    light = 200 * np.exp(-np.linspace(0, rng.uniform(1, 2.5), len(truth)))[:, None, None]
    return Case(100 + rng.poisson(light * (1 + ndimage.gaussian_filter(1.0 * truth, 0.7))), truth)


def clipped(rng: Rng) -> Case:
    """To zero, once its background was subtracted."""
    truth = distance_to_points((240, 300), 130, rng)[0] < 8
    image = ndimage.gaussian_filter(shot(1.0 * truth, rng, 0.08), rng.choice([0, 1]))
    return Case((image - np.quantile(image, rng.uniform(0.5, 0.9))).clip(0), truth)


def dusty(rng: Rng) -> Case:
    _, truth = _dots(rng)
    dust = _radii(truth.shape) < 0.06
    light = ndimage.gaussian_filter(0.2 + truth + rng.uniform(100, 300) * dust, 1)
    return Case(rng.poisson(100 * light), truth | dust)


def one_clear(rng: Rng) -> Case:
    distance, number = distance_to_points((300, 300), 105, rng)
    truth = distance < 15
    heights = np.where(number == number[150, 150], 1, rng.uniform(0.3, 0.4))
    return Case(shot(-1.0 * truth * heights, rng, 0.06), truth)


def ruled(rng: Rng) -> Case:
    """A counting chamber, whose faint lines are no objects."""
    truth = distance_to_points((240, 300), 100, rng)[0] < 10
    lines = (np.indices(truth.shape) % rng.integers(35, 60) < 2).any(0)
    return Case(shot(-(truth + rng.uniform(0.1, 0.2) * lines), rng, 0.01), truth)


def dyed(rng: Rng) -> Case:
    distance, number = distance_to_points((200, 240), 30, rng)
    truth, colours = distance < 8, np.diag(rng.uniform(0.5, 0.9, 3))[rng.integers(2, size=number.max() + 1)]
    return Case(np.dstack([shot(truth * each, rng) for each in colours[number].transpose(2, 0, 1)]), truth)


def laser_lit(rng: Rng) -> Case:
    truth = _radii((220, 240)) < rng.uniform(0.5, 0.7)
    light = coarse_speckle(1.0 * truth, rng.uniform(0.7, 1.4), rng)
    return Case(light / light[truth].mean() + rng.normal(0, 0.05, truth.shape), truth)


KINDS: list[Callable[[Rng], Case]] = [
    *(stopped, cropped, compressed, with_data_bar, with_scale_bar, salted, with_gaps),
    *(filtered, warm_column, stitched, tiled, layered, terraced, banded, dimmed, faded, clipped),
    *(dusty, one_clear, ruled, dyed, laser_lit, in_dish),
]


def scene(seed: int) -> Case:
    return KINDS[seed % len(KINDS)](np.random.default_rng(seed))
