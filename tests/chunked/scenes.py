"""What the tests of chunked input share."""

import numpy as np

import gpuseg


def dice(found, truth):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def balls(shape, radius, *centres):
    places = np.ogrid[tuple(map(slice, shape))]
    squares = (sum((axis - at) ** 2 for axis, at in zip(places, centre, strict=True)) for centre in centres)
    return np.any([square <= radius**2 for square in squares], axis=0)


def noise(shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def by_blocks(image, *model, chunks=128, **options):
    """The computed mask of `image` as a Dask array."""
    import dask.array as da

    return gpuseg.segment(da.from_array(image, chunks), *model, **options).mask.compute()
