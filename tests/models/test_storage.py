"""A saved `Fit` opens in every later version, and opening one runs nothing.

``stored/0-*.pickle`` were written by commit f32e9c4, from `scene` with seed 0. ``0-masks.npz`` holds the
masks that it gave with seed 1. ``1-*.json`` are format 1, fitted to `SHADED`.
"""

import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import gpuseg
from tests.support import dice

STORED = Path(__file__).parent / "stored"
SHADED, TRUTH = gpuseg.datasets.shaded_object((96, 96), noise=0.05, ramp=True)


def scene(kind, seed):
    if kind == "texture":
        inside, outside = (np.random.default_rng([seed, side]).standard_normal((128, 128)) for side in (0, 1))
        return np.where(gpuseg.datasets.silhouette((128, 128)), 2 * inside, outside)
    channels = [gpuseg.datasets.noisy_object((96, 96), seed=seed + 10 * channel)[0] for channel in range(3)]
    return np.dstack(channels) if kind == "colour" else channels[0]


@pytest.mark.parametrize(
    ("name", "kind", "model"),
    [
        ("bhattacharyya", "grey", gpuseg.Bhattacharyya()),
        ("log_likelihood", "colour", gpuseg.LogLikelihood(bins=16)),
        ("texture", "texture", gpuseg.Bhattacharyya(bins=16, features="texture")),
        ("chan_vese", "grey", gpuseg.ChanVese()),
        ("region_competition", "colour", gpuseg.RegionCompetition()),
    ],
)
def test_a_pickle_of_format_0_gives_the_mask_that_it_gave(name, kind, model, tmp_path):
    fit = gpuseg.Fit.load(STORED / f"0-{name}.pickle")
    assert fit.model == model
    fit.save(tmp_path / "fit.json")
    with np.load(STORED / "0-masks.npz") as masks:
        for each in fit, gpuseg.Fit.load(tmp_path / "fit.json"):
            assert (gpuseg.segment(scene(kind, 1), each, backend="numpy").mask == masks[name]).all()


@pytest.mark.parametrize("name", ["local_contrast", "local_means", "local_gaussian"])
def test_format_1_opens(name):
    assert dice(gpuseg.segment(SHADED, gpuseg.Fit.load(STORED / f"1-{name}.json")).mask, TRUTH) > 0.98


@pytest.mark.parametrize(
    "model", ["auto", "bhattacharyya", "chan_vese", gpuseg.ChanVese(radius=6), "local_gaussian"], ids=str
)
@pytest.mark.parametrize("kind", ["grey", "colour"])
def test_a_saved_or_pickled_fit_gives_the_same_mask(model, kind, tmp_path):
    fit = gpuseg.fit(scene(kind, 0), model)
    fit.save(tmp_path / "fit.json")
    json.loads((tmp_path / "fit.json").read_text(), parse_constant=pytest.fail)
    (tmp_path / "fit.pickle").write_bytes(pickle.dumps(fit))
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(
            gpuseg.segment(scene(kind, 1), gpuseg.Fit.load(path)).mask,
            gpuseg.segment(scene(kind, 1), fit).mask,
        )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_fit_that_an_editor_has_saved_again(encoding, tmp_path):
    text = json.dumps(json.loads((STORED / "1-local_contrast.json").read_text()), indent=2)
    (tmp_path / "fit.json").write_text(text, encoding, newline="\r\n")
    assert gpuseg.Fit.load(tmp_path / "fit.json").model == gpuseg.LocalContrast()


def test_a_pickle_that_calls_anything_else_is_refused_unrun(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "fit.pickle").write_bytes(pickle.dumps(MakesFolder()))
    with pytest.raises(ValueError, match="mkdir, which is no part of a fit"):
        gpuseg.Fit.load(tmp_path / "fit.pickle")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot be read"),
        (b'{"boxes": []}', "something else"),
        (pickle.dumps([1, 2]), "something else"),
        ((STORED / "0-chan_vese.pickle").read_bytes()[:300], "cannot be read"),
        (b'{"format": "gpuseg fit", "version": 2}', "version 2, which needs a later gpuseg"),
    ],
    ids=["empty", "other JSON", "other pickle", "cut short", "later"],
)
def test_other_files_are_refused_by_name(content, message, tmp_path):
    (tmp_path / "plate.fit").write_bytes(content)
    with pytest.raises(ValueError, match=rf"plate\.fit.*{message}"):
        gpuseg.Fit.load(tmp_path / "plate.fit")
