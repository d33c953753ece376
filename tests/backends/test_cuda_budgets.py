"""What a default segmentation may ask of the device."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import gpuseg
from gpuseg import datasets
from gpuseg.image.hints import bounds


def hinted(shape, hint):
    image, truth = datasets.noisy_object(shape, noise=0.2)
    depth, sides = ndimage.distance_transform_edt(truth), bounds(None, ndimage.binary_dilation(truth))
    hints = {
        "box": [*(side.start for side in sides), *(side.stop for side in sides)],
        "seeds": (depth > 0.8 * depth.max()).astype(np.uint8),
        "init": ndimage.binary_dilation(truth),
    }
    return {"image": image} | ({hint: hints[hint]} if hint else {})


def photograph(hint):
    seeds = np.zeros((64, 64), np.uint8)
    seeds[20:40, 30:32], seeds[3:50, 2] = 1, 2
    return {
        "image": data.astronaut()[:256:4, 100:356:4],
        hint: {"box": (3, 10, 55, 52), "seeds": seeds}[hint],
    }


PLANE, VOLUME = (64, 64), (20, 20, 20)
# The call, and the most launches, uploads and downloads.
BUDGETS = {
    "2D": (lambda: hinted(PLANE, None), 60, 13, 11),
    "2D, box": (lambda: hinted(PLANE, "box"), 81, 13, 14),
    "2D, seeds": (lambda: hinted(PLANE, "seeds"), 70, 15, 13),
    "2D, init": (lambda: hinted(PLANE, "init"), 166, 19, 23),
    "3D": (lambda: hinted(VOLUME, None), 86, 21, 14),
    "3D, box": (lambda: hinted(VOLUME, "box"), 85, 13, 12),
    "3D, seeds": (lambda: hinted(VOLUME, "seeds"), 96, 23, 16),
    "uneven light": (lambda: {"image": datasets.shaded_object((128, 128))[0]}, 68, 18, 11),
    "invisible object": (lambda: {"image": datasets.invisible_object((160, 160))[0]}, 140, 13, 14),
    "photograph, box": (lambda: photograph("box"), 175, 26, 16),
    "photograph, seeds": (lambda: photograph("seeds"), 323, 53, 34),
}


@pytest.mark.parametrize("name", BUDGETS)
def test_default_segmentation_keeps_to_its_budgets(emulated_backend, name):
    (arguments, launches, uploads, downloads), traffic = BUDGETS[name], emulated_backend.traffic
    mask = gpuseg.segment(**arguments(), backend=emulated_backend).mask
    assert mask.any()
    assert np.mean(mask != gpuseg.segment(**arguments(), backend="numpy").mask) < 1e-3
    assert traffic.launches <= launches
    assert traffic.uploads <= uploads
    assert traffic.downloads <= downloads


def test_array_calls_count_as_launches_unless_they_make_views(emulated_backend):
    xp, traffic = emulated_backend.xp, emulated_backend.traffic
    array = xp.ascontiguousarray(xp.empty((2, 3), np.uint8)[None].reshape(-1))
    assert traffic.launches == 0
    array[:] = xp.concatenate([xp.zeros(3, np.uint8), ~array[:3]])
    assert traffic.launches == 4


@pytest.mark.parametrize("name", ["3D", "uneven light", "invisible object", "photograph, box"])
def test_a_first_call_compiles_only_what_it_launches(emulated_backend, name):
    gpuseg.segment(**BUDGETS[name][0](), backend=emulated_backend)
    compiled = [instantiation for _, instantiation in emulated_backend.launch.driver.compiled]
    assert sorted(compiled) == sorted(emulated_backend.launch.driver.launched)
