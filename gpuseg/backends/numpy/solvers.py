"""Steps that move a mask under a force, and the tally that says how far it moved."""

import numpy as np
from scipy import ndimage

from ..protocol import Faces, HostArray, Label, Stepping, Tally, cell_shape
from .blocks import runs, slabs
from .grids import obey, reduce_cells, repeat_cells
from .neighbours import crossings


def sign_step(force: HostArray, mask: HostArray | None, labels: HostArray) -> HostArray:
    return obey(force < 0 if mask is None else (force < 0) | ((force == 0) & mask), labels)


def confine(
    mask: HostArray, force: HostArray, labels: HostArray, stepping: Stepping, grip: float
) -> HostArray:
    if stepping.strong is None:
        return labels
    tile = (stepping.tile,) * mask.ndim
    astir = np.empty(cell_shape(mask.shape, tile), bool)
    for rows, tiles in slabs(mask.shape, stepping.tile):
        pull = _block_sums(force, rows)
        pull *= mask[rows] - np.float32(0.5)
        astir[tiles] = reduce_cells(np.logical_or, pull > stepping.strong * 2**mask.ndim / 2, tile)
    for _, before, _ in crossings(mask, labels):
        astir[tuple(position // stepping.tile for position in np.unravel_index(before, mask.shape))] = True

    bound = ~repeat_cells(ndimage.maximum_filter(astir, 3), tile, mask.shape)
    bound |= (mask & (force < -grip)) | (~mask & (force > grip))
    bound &= labels == Label.FREE
    return labels + bound * (np.uint8(Label.BACKGROUND) - mask)


def _block_sums(force: HostArray, rows: slice) -> HostArray:
    """For each pixel in `rows`, the sum over the block of side 2 that it leads. The border is repeated."""
    sums = force[rows] + force.take(np.arange(rows.start, rows.stop) + 1, axis=0, mode="clip")
    for axis in range(1, force.ndim):
        lines = sums.swapaxes(0, axis)
        lines[:-1] += lines[1:].copy("K")
        lines[-1] *= 2
    return sums


def tally(
    mask: HostArray, previous: HostArray, force: HostArray | None, faces: Faces, labels: HostArray
) -> HostArray:
    cut = np.concatenate(
        [
            faces.weights[axis]
            * (np.ones(len(before)) if faces.shares is None else faces.shares[axis].take(before))
            for axis, before, _ in crossings(mask, labels)
        ]
    )
    energy = cut.sum(dtype=np.float64)
    if force is not None:
        energy += sum(
            force.ravel()[part][mask.ravel()[part]].sum(dtype=np.float64) for part in runs(mask.size)
        )
    changed = np.flatnonzero(mask != previous)
    hashes, joined = _hash(changed), mask.take(changed)
    return np.array(
        Tally(
            changed=len(changed),
            inside=float(np.count_nonzero(mask & (labels == Label.FREE))),
            held=float(np.count_nonzero(mask & (labels == Label.OBJECT))),
            outside=float(np.count_nonzero(~mask & (labels != Label.IGNORED))),
            boundary=float(np.count_nonzero(cut)),
            energy=float(energy),
            fingerprint=float(np.where(joined, hashes, -hashes).sum(dtype=np.uint32)),
        )
    )


def _hash(positions: HostArray) -> HostArray:
    hashed = (positions.astype(np.uint32) + np.uint32(1)) * np.uint32(2654435761)
    hashed ^= hashed >> 15
    return hashed * hashed
