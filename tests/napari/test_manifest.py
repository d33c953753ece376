"""What napari finds without importing the plug-in."""

import subprocess
import sys
from pathlib import Path

import gpuseg
from tests.support import dice

MANIFEST = Path(gpuseg.__file__).parent / "napari" / "napari.yaml"


def test_npe2_validates_it():
    from npe2.cli import app
    from typer.testing import CliRunner

    outcome = CliRunner().invoke(app, ["validate", "--imports", str(MANIFEST)])
    assert outcome.exit_code == 0
    assert "valid!" in outcome.output


def test_the_core_imports_no_viewer():
    check = (
        "import sys, gpuseg, gpuseg.cli; sys.exit(bool({'napari', 'qtpy', 'gpuseg.napari'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_the_samples_open_and_the_invisible_object_is_found(user):
    for key, axes in ("time_lapse", "time, y, x"), ("volume", "depth, y, x"), ("invisible_object", "y, x"):
        user.viewer.layers.clear()
        user.viewer.open_sample("gpuseg", key)
        assert user.widget.source.axes.currentText() == axes
    user.press("segment")
    assert dice(user.viewer.layers[-1].data > 0, gpuseg.datasets.invisible_object()[1]) > 0.95


def test_the_gallerys_two_clicks_leave_the_fifteen_nuclei(user):
    from examples.screenshot import FAINT_NUCLEUS, work_through

    work_through(user)
    assert user.widget.caption.text() == "15 objects"
    assert user.viewer.layers["nuclei objects"].data[FAINT_NUCLEUS]
    assert not user.viewer.layers["nuclei mask"].data[225:].any()
