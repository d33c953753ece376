from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose

from tests.io.scenes import grey, refusal, save, segment

meshio = pytest.importorskip("meshio")

CENTRE = np.array([9, 12, 17])
BALL = np.linalg.norm(np.indices((20, 26, 32)).T - CENTRE, axis=-1).T < 7


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(path, centre, voxel):
    """The volume that the faces enclose is positive only if they face outward."""
    mesh = meshio.read(path)
    corners = mesh.points[mesh.cells_dict["triangle"]].astype(float)
    assert_allclose(corners.mean(axis=(0, 1)), centre, atol=0.05)
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(BALL.sum() * voxel, rel=0.05)


@pytest.mark.filterwarnings("ignore:overflow")  # meshio's, as it tries an STL file as binary.
@pytest.mark.parametrize("name", ["m.stl", "m.PLY", "m.obj", "m.off"])
def test_a_stack_gives_x_y_z_in_its_units(name):
    metadata = {"axes": "ZYX", "spacing": 2, "unit": "um"}
    tifffile.imwrite("a.tif", grey(BALL), imagej=True, resolution=(2, 1), metadata=metadata)
    segment("a.tif", "m.tif", "--mesh", name)
    check(name, CENTRE[::-1] * [0.5, 1, 2], 1)


@pytest.mark.parametrize(("name", "signs"), [("a.nii", [-1, -1, 1]), ("a.nrrd", 1), ("a.mha", 1)])
@pytest.mark.parametrize("handedness", [1, -1])
def test_a_placed_volume_gives_its_own_coordinates(name, signs, handedness):
    sitk = pytest.importorskip("SimpleITK")
    image = sitk.GetImageFromArray(grey(BALL))
    image.SetSpacing((0.5, 0.7, 1))
    image.SetOrigin((10, -20, 30))
    image.SetDirection((0.6, -0.8, 0, 0.8, 0.6, 0, 0, 0, handedness))
    sitk.WriteImage(image, name)
    segment(name, "m.npy", "--mesh", "m.ply")
    check("m.ply", np.multiply(image.TransformIndexToPhysicalPoint(CENTRE[::-1].tolist()), signs), 0.35)


def test_each_input_and_each_frame_has_its_own():
    pytest.importorskip("zarr").save_array("a.zarr", grey(BALL))
    tifffile.imwrite("b.tif", grey(np.stack([BALL & False, BALL])), imagej=True, metadata={"axes": "TZYX"})
    segment("a.zarr", "out", "b.tif", "--mesh", "m.ply", "--spacing", 2, 2, 2)
    assert sorted(path.name for path in Path().glob("*.ply")) == ["m_a.ply", "m_b_t0.ply", "m_b_t1.ply"]
    for name in "m_a.ply", "m_b_t1.ply":
        check(name, 2 * CENTRE[::-1], 8)


@pytest.mark.parametrize(("name", "cause"), [("m.stl", "needs a volume"), ("m.step", ".stl")])
def test_refusals(name, cause):
    assert cause in refusal(save(Path("a.png"), grey()), "m.png", "--mesh", name)
