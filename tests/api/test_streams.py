"""On CUDA, `segment_many` keeps to the caller's device and stream."""

import numpy as np
import pytest

import gpuseg

IMAGES = np.stack([gpuseg.datasets.noisy_object((32, 40), noise=0.2, seed=seed)[0] for seed in range(3)])


def test_host_images_go_to_the_callers_device_and_stream(emulated_backend, monkeypatch):
    driver, seen = emulated_backend.launch.driver, set()
    launch = driver._launch

    def note(*arguments):
        seen.add((driver.current_device(), driver.current_stream(1)))
        launch(*arguments)

    monkeypatch.setattr(driver, "_launch", note)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    with driver.device(1), driver.new_stream():
        gpuseg.segment_many(IMAGES, backend=emulated_backend)
        assert seen == {(1, driver.current_stream(1))}


@pytest.mark.gpu
def test_images_that_a_busy_stream_has_yet_to_write(gpu_backend):
    xp, expected = gpu_backend.xp, gpuseg.segment_many(IMAGES, backend=gpu_backend).mask
    with xp.cuda.Stream(non_blocking=True):
        source, images, busy = xp.asarray(IMAGES), xp.zeros_like(xp.asarray(IMAGES)), xp.ones(2**26, "f4")
        for _ in range(200):
            xp.sin(busy, out=busy)
        images[...] = source
        np.testing.assert_array_equal(gpuseg.segment_many(images, backend=gpu_backend).mask.get(), expected)
