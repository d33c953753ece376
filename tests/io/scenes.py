"""Small scenes whose masks are plain to see, and the command to run on their files."""

import json

import numpy as np
import PIL.Image
import pytest

pytest.importorskip("imagecodecs")
pytest.importorskip("tqdm")
CliRunner = pytest.importorskip("click.testing").CliRunner

from gpuseg.cli import main  # noqa: E402

# An L, so that no turn or flip leaves it in place. Its edges lie on those of JPEG's blocks.
TRUTH = np.zeros((48, 64), bool)
TRUTH[8:32, 16:32] = TRUTH[24:32, 16:48] = True
VOLUME = np.zeros((12, 48, 64), bool)
VOLUME[2:8] = TRUTH


def grey(truth=TRUTH):
    noise = np.random.default_rng(0).integers(-6, 7, truth.shape)
    return (np.where(truth, 200, 50) + noise).astype(np.uint8)


def colour(truth=TRUTH):
    noise = np.random.default_rng(0).integers(-6, 7, (*truth.shape, 3))
    return (np.where(truth[..., None], (220, 180, 40), (30, 60, 110)) + noise).astype(np.uint8)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(pixels).save(path, **options)
    return path


def load(path):
    with PIL.Image.open(path) as picture:
        return np.asarray(picture)


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def segment(source, output, *options):
    """Run the command, which must succeed, and return its reports. No smoothing keeps the corners."""
    done = run("segment", source, "-o", output, "--json", "--smoothness", 0, "--model", "chan_vese", *options)
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout.splitlines()]


def refusal(source, output, *options):
    """Run the command, which must fail in one line, and return that line."""
    done = run("segment", source, "-o", output, *options)
    assert done.exit_code != 0
    (line,) = done.stderr.splitlines()
    return line
