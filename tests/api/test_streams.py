"""On CUDA, `segment_many` gives images to threads, each with its own stream."""

import threading

import numpy as np
import pytest

import gpuseg
from gpuseg.api import streams
from tests.emulator.arrays import DeviceArray, memory_of

IMAGES = np.stack([gpuseg.datasets.noisy_object((32, 40), noise=0.2, seed=seed)[0] for seed in range(3)])
CALLER = 0


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


@pytest.fixture
def log(emulated_backend, monkeypatch):
    """Each launch and each wait, with its stream and its device."""
    driver, events = emulated_backend.launch.driver, []
    launch = driver._launch

    def note(kind):
        events.append((kind, driver.current_stream(0), driver.current_device()))

    monkeypatch.setattr(driver, "_launch", lambda *arguments: note("launch") or launch(*arguments))
    monkeypatch.setattr(driver, "wait", lambda device_id: note("wait"))
    return events


def streams_in(log):
    return {stream for kind, stream, _ in log if kind == "launch"}


def test_images_run_side_by_side_between_waits(emulated_backend, log, monkeypatch):
    both_started, send = threading.Barrier(2, timeout=60), emulated_backend.asarray

    def send_together(array):
        if array.size == IMAGES[0].size and array.dtype == IMAGES.dtype:
            both_started.wait()
        return send(array)

    monkeypatch.setattr(emulated_backend, "asarray", send_together)
    for _ in range(2):
        gpuseg.segment_many(IMAGES[:2], backend=emulated_backend)
    assert streams_in(log) == {1, 2}, "the second call should reuse the streams of the first"
    assert log[0][:2] == ("wait", CALLER)
    assert {stream: kind for kind, stream, _ in log} == dict.fromkeys([CALLER, 1, 2], "wait")


def test_masks_are_allocated_on_the_callers_stream(emulated_backend, monkeypatch):
    made, create = [], DeviceArray.__init__

    def note_stream(array, memory, xp):
        create(array, memory, xp)
        made.append((memory, xp.current.stream))

    monkeypatch.setattr(DeviceArray, "__init__", note_stream)
    for result in gpuseg.segment_many(emulated_backend.asarray(IMAGES), backend=emulated_backend):
        assert {stream for memory, stream in made if np.shares_memory(memory, memory_of(result.mask))} == {
            CALLER
        }


def test_host_images_go_to_the_callers_device(emulated_backend, log):
    with emulated_backend.launch.driver.device(1):
        gpuseg.segment_many(IMAGES, backend=emulated_backend)
    assert {device for _, _, device in log} == {1}


def test_large_images_take_turns(emulated_backend, log, monkeypatch):
    monkeypatch.setattr(streams, "MOST_PIXELS", IMAGES[0].size - 1)
    gpuseg.segment_many(IMAGES, backend=emulated_backend)
    assert streams_in(log) == {CALLER}


@pytest.mark.gpu
def test_images_that_a_busy_stream_has_yet_to_write(gpu_backend):
    xp, expected = gpu_backend.xp, gpuseg.segment_many(IMAGES, backend=gpu_backend).mask
    with xp.cuda.Stream(non_blocking=True):
        source, images, busy = xp.asarray(IMAGES), xp.zeros_like(xp.asarray(IMAGES)), xp.ones(2**26, "f4")
        for _ in range(200):
            xp.sin(busy, out=busy)
        images[...] = source
        np.testing.assert_array_equal(gpuseg.segment_many(images, backend=gpu_backend).mask.get(), expected)
