"""Surfaces, through trimesh."""

from os import PathLike
from pathlib import Path

from ..backends.protocol import HostArray
from .drafts import replacing
from .image import Geometry
from .placement import to_file_coordinates

MESH_SUFFIXES = (".stl", ".ply", ".obj", ".off", ".glb")


def write_mesh(
    path: str | PathLike[str],
    vertices: HostArray,
    faces: HostArray,
    geometry: Geometry,
    *,
    overwrite: bool = False,
) -> None:
    """Save a surface in the coordinates of its volume's file, as X, Y, Z.

    Parameters
    ----------
    path : path
        Its suffix chooses the format: ``.stl``, ``.ply``, ``.obj``, ``.off`` or ``.glb``.
    vertices, faces : arrays
        From `Result.surface`, with the vertices divided by the spacing, so that they count voxels.
    geometry : Geometry
    overwrite : bool
        Replace a file that is there.
    """
    from trimesh import Trimesh

    check_mesh_format(path := Path(path))
    columns = ["XYZ".index(axis) for axis in geometry.spatial_axes]
    mesh = Trimesh(vertices, faces, process=False)
    # It turns the faces round if the transform mirrors them.
    mesh.apply_transform(to_file_coordinates(geometry)[:, [*columns, 3]])
    with replacing(path, overwrite) as draft:
        mesh.export(draft, path.suffix[1:].lower())


def check_mesh_format(path: Path) -> None:
    if path.suffix.lower() not in MESH_SUFFIXES:
        raise ValueError(
            f"{path}: a mesh cannot be saved in this format; use one of {', '.join(MESH_SUFFIXES)}"
        )
