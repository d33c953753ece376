"""Ordering DICOM planes in space and time, and placing them in the scanner's coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydicom import Dataset

from ..backends.protocol import HostArray
from .axes import UNKNOWN
from .image import Geometry

SAME_PLACE_MM = 1e-3
GAP_TOLERANCE = 0.1
"""Positions are rounded in the file, so gaps may differ by this share."""
_LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])
_SIGNS_OF_TIME = ("FrameTime", "FrameTimeVector", "CineRate", "TriggerTime", "TemporalPositionIdentifier")


@dataclass(frozen=True)
class Plane:
    """One frame of one file."""

    header: Dataset
    index: int

    def group(self, name: str) -> Dataset:
        """Where the attributes of a functional group are. A classic file has them at its top."""
        groups = list(self.header.get("SharedFunctionalGroupsSequence", []))
        if own := self.header.get("PerFrameFunctionalGroupsSequence"):
            groups.insert(0, own[self.index])
        return next((group[name][0] for group in groups if group.get(name)), self.header)

    @property
    def position(self) -> Any:
        return self.group("PlanePositionSequence").get("ImagePositionPatient")

    @property
    def orientation(self) -> Any:
        return self.group("PlaneOrientationSequence").get("ImageOrientationPatient")

    @property
    def measures(self) -> Dataset:
        return self.group("PixelMeasuresSequence")

    @property
    def turn(self) -> tuple[int, ...]:
        """Sorts the planes of one place by time."""
        numbers = (self.header.get(name) or 0 for name in ("TemporalPositionIdentifier", "InstanceNumber"))
        return (*map(int, numbers), self.index)


def stack_planes(planes: Sequence[Plane]) -> tuple[HostArray, Geometry]:
    """Lay out the planes' indices along the axes that come before Y and X, and give the geometry."""
    first = planes[0]
    order = np.array(sorted(range(len(planes)), key=lambda index: planes[index].turn))
    sizes = first.measures.get("PixelSpacing") or first.header.get("ImagerPixelSpacing") or ()
    steps = {axis: float(size) for axis, size in zip("YX", sizes, strict=False) if size}
    if steps and (gap := first.measures.get("SpacingBetweenSlices") or first.measures.get("SliceThickness")):
        steps["Z"] = abs(float(gap))
    milliseconds = first.header.get("FrameTime")
    geometry = Geometry("YX", steps, "mm" if steps else None, milliseconds and float(milliseconds) / 1000)
    if not all(plane.position and plane.orientation for plane in planes):
        return _along_one_axis(order, first, geometry)

    if not np.allclose([plane.orientation for plane in planes], first.orientation, atol=1e-3):
        raise ValueError("its DICOM images differ in orientation; move the localisers away")
    across, down = np.reshape(first.orientation, (2, 3))
    normal = np.cross(across, down)
    positions = np.array([plane.position for plane in planes], float)
    places = _by_place(order, positions @ normal)
    if len(places) > 1:
        stride = _even_stride(positions[places[:, 0]])
        steps["Z"] = float(stride @ normal)
    else:
        stride = normal * steps.get("Z", 1)
    affine = np.eye(4)
    columns = (across * steps.get("X", 1), down * steps.get("Y", 1), stride, positions[places[0, 0]])
    affine[:3] = np.column_stack(columns)
    geometry = replace(geometry, steps=steps, affine=_LPS_TO_RAS @ affine)
    if len(places) == 1:
        return _along_one_axis(order, first, geometry)
    if places.shape[1] == 1:
        return places[:, 0], replace(geometry, axes="ZYX")
    return places.T, replace(geometry, axes="TZYX")


def _along_one_axis(order: HostArray, first: Plane, geometry: Geometry) -> tuple[HostArray, Geometry]:
    """Planes that their positions do not tell apart."""
    if len(order) == 1:
        return order.reshape(()), geometry
    if any(name in first.header for name in _SIGNS_OF_TIME):
        return order, replace(geometry, axes="TYX")
    return order, replace(
        geometry, axes=f"{'Z' if 'Z' in geometry.steps and not first.position else UNKNOWN}YX"
    )


def _by_place(order: HostArray, heights: HostArray) -> HostArray:
    """Indices with a row for each place, from the lowest up, and a column for each visit."""
    levels = np.sort(heights)
    place = np.searchsorted(levels[1:][np.diff(levels) > SAME_PLACE_MM], heights[order], side="right")
    visits = np.bincount(place)
    if visits.min() != visits.max():
        raise ValueError("some of its slice positions occur more often than others; are files missing?")
    return order[np.argsort(place, kind="stable")].reshape(len(visits), -1)


def _even_stride(positions: HostArray) -> HostArray:
    gaps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    if np.ptp(gaps) > GAP_TOLERANCE * gaps.min():
        raise ValueError(
            f"its slices are unevenly spaced, from {gaps.min():.3g} to {gaps.max():.3g} mm apart; "
            "are files missing?"
        )
    return (positions[-1] - positions[0]) / len(gaps)
