"""Finding the seeds in what a paint program saved."""

from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray, Label

SOFT_TOLERANCE = 0.4
"""A soft brush's stroke may fall short of its colour by this share of the way from the paper."""
CONVENTION = (
    "paint the object in one colour, or the object white and the background black, "
    "or save the values 1 for object and 2 for background"
)
MOST_COVERED = 0.75
MOST_LISTED = 6


class _Painting(NamedTuple):
    paper: HostArray
    white: float
    cores: HostArray
    """Where a stroke has half of its full strength."""
    ridges: HostArray
    """Where it is at its strongest, and so shows its paint."""
    paints: HostArray
    """A row for each, the commonest first."""


def seeds_in(colours: HostArray, opacity: HostArray | None) -> HostArray:
    """Paint of one colour is the object. White with black are the object and the background.

    `colours` has a last axis of channels. `opacity` is given if the paint is on a clear layer.
    """
    paper, white, cores, _, paints = _examine(colours, opacity)
    seeds = cores.astype(np.uint8)
    if len(paints) < 2:
        return seeds
    whites, blacks = _alike(paints, white, paper), _alike(paints, 0, paper)
    if not (whites.any() and blacks.any() and (whites | blacks).all()):
        raise ValueError(f"the meaning of its colours {_listed(paints)} is unclear; {CONVENTION}")
    seeds[cores & (colours.mean(axis=-1) < paper.mean())] = Label.BACKGROUND
    return seeds


def dabs_in(colours: HostArray, opacity: HostArray | None, most: int) -> HostArray:
    """A number from 1 for each colour of paint, where it is pure. The arguments are those of `seeds_in`."""
    *_, ridges, paints = _examine(colours, opacity)
    if len(paints) > most:
        raise ValueError(f"its colours {_listed(paints)} are too many; paint at most {most} on a clear layer")
    dabs = np.zeros(ridges.shape, np.uint8)
    if len(paints):
        distances = abs(colours[ridges][:, None] - paints.astype(np.float32)).max(axis=-1)
        dabs[ridges] = 1 + distances.argmin(axis=1)
    return dabs


def _examine(colours: HostArray, opacity: HostArray | None) -> _Painting:
    white = np.iinfo(colours.dtype).max if colours.dtype.kind == "u" else colours.max()
    if opacity is None:
        paper = _paper(colours, white)
        strength = abs(colours - paper).max(axis=-1)
    else:
        paper, strength = np.full(colours.shape[-1], white / 2, np.float32), opacity
    shares = _shares_of_peak(strength)
    cores = shares >= 0.5
    ridges = cores & _is_local_peak(strength)
    paints, shades = _commonest_first(colours[ridges]), _commonest_first(colours[strength > 0])
    # A picture's shades are not those of a soft brush, which leaves bare paper.
    if np.count_nonzero(strength) > MOST_COVERED * strength.size:
        paints = shades
    elif len(shades) > len(paints):
        # A thin line is fainter where it runs between two pixels.
        full = (
            colours[ridges]
            if opacity is not None
            else paper + (colours[ridges] - paper) / shares[ridges, None]
        )
        paints = _unblended(
            _commonest_first(full.clip(min(colours.min(), 0), white).astype(colours.dtype)), paper
        )
    return _Painting(paper, white, cores, ridges, paints)


def _unblended(paints: HostArray, paper: HostArray) -> HostArray:
    """Of those that one soft brush could have left, the commonest."""
    kept = []
    while len(paints):
        kept.append(paints[0])
        paints = paints[~_alike(paints, paints[0], paper)]
    return np.array(kept)


def _paper(colours: HostArray, white: float) -> HostArray:
    """The commonest colour. Black is the paper, too, if it surrounds a white object that outweighs it."""
    paper = _commonest_first(colours)[0]
    if (paper == white).all():
        rim = np.ones(colours.shape[:-1], bool)
        rim[..., 1:-1, 1:-1] = False
        paper = paper if _commonest_first(colours[rim])[0].any() else np.zeros_like(paper)
    return paper.astype(np.float32)


def _shares_of_peak(strength: HostArray) -> HostArray:
    """Each pixel's strength over the greatest in its stroke."""
    from scipy import ndimage

    strokes, count = ndimage.label(strength, np.ones((3,) * strength.ndim))
    peaks = np.full(count + 1, np.finfo(np.float32).tiny, np.float32)
    np.maximum.at(peaks, strokes[strokes > 0], strength[strokes > 0])
    return strength / peaks[strokes]


def _is_local_peak(strength: HostArray) -> HostArray:
    from scipy import ndimage

    return strength == ndimage.maximum_filter(strength, 3)


def _commonest_first(colours: HostArray) -> HostArray:
    """The distinct colours, as rows. Each is sorted as one string of bytes, which is far quicker."""
    rows = np.ascontiguousarray(colours).reshape(-1, colours.shape[-1])
    distinct, counts = np.unique(rows.view(f"V{rows.strides[0]}"), return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")].view(rows.dtype).reshape(-1, rows.shape[1])


def _alike(paints: HostArray, colour: HostArray | float, paper: HostArray) -> HostArray:
    offsets, offset = paints - paper, colour - paper
    reach = np.maximum(abs(offsets).max(axis=1), abs(offset).max())
    return abs(offsets - offset).max(axis=1) <= SOFT_TOLERANCE * reach


def _listed(paints: HostArray) -> str:
    names = [
        str(paint[0] if len(set(paint)) == 1 else tuple(paint)) for paint in paints[:MOST_LISTED].tolist()
    ]
    return ", ".join(names) + f" and {len(paints) - MOST_LISTED} more" * (len(paints) > MOST_LISTED)
