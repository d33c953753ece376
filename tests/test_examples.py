"""Each example runs, and draws the pictures that the docs hold."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("matplotlib")

IMAGES = Path(__file__).parents[1] / "docs" / "images"


@pytest.mark.parametrize(
    ("example", "side"),
    [("invisible_object", "128"), ("gallery", "96"), ("wound", "64"), ("park", "32"), ("rathi", "48")],
)
def test_draws_its_pictures(example, side, tmp_path):
    import_module(f"examples.{example}").main(["--output", str(tmp_path), "--side", side])

    published = {path.name for path in IMAGES.glob(f"{example.replace('_', '-')}*")}
    assert published
    assert {path.name for path in tmp_path.iterdir()} == published
    for name in published:
        with Image.open(tmp_path / name) as picture:
            assert np.asarray(picture.convert("L")).std() > 20


def test_published_pictures_are_small():
    assert max(path.stat().st_size for path in IMAGES.iterdir()) < 200_000
