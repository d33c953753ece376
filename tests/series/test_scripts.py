"""The gallery's picture can be drawn."""

import numpy as np
import pytest
from PIL import Image


def test_the_wound_is_drawn(tmp_path):
    pytest.importorskip("matplotlib")
    from examples import wound

    wound.main(["--output", str(tmp_path), "--side", "64"])
    with Image.open(tmp_path / "wound.png") as picture:
        assert np.asarray(picture.convert("L")).std() > 20
