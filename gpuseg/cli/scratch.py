"""Keeping large arrays on disk while a job runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from ..image.arrays import is_chunked


@dataclass(frozen=True)
class Scratch:
    folder: Path | None
    """None if the image is in memory."""
    progress: bool
    _kept: set[str] = field(default_factory=set)

    def keep(self, array: Any) -> Any:
        """The same values, which cost neither memory nor a second computing."""
        if self.folder is None or (is_chunked(array) and array.name in self._kept):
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
        array = da.from_zarr(kept)
        self._kept.add(array.name)
        return array


@contextmanager
def scratch_for(pixels: Any, output: Path, progress: bool) -> Iterator[Scratch]:
    """Beside the output, where there is room and where a cluster's workers can reach."""
    if not is_chunked(pixels):
        yield Scratch(None, progress)
        return
    near = next(folder for folder in output.absolute().parents if folder.is_dir())
    with TemporaryDirectory(prefix=f".{output.name}.", suffix=".partial", dir=near) as folder:
        yield Scratch(Path(folder), progress)
