"""Other libraries' methods, each called as someone who knows it would."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

import numpy as np
from skimage import color, filters, segmentation

from gpuseg.backends.protocol import Array, HostArray, Label

from .cases import Case
from .devices import GPU
from .methods import Method
from .scenes import noisy

SAUVOLA_WINDOW = 51
"""The default, 15, is narrower than bold print."""
GRABCUT_ROUNDS = 5
BLUR = 2.0
BOX_GROWTH = 1.2
"""A derived box is the object's own, grown by a tenth on each side."""


def _on_grey(segment: Callable[[Array], Array]) -> Callable[[Case], Array]:
    """Lend hints to a method that takes only a grey image: it sees just the box and the roi."""

    def with_hints(case: Case) -> Array:
        grey = color.rgb2gray(case.image[..., :3]) if case.is_colour else case.image
        if case.roi is not None:
            grey = np.where(case.roi, grey, np.median(grey[case.roi]))
        if case.box is None:
            return segment(grey)
        mask = np.zeros(grey.shape, bool)
        mask[case.window] = segment(grey[case.window])
        return mask

    return with_hints


def _is_unseeded(case: Case) -> bool:
    return case.seeds is None


def _is_unseeded_plane(case: Case) -> bool:
    return _is_unseeded(case) and case.truth.ndim == 2


def _is_grey_plane(case: Case) -> bool:
    return _is_unseeded_plane(case) and not case.is_colour


# cuCIM mirrors scikit-image, so `package` may name either.


def _otsu(grey: Array, package: str = "skimage") -> Array:
    return grey > import_module(f"{package}.filters").threshold_otsu(grey)


def _chan_vese(grey: Array, package: str = "skimage", **settings: float) -> Array:
    return import_module(f"{package}.segmentation").chan_vese(grey, **settings)


def _morphological(grey: Array, steps: int, package: str = "skimage") -> Array:
    # Without the blur, Otsu's threshold can split a noisy background, and the steps never recover.
    start = _otsu(import_module(f"{package}.filters").gaussian(grey, sigma=BLUR), package)
    return import_module(f"{package}.segmentation").morphological_chan_vese(grey, steps, start)


def _sauvola(grey: HostArray) -> HostArray:
    return grey > filters.threshold_sauvola(grey, SAUVOLA_WINDOW)


def _random_walker(case: Case) -> HostArray:
    image, channel_axis = case.image.astype(float), -1 if case.is_colour else None
    labels = segmentation.random_walker(image, case.seeds, mode="bf", channel_axis=channel_axis)
    return labels == Label.OBJECT


def _grabcut(case: Case) -> HostArray:
    import cv2

    marks = np.full(case.truth.shape, cv2.GC_BGD, np.uint8)
    if case.seeds is None:
        marks[case.window] = cv2.GC_PR_FGD
    else:
        marks[:] = np.uint8([cv2.GC_PR_BGD, cv2.GC_FGD, cv2.GC_BGD])[case.seeds]
    colours = np.ascontiguousarray(case.image[..., :3])
    cv2.setRNGSeed(0)
    cv2.grabCut(colours, marks, None, *np.zeros((2, 1, 65)), GRABCUT_ROUNDS, cv2.GC_INIT_WITH_MASK)
    return (marks == cv2.GC_FGD) | (marks == cv2.GC_PR_FGD)


def _suits_grabcut(case: Case) -> bool:
    has_background = case.seeds is not None or case.truth[case.window].size < case.truth.size
    return has_background and case.is_colour and case.truth.ndim == 2 and case.image.dtype == np.uint8


def _itk_blurred_otsu(grey: HostArray) -> HostArray:
    import SimpleITK as sitk

    blurred = sitk.SmoothingRecursiveGaussian(sitk.GetImageFromArray(grey), BLUR)
    return sitk.GetArrayFromImage(sitk.OtsuThreshold(blurred))


def _ellipse(case: Case) -> HostArray:
    starts, stops = np.reshape(case.box, (2, -1))
    centre, radii = (starts + stops - 1) / 2, (stops - starts) / 2 / BOX_GROWTH
    axes = np.indices(case.truth.shape, sparse=True)
    return (
        sum(((at - middle) / radius) ** 2 for at, middle, radius in zip(axes, centre, radii, strict=True)) < 1
    )


def _scikit_image(name: str, segment: Callable[..., Array], accepts: Callable[[Case], bool]) -> Method:
    return Method(f"scikit-image {name}", _on_grey(segment), "skimage", accepts)


class _Cucim(Method):
    def obstacle(self) -> str | None:
        if obstacle := super().obstacle():
            return obstacle
        try:
            self.prepare(noisy((32, 32)))()
        except Exception as error:  # It can import beside a CuPy that it was not made for.
            return f"it fails with {type(error).__name__}"
        return None


def _cucim(name: str, segment: Callable[..., Array], dimensions: tuple[int, ...]) -> Method:
    return _Cucim(
        f"cuCIM {name}",
        lambda case: segment(case.image, package="cucim.skimage"),
        "cucim.skimage.segmentation",
        lambda case: case.truth.ndim in dimensions and not case.is_colour,
        device=GPU,
    )


CHAN_VESE = _scikit_image("chan_vese", _chan_vese, _is_unseeded_plane)
TUNED_CHAN_VESE = _scikit_image("chan_vese, mu 0.1", partial(_chan_vese, mu=0.1), _is_grey_plane)
BRIEF_MORPHOLOGICAL = _scikit_image("morphological, 2 steps", partial(_morphological, steps=2), _is_unseeded)
MORPHOLOGICAL = _scikit_image("morphological", partial(_morphological, steps=10), _is_unseeded)
CUCIM_CHAN_VESE = _cucim("chan_vese", _chan_vese, dimensions=(2,))
CUCIM_MORPHOLOGICAL = _cucim("morphological, 2 steps", partial(_morphological, steps=2), dimensions=(2, 3))
OTSU = Method("Otsu", _on_grey(_otsu), "skimage", _is_unseeded)
SAUVOLA = Method("Sauvola", _on_grey(_sauvola), "skimage", _is_unseeded_plane)
RANDOM_WALKER = Method(
    "scikit-image random_walker",
    _random_walker,
    "skimage",
    lambda case: not _is_unseeded(case),
    knows_side=True,
)
GRABCUT = Method("OpenCV grabCut", _grabcut, "cv2", _suits_grabcut, knows_side=True)
ITK_OTSU = Method("SimpleITK blur and Otsu", _on_grey(_itk_blurred_otsu), "SimpleITK", _is_unseeded)
ELLIPSE = Method("Blind ellipse", _ellipse, "numpy", lambda case: case.box is not None, knows_side=True)
