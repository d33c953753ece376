"""Keeping large arrays on disk while a job runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from ..image.arrays import is_chunked


@dataclass(frozen=True)
class Scratch:
    folder: Path | None
    """None if the image is in memory."""
    progress: bool

    def keep(self, array: Any) -> Any:
        """The same values, which cost neither memory nor a second computing."""
        if self.folder is None:
            return array
        import dask.array as da
        import zarr

        from ..chunked.clusters import store

        shown = self.progress and is_chunked(array)
        array = da.asarray(array)
        array = array.rechunk(array.chunksize)
        place = mkdtemp(dir=self.folder)
        kept = zarr.create_array(place, shape=array.shape, chunks=array.chunksize, dtype=array.dtype)
        store(array, kept, shown)
        return da.from_zarr(kept)


@contextmanager
def scratch_for(pixels: Any, output: Path, progress: bool) -> Iterator[Scratch]:
    """Beside the output, where there is room and where a cluster's workers can reach."""
    if not is_chunked(pixels):
        yield Scratch(None, progress)
        return
    near = next(folder for folder in output.absolute().parents if folder.is_dir())
    with TemporaryDirectory(prefix=f".{output.name}.", suffix=".partial", dir=near) as folder:
        yield Scratch(Path(folder), progress)
