"""Ordering DICOM planes in space and time, and placing them in the scanner's coordinates."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..backends.protocol import HostArray
from .axes import UNKNOWN
from .dicom_files import frame_count, names_of
from .dicom_planes import Plane
from .image import Filing, Geometry
from .placement import LPS, is_sheared

SAME_PLACE_MM = 1e-3
ROUNDING_MM = 0.05 * 3**0.5
"""How far a position moves when each of its coordinates is rounded to 0.1 mm."""
GAP_TOLERANCES = 0.1, 0.2
"""The share of a gap by which a slice may miss an even grid: in any case, and if rounding explains it."""


def stack_planes(planes: Sequence[Plane]) -> tuple[HostArray, Geometry]:
    """Lay out the planes' indices along the axes that come before Y and X, and give the geometry."""
    first = planes[0]
    order = np.array(sorted(range(len(planes)), key=lambda index: planes[index].turn))
    geometry = _unplaced(first)
    positions = [plane.position for plane in planes]
    if any(position is None for position in positions):
        return _along_one_axis(order, first, geometry)

    across, down = _shared_orientation(planes)
    normal = np.cross(across, down)
    places = _by_place(planes, order, np.array(positions) @ normal)
    slices = [planes[index] for index in places[:, 0]]
    steps = dict(geometry.steps)
    if len(slices) > 1:
        stride = _even_stride(slices, normal)
        steps["Z"] = float(stride @ normal)
    else:
        stride = normal * steps.get("Z", 1)

    def affine(stride: HostArray) -> HostArray:
        columns = across * steps.get("X", 1), down * steps.get("Y", 1), stride, slices[0].position
        return LPS @ np.vstack([np.transpose(np.array(columns)), [0, 0, 0, 1]])

    by_number = tuple(sorted(range(len(slices)), key=lambda index: slices[index].number))
    geometry = replace(
        geometry,
        steps=steps,
        affine=affine(stride),
        unsheared=affine(normal * np.linalg.norm(stride)) if is_sheared(affine(stride)) else None,
        native={"to_file": LPS},
        filing=Filing(slice_order=None if by_number == tuple(range(len(slices))) else by_number),
    )
    if len(slices) == 1:
        return _along_one_axis(order, first, geometry)
    if places.shape[1] == 1:
        return places[:, 0], replace(geometry, axes="ZYX")
    return places.T, replace(geometry, axes="TZYX")


def _unplaced(plane: Plane) -> Geometry:
    sizes = plane.measures.get("PixelSpacing") or plane.header.get("ImagerPixelSpacing") or ()
    steps = {axis: float(size) for axis, size in zip("YX", sizes, strict=False) if size}
    if steps and (gap := plane.measures.get("SpacingBetweenSlices") or plane.measures.get("SliceThickness")):
        steps["Z"] = abs(float(gap))
    milliseconds = plane.header.get("FrameTime")
    return Geometry("YX", steps, "mm" if steps else None, milliseconds and float(milliseconds) / 1000)


def _along_one_axis(order: HostArray, first: Plane, geometry: Geometry) -> tuple[HostArray, Geometry]:
    """Planes that their positions do not tell apart."""
    if len(order) == 1:
        return order.reshape(()), geometry
    if first.is_timed:
        return order, replace(geometry, axes="TYX")
    are_slices = "Z" in geometry.steps and first.position is None
    return order, replace(geometry, axes=f"{'Z' if are_slices else UNKNOWN}YX")


def _shared_orientation(planes: Sequence[Plane]) -> HostArray:
    """The directions of a row and of a column."""
    orientations = np.array([plane.orientation for plane in planes])
    astray = abs(orientations - np.median(orientations, axis=0)).max(axis=1) > 1e-3
    if astray.any():
        localisers = names_of([planes[index].header for index in np.flatnonzero(astray).tolist()])
        raise ValueError(f"its DICOM images differ in orientation; move {localisers} away")
    return orientations[0].reshape(2, 3)


def _by_place(planes: Sequence[Plane], order: HostArray, heights: HostArray) -> HostArray:
    """Indices with a row for each place, from the lowest up, and a column for each visit."""
    levels = np.sort(heights)
    place = np.searchsorted(levels[1:][np.diff(levels) > SAME_PLACE_MM], heights[order], side="right")
    visits = np.bincount(place)
    usual = np.bincount(visits).argmax()
    if (odd := np.flatnonzero(visits != usual)).size:
        names = " and ".join(_name(planes[index]) for index in order[place == odd[0]][:4])
        raise ValueError(
            f"some of its slice positions occur more often than others: that of {names} has "
            f"{visits[odd[0]]} where most have {usual}; move repeated slices away, or find the missing ones"
        )
    return order[np.argsort(place, kind="stable")].reshape(len(visits), -1)


def _even_stride(slices: Sequence[Plane], normal: HostArray) -> HostArray:
    positions = np.array([plane.position for plane in slices])
    heights, indices = positions @ normal, np.arange(len(slices))
    gap, start = np.polyfit(indices, heights, 1)
    if abs(start + gap * indices - heights).max() > np.clip(ROUNDING_MM, *np.multiply(GAP_TOLERANCES, gap)):
        gaps = np.diff(heights)
        odd = int(abs(gaps - np.quantile(gaps, 0.5, method="lower")).round(3).argmax())
        raise ValueError(
            f"its slices are unevenly spaced, from {gaps.min():.3g} to {gaps.max():.3g} mm apart: "
            f"{_name(slices[odd])} and {_name(slices[odd + 1])} are {gaps[odd]:.3g} mm apart; "
            "find the missing slices, or put those of each thickness in a folder of their own"
        )
    return (positions[-1] - positions[0]) / (len(slices) - 1)


def _name(plane: Plane) -> str:
    return f"frame {plane.index}" if frame_count(plane.header) > 1 else Path(plane.header.filename).name
