"""The code in the README, the manual and the docstrings runs, and the manual's links lead somewhere."""

import doctest
import importlib
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import gpuseg
from tests.support import dice

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = [path for path in sorted((ROOT / "gpuseg").rglob("*.py")) if ">>>" in path.read_text("utf-8")]


def code_blocks(page, language):
    return re.findall(
        rf"(?<!<!-- not run -->\n)^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    )


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if code_blocks(page, "python")], ids=lambda page: page.name
)
def test_a_pages_python_runs(page):
    namespace = {"__name__": "manual"}
    for block in code_blocks(page, "python"):
        exec(compile(block, page.name, "exec"), namespace)


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_docstring_examples(source):
    name = ".".join(source.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted
    assert not failed


def test_the_readmes_commands():
    from click.testing import CliRunner
    from skimage import io

    from gpuseg.cli import main

    image, truth = gpuseg.datasets.noisy_object((64, 64), noise=0.1)
    grey, strokes = (image * 120 + 60).clip(0, 255).astype("u1"), np.zeros(truth.shape, "u1")
    strokes[40, 20:35], strokes[3] = 1, 2
    for name, pixels in ("cells.tif", grey), ("photos/cat.png", grey), ("strokes/cat.png", strokes):
        Path(name).parent.mkdir(exist_ok=True)
        io.imsave(name, pixels, check_contrast=False)

    for line in "".join(code_blocks(PAGES[0], "sh")).splitlines():
        if line.startswith("gpuseg "):
            assert CliRunner().invoke(main, shlex.split(line, comments=True)[1:]).exit_code == 0

    for mask in "mask.tif", "masks/cat.png":
        assert dice(io.imread(mask) > 0, truth) > 0.98


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_reference_lists_every_public_name():
    words = set(re.findall(r"\w+", (ROOT / "docs/api.md").read_text("utf-8")))
    assert {*gpuseg.__all__, *gpuseg.ops.__all__, *gpuseg.datasets.__all__} <= words
