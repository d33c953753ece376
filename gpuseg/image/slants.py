"""Straight, parallel lines at any slant: whether an image has some, and how they lean."""

import numpy as np

from ..backends.protocol import HostArray
from .probes import ABRUPT, grey_of
from .profiles import LAGS

STEEPEST = 1.05
"""In pixels for each row. What leans more is read along the other axis."""
MOST_PROBED, PAIRS = 512, 128
"""Of a probe's pixels, and of pairs of rows. These bound the cost."""
LOBES = 3
"""Of Lanczos's kernel. With fewer, thin lines would leave ghosts."""


def repeat_shifted(probes: HostArray) -> bool:
    """Whether both halves of a bundle repeat the lines a quarter of the way on, with the same shift."""
    steps, lag = _steps(probes[..., : MOST_PROBED + 2]), probes.shape[1] // 4
    spectra = np.fft.rfft(steps)[:, 1 + steps.shape[1] // (2 * LAGS[-1]) :]  # Longer waves are light.
    pairs = spectra[lag:] * spectra[:-lag].conj()
    first, second = pairs[: len(pairs) // 2].sum(0), pairs[len(pairs) // 2 :].sum(0)
    return bool(2 * np.vdot(first, second).real > np.linalg.norm(first) * np.linalg.norm(second))


def slope_of(lines: HostArray, rows: HostArray) -> float | None:
    """Along which those rows are most alike. None if far ones are much less so than near ones."""
    from scipy import fft

    steps, extent = _steps(lines), int(np.ptp(rows))
    gaps = np.linspace(len(rows) / 16, len(rows) * 5 / 8, PAIRS).astype(int)
    upper = np.random.default_rng(0).integers(len(rows) - gaps)
    apart, size = rows[upper + gaps] - rows[upper], fft.next_fast_len(steps.shape[1] + extent, real=True)
    spectra = fft.rfft(steps, size)
    likeness = fft.irfft(spectra[upper + gaps] * spectra[upper].conj(), size)

    slopes = np.arange(-STEEPEST, STEEPEST, 1 / extent)
    roughly = np.take_along_axis(likeness, np.rint(np.outer(apart, slopes)).astype(int), 1)
    slopes = slopes[roughly.sum(0).argmax()] + np.linspace(-1, 1, 21) / extent
    whole, part = np.divmod(np.outer(apart, slopes), 1)
    before, after = (np.take_along_axis(likeness, whole.astype(int) + by, 1) for by in (0, 1))
    between = before + part * (after - before)
    slope = float(slopes[best := between.sum(0).argmax()])
    overlaps = np.maximum(steps.shape[1] - abs(slope) * apart, 0)
    near, far = np.reshape([between[:, best], overlaps], (2, 2, -1)).sum(2).T
    return slope if near[0] > 0 and 3 * far[0] * near[1] > 2 * near[0] * far[1] else None


def slid(lines: HostArray, starts: HostArray, length: int) -> HostArray:
    """So many pixels of each line, from a start that may lie between its own. NaN beyond its ends."""
    whole = np.floor(starts).astype(int)
    taps = np.arange(1 - LOBES, 1 + LOBES)
    offsets = taps - (starts - whole)[:, None]
    weights = np.sinc(offsets) * np.sinc(offsets / LOBES)
    weights = (weights / weights.sum(1, keepdims=True)).astype(lines.dtype)
    places = whole[:, None] + np.arange(taps[0], length + LOBES)
    taken = np.take_along_axis(lines, places.clip(0, lines.shape[-1] - 1)[None], 2)
    mixed = sum(weights[:, [tap]] * taken[..., tap : tap + length] for tap in range(len(taps)))
    nearest = np.rint(starts)[:, None] + np.arange(length)
    return np.where((nearest >= 0) & (nearest < lines.shape[-1]), mixed, np.nan)


def _steps(lines: HostArray) -> HostArray:
    """Over two pixels, and clipped, so that the edges of objects do not drown those of faint lines."""
    grey = grey_of(lines)
    steps = grey[:, 2:] - grey[:, :-2]
    steps[~np.isfinite(steps)] = 0
    steps = (steps / (abs(steps).mean() or 1)).clip(-ABRUPT, ABRUPT).astype(np.float32)
    return np.asarray(steps - steps.mean(1, keepdims=True))
