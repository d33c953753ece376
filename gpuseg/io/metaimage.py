"""MetaImage, through SimpleITK."""

import os
from pathlib import Path

import numpy as np
import SimpleITK

from ..backends.protocol import HostArray
from .axes import Stored, transposed
from .image import Geometry
from .placement import LPS, affine_in_mm, placed
from .request import Request

LONGEST_FIELD = 500
"""ITK writes a longer one, and then may not read the file."""


def read(path: Path, request: Request) -> Stored:
    reader = SimpleITK.ImageFileReader()
    reader.SetImageIO("MetaImageIO")
    reader.SetFileName(_name(path))
    try:
        reader.ReadImageInformation()
        request.check_size((*reader.GetSize(), reader.GetNumberOfComponents()))
        image = reader.Execute()
    except RuntimeError as error:  # ITK gives "Success" as its reason.
        raise ValueError("its header is damaged, or its pixels are cut short or absent") from error
    count = image.GetDimension()
    kept = min(count, 3)
    affine = np.eye(4)
    affine[:kept, :kept] = (np.reshape(image.GetDirection(), (count, count)) * image.GetSpacing())[
        :kept, :kept
    ]
    affine[:kept, 3] = image.GetOrigin()[:kept]
    axes = "CTZYX"[-count:] + "C" * (image.GetNumberOfComponentsPerPixel() > 1)
    return Stored(
        SimpleITK.GetArrayFromImage(image),
        placed(axes, affine, "mm", LPS, native={"metaimage": count}),
        note=image.GetMetaData("gpuseg") if image.HasMetaDataKey("gpuseg") else None,
    )


def write(path: Path, labels: HostArray, geometry: Geometry, note: str | None) -> None:
    voxels, axes = transposed(labels, geometry.axes, "TZYX")
    is_flat = axes == "YX" and (geometry.affine is None or geometry.native.get("metaimage") == 2)
    if "Z" not in axes and not is_flat:
        voxels = np.expand_dims(voxels, -3)
    affine, kept = LPS @ affine_in_mm(geometry, as_in_itk=True), min(voxels.ndim, 3)
    strides, origin = np.eye(voxels.ndim), np.zeros(voxels.ndim)
    strides[:kept, :kept], origin[:kept] = affine[:kept, :kept], affine[:kept, 3]
    spacing = np.linalg.norm(strides, axis=0)
    image = SimpleITK.GetImageFromArray(voxels, isVector=False)
    image.SetSpacing(spacing.tolist())
    image.SetOrigin(origin.tolist())
    image.SetDirection((strides / spacing).ravel().tolist())
    if note and len(note) <= LONGEST_FIELD:
        image.SetMetaData("gpuseg", note)
    try:
        SimpleITK.WriteImage(image, _name(path), useCompression=True)
    except RuntimeError as error:
        raise OSError(f"{path.name} cannot be written ({error})") from error


def _name(path: Path) -> str:
    if os.fsencode(path).decode(errors="replace") != str(path):
        raise ValueError("SimpleITK cannot open a path that is not UTF-8; rename it")
    return str(path)
