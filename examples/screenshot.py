"""Work through the gallery's task in napari, and save a picture of the window.

Without a screen: ``xvfb-run -s "-screen 0 1400x1000x24" python -m examples.screenshot``
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import napari
from PIL import Image

from .viewer import User

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "napari.png"
DEBRIS, FAINT_NUCLEUS = (248, 180), (117, 180)


def work_through(user: User) -> None:
    user.viewer.open_sample("gpuseg", "nuclei")
    user.press("segment")
    for tool, place in ("remove", DEBRIS), ("add", FAINT_NUCLEUS):
        user.press(tool)
        user.drag(place)
    user.press("objects")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Take a screenshot of the napari plug-in.")
    parser.add_argument("--output", type=Path, default=PICTURE)
    output = parser.parse_args(arguments).output
    viewer = napari.Viewer()
    user = User(viewer)
    viewer.window.resize(1280, 780)
    user.wait()
    work_through(user)
    viewer.layers["nuclei mask"].visible = False
    viewer.layers["nuclei objects"].contour = 2
    viewer.reset_view()
    user.wait()
    picture = Image.fromarray(viewer.screenshot(canvas_only=False, flash=False)).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(output, optimize=True)
    viewer.close()


if __name__ == "__main__":
    main()
