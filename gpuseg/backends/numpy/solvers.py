"""Steps that move a mask under a force, and the tally that says how far it moved."""

import numpy as np

from ..protocol import HostArray, Label, Tally
from .grids import obey
from .neighbours import face_pairs

LEAST_WEIGHT = np.float32(1e-6)


def sign_step(force: HostArray, mask: HostArray, labels: HostArray) -> HostArray:
    return obey((force < 0) | ((force == 0) & mask), labels)


def divergence(flux: HostArray) -> HostArray:
    """What leaves each pixel, given what crosses each face."""
    net = flux.sum(0)
    for axis, before, after in face_pairs(len(flux)):
        net[after] -= flux[axis][before]
    return net


def primal_dual(
    u: HostArray,
    dual: HostArray,
    force: HostArray,
    faces: HostArray,
    labels: HostArray,
    steps: int,
    balance: float,
) -> tuple[HostArray, HostArray, HostArray]:
    # Pock and Chambolle's diagonal steps. A pixel's faces share one, as they share one projection.
    weight_around = faces.sum(0)
    for axis, before, after in face_pairs(u.ndim):
        weight_around[after] += faces[axis][before]
    primal_step = np.float32(balance) / np.maximum(weight_around, LEAST_WEIGHT, out=weight_around)
    dual_step = faces / (np.float32(2 * balance) * np.maximum(faces.max(0), LEAST_WEIGHT))
    least = labels == Label.OBJECT
    most = labels <= Label.OBJECT

    for _ in range(steps):
        moved = divergence(faces * dual)
        moved -= force
        moved *= primal_step
        moved += u
        np.minimum(np.maximum(moved, least, out=moved), most, out=moved)
        extrapolated, u = np.subtract(moved + moved, u, out=u), moved
        for axis, before, after in face_pairs(u.ndim):
            dual[axis][before] += dual_step[axis][before] * (extrapolated[after] - extrapolated[before])
        length = np.sqrt(np.square(dual).sum(0))
        dual /= np.maximum(length, 1, out=length)
    return u, dual, u > 0.5


def tally(
    mask: HostArray, previous: HostArray, force: HostArray, faces: HostArray, labels: HostArray
) -> HostArray:
    cut = np.concatenate(
        [faces[axis][before][mask[before] != mask[after]] for axis, before, after in face_pairs(mask.ndim)]
    )
    return np.array(
        Tally(
            changed=float(np.count_nonzero(mask != previous)),
            inside=float(np.count_nonzero(mask & (labels == Label.FREE))),
            outside=float(np.count_nonzero(~mask & (labels != Label.IGNORED))),
            boundary=float(np.count_nonzero(cut)),
            energy=force[mask].sum(dtype=np.float64) + cut.sum(dtype=np.float64),
            checksum=_checksum(mask),
        )
    )


def _checksum(mask: HostArray) -> float:
    """The sum, modulo 2**32, of a hash of each inside pixel's index."""
    hashed = (np.flatnonzero(mask).astype(np.uint32) + np.uint32(1)) * np.uint32(2654435761)
    hashed ^= hashed >> 15
    hashed *= hashed
    return float(hashed.sum(dtype=np.uint32))
