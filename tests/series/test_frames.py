"""Frames come one at a time, from any source, and none is kept in memory."""

import gc
import pickle
import tracemalloc

import numpy as np
import pytest

import gpuseg
from tests.series.scenes import filmed, wandering

FRAMES = filmed(wandering(4)).astype("float32")


def from_one_buffer(frames):
    buffer = np.empty_like(frames[0])
    for frame in frames:
        buffer[...] = frame
        yield buffer


def in_zarr(frames):
    return pytest.importorskip("zarr").create_array({}, data=frames, chunks=(3, 40, 40))


def in_dask(frames):
    return pytest.importorskip("dask.array").from_array(frames, chunks=(3, 40, 40))


def in_torch(frames):
    return pytest.importorskip("torch").from_numpy(frames)


def in_strict(frames):
    return pytest.importorskip("array_api_strict").asarray(frames)


@pytest.mark.parametrize(
    "source", [list, np.ma.array, from_one_buffer, in_zarr, in_dask, in_torch, in_strict]
)
def test_every_source_gives_the_same(source):
    expected, frames = gpuseg.segment_series(FRAMES), source(FRAMES)
    series = gpuseg.segment_series(frames)
    keeps_kind = source in (in_dask, in_torch, in_strict)
    assert type(series.mask) is type(series.objects().labels) is (type(frames) if keeps_kind else np.ndarray)
    assert np.array_equal(np.asarray(series.mask), expected.mask)
    assert np.array_equal(
        series.objects().table["intensity_mean"], expected.objects().table["intensity_mean"]
    )
    assert np.array_equal(np.asarray(series[1].phi), expected[1].phi)


def test_frames_on_a_device_stay_there(cuda_backend):
    series = gpuseg.segment_series(cuda_backend.asarray(FRAMES[:2, :40, :40]), backend=cuda_backend)
    tracks = series.objects()
    assert all(
        isinstance(each, cuda_backend.xp.ndarray) for each in (series.mask, series[0].mask, tracks.labels)
    )
    assert tracks.table["label"].tolist() == [1, 1]


def test_a_series_outlives_its_frames_and_its_process():
    frames = FRAMES.copy()
    series = gpuseg.segment_series(frames)
    frames[...] = 0
    expected = FRAMES[2][series.objects().labels[2] == 1].mean()
    for result in series[2], pickle.loads(pickle.dumps(series))[2], pickle.loads(pickle.dumps(series[2])):
        assert result.objects().table["intensity_mean"][0] == pytest.approx(expected)


def test_a_stream_reads_a_frame_for_each_result():
    read = []
    stream = gpuseg.stream_series(read.append(index) or frame for index, frame in enumerate(FRAMES))
    assert not read
    for count, (result, mask) in enumerate(zip(stream, gpuseg.segment_series(FRAMES).mask, strict=True), 1):
        assert len(read) == count
        assert np.array_equal(result.mask, mask)
        result.mask[...] = True  # It is the caller's own.


def test_no_frame_stays_in_memory():
    """With the collector off, so that no cycle holds one either."""
    held = []

    def frames():
        for index in range(48):
            held.append(tracemalloc.get_traced_memory()[0])
            yield FRAMES[index % 4].astype(float)

    gpuseg.segment_series(FRAMES)
    gc.disable()
    tracemalloc.start()
    try:
        gpuseg.segment_series(frames())
    finally:
        tracemalloc.stop()
        gc.enable()
    assert min(held[-6:]) - min(held[6:12]) < 36 * FRAMES[0].nbytes / 4


def test_an_error_names_its_frame():
    def failing():
        yield FRAMES[0]
        raise OSError("the disk has gone")

    with pytest.raises(
        ValueError, match=r"frame 2: its shape is \(9, 96\), but that of frame 0 is \(96, 96\)"
    ):
        gpuseg.segment_series([*FRAMES[:2], FRAMES[2, :9]])
    with pytest.raises(TypeError, match="frame 1: image must hold real numbers"):
        gpuseg.segment_series([FRAMES[0], FRAMES[1] * 1j])
    with pytest.raises(OSError, match="This concerns frame 1"):
        gpuseg.segment_series(failing())


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        ([], {}, "frames is empty"),
        ("film.tif", {}, "must be an array or an iterable"),
        (FRAMES[0], {}, "give one image to segment"),
        (FRAMES, {"init": FRAMES > 0.5}, "must have the image's spatial shape"),
        (FRAMES, {"roi": np.zeros((96, 96), bool)}, "roi is empty"),
        (FRAMES, {"connected": True}, "needs init, box or object seeds"),
        (FRAMES, {"boxes": None}, "unexpected keyword argument 'boxes'"),
    ],
)
def test_bad_arguments(frames, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gpuseg.segment_series(frames, **options)


def test_progress_counts_frames(capsys):
    gpuseg.segment_series(FRAMES, progress=True)
    assert "4/4" in capsys.readouterr().err
