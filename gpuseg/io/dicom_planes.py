"""Where each kind of DICOM file says that a frame lies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pydicom import Dataset

from ..backends.protocol import HostArray
from .dicom_files import frame_count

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
    def position(self) -> HostArray | None:
        first = self._placing("PlanePositionSequence", "ImagePositionPatient")
        if first is None or self.orientation is None:
            return None
        return first + np.cross(self.orientation[:3], self.orientation[3:]) * self._depth

    @property
    def orientation(self) -> HostArray | None:
        return self._placing("PlaneOrientationSequence", "ImageOrientationPatient")

    @property
    def measures(self) -> Dataset:
        return self.group("PixelMeasuresSequence")

    @property
    def is_timed(self) -> bool:
        return any(name in self.header for name in _SIGNS_OF_TIME)

    @property
    def number(self) -> tuple[int, int]:
        """Sorts the planes as Fiji shows them."""
        return int(self.header.get("InstanceNumber") or 0), self.index

    @property
    def turn(self) -> tuple[int, ...]:
        """Sorts the planes of one place by time."""
        moment = self.group("FrameContentSequence").get("TemporalPositionIndex")
        return int(moment or self.header.get("TemporalPositionIdentifier") or 0), *self.number

    def _placing(self, group: str, name: str) -> HostArray | None:
        """Nuclear medicine keeps it with the detector."""
        places = [self.group(group), *self.header.get("DetectorInformationSequence", [])[:1]]
        return next((np.array(place.get(name), float) for place in places if place.get(name)), None)

    @property
    def _depth(self) -> float:
        """How far along its normal it lies from the one position that a dose grid or a SPECT file gives."""
        header: Any = self.header
        if frame_count(header) == 1 or "PerFrameFunctionalGroupsSequence" in header:
            return 0
        if offsets := header.get("GridFrameOffsetVector"):
            return float(offsets[self.index] - offsets[0])
        gap = float(header.get("SpacingBetweenSlices") or 0)
        if slices := header.get("SliceVector"):
            return (gap or float(header.get("SliceThickness") or 0)) * (slices[self.index] - 1)
        return 0 if self.is_timed else gap * self.index
