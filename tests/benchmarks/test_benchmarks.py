"""The benchmarks measure what they say, and their commands run. Nothing here depends on a time."""

import inspect
import json
import re
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

import gpuseg
from benchmarks import accuracy, kernels, labelled, markdown, objects, peers, report, scenes
from benchmarks.cases import Case
from benchmarks.devices import GPU, HOST
from benchmarks.folders import Folder, loosen
from benchmarks.methods import Method
from gpuseg.backends.protocol import Backend


@pytest.fixture
def docs(tmp_path, monkeypatch):
    """A copy of the docs, which the commands write to in place of the real ones."""
    monkeypatch.setattr(markdown, "DOCS", shutil.copytree(markdown.DOCS, tmp_path / "docs"))
    return markdown.DOCS


@pytest.fixture
def folder(tmp_path):
    """One colour image with every kind of hint."""
    case = scenes.collage((64, 64))
    seeds = np.zeros((64, 64), np.uint8)
    seeds[20:50, 26:30], seeds[:, :3] = 1, 2
    for layer, pixels in {"images": case.image, "masks": case.truth * np.uint8(255), "seeds": seeds}.items():
        (tmp_path / "cats" / layer).mkdir(parents=True)
        Image.fromarray(pixels).save(tmp_path / "cats" / layer / "tom.png")
    (tmp_path / "cats" / "boxes.json").write_text(json.dumps({"tom": case.box}))
    return tmp_path / "cats"


def test_every_operation_has_a_benchmark():
    operations = {name for name, _ in inspect.getmembers(Backend, inspect.isfunction) if name[0] != "_"}
    assert operations ^ kernels.FAMILY_OF.keys() == {"device_of", "asarray", "to_host"}


def test_kernel_calls_suit_cuda(cuda_backend, numpy_backend):
    on_device, on_host = (kernels.Operands(backend, (32, 32)) for backend in (cuda_backend, numpy_backend))
    for operation in kernels.FAMILY_OF:
        first, second = kernels.call_of(operation, on_device), kernels.call_of(operation, on_host)
        assert first.traffic(first.run()) == second.traffic(second.run()), operation


def test_traffic_counts_arguments_and_results(numpy_backend):
    operands = kernels.Operands(numpy_backend, (10, 10))
    for call, bytes_a_pixel in (kernels.call_of("quantise", operands), 5), (kernels.copy_of(operands), 8):
        assert call.traffic(call.run()) == 100 * bytes_a_pixel


@pytest.mark.parametrize("device", [HOST, pytest.param(GPU, marks=pytest.mark.gpu)], ids=["host", "gpu"])
def test_peak_memory_sees_an_array_that_is_freed_again(device, request):
    xp = request.getfixturevalue("gpu_backend").xp if device is GPU else np
    peak = device.peak_bytes(lambda: xp.ones(2**26, np.uint8).size)
    if peak is None:
        pytest.skip("this system does not tell the peak of resident memory")
    assert peak == pytest.approx(2**26, rel=0.1)


def test_a_method_that_picks_no_side_gets_the_better_one():
    truth = np.eye(4, dtype=bool)
    case = Case(truth, truth)
    assert Method("blind", np.invert, "numpy").score(case, ~truth) == 1
    assert Method("sighted", np.invert, "numpy", knows_side=True).score(case, ~truth) == 0


def test_dice_leaves_out_unscored_pixels():
    truth, scored, found = np.array([[1, 1, 0, 0], [1, 1, 1, 0], [1, 0, 0, 1]], bool)
    assert Case(truth, truth, scored).dice(found) == pytest.approx(2 / 3)


@pytest.mark.parametrize("peer", [peers.TUNED_CHAN_VESE, peers.BRIEF_MORPHOLOGICAL, peers.ITK_OTSU])
def test_peers_are_run_well_enough_to_find_a_plain_object(peer):
    pytest.importorskip(peer.module)
    case = scenes.noisy((128, 128))
    assert peer.score(case, peer.prepare(case)()) > 0.95


def test_a_loose_box_holds_the_given_one_and_spares_the_border():
    boxes = np.array([loosen([0, 30, 50, 90], (100, 100), seed) for seed in range(20)])
    assert (boxes <= [0, 30, 67, 98]).all()
    assert (boxes >= [0, 9, 50, 90]).all()
    assert len(np.unique(boxes, axis=0)) > 10


def test_report_names_what_it_skips(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    report.main(["--quick", "--output", str(tmp_path)])

    text = (tmp_path / "benchmarks.md").read_text(encoding="utf-8")
    assert "Skipped OpenCV grabCut" in text
    assert "Skipped the plot" in text
    assert re.search(r"\| gpuseg numpy \| [\d.]+ m?s, 0\.9\d\d, ", text)


def test_the_docs_have_a_place_for_each_part_of_the_report():
    markers = re.findall(
        r"<!-- begin (\w+) -->", (markdown.DOCS / "benchmarks.md").read_text(encoding="utf-8")
    )
    assert sorted(markers) == sorted(["provenance", "plot", *report.races.RACES, *report.STUDIES])


def test_plot_is_drawn_where_the_page_looks_for_it(tmp_path):
    pytest.importorskip("matplotlib")
    lap = report.races.Lap("gpuseg numpy", (64, 64), seconds=0.1, dice=0.99, peak_bytes=None)
    link = report.draw({name: [lap] for name in report.races.RACES}, tmp_path)
    assert (tmp_path / re.search(r"\((.*)\)", link)[1]).read_bytes().startswith(b"\x89PNG")


def test_accuracy_writes_a_row_for_each_hint_and_keeps_the_prose(docs, folder):
    before = (docs / "accuracy.md").read_text(encoding="utf-8")
    accuracy.main([str(folder), "--docs"])
    after = (docs / "accuracy.md").read_text(encoding="utf-8")

    scores = dict(re.findall(r"\| cats \| ([a-z ]+) \| 1 \| \**([\d.]+)", after))
    assert list(scores) == ["box", "loose box", "seeds"]
    assert min(map(float, scores.values())) > 0.8
    assert str(folder.parent) not in after
    generated = re.compile("<!-- begin.*<!-- end", re.DOTALL)
    assert generated.split(after) == generated.split(before)


def test_a_folder_without_hints_is_run_with_none(folder):
    shutil.rmtree(folder / "seeds")
    (folder / "boxes.json").unlink()
    assert Folder(folder).hints == ["none"]


def test_a_missing_mask_is_named_before_any_work(folder, capsys):
    (folder / "masks" / "tom.png").unlink()
    with pytest.raises(SystemExit):
        accuracy.main([str(folder)])
    assert "masks has nothing for the image tom" in capsys.readouterr().err


def test_objects_match_by_more_than_half_of_their_union():
    truth, found = np.array([[1, 1, 1, 2, 2, 0, 0], [4, 4, 0, 9, 0, 0, 7]])
    assert objects.f1(found, truth) == pytest.approx(2 * 1 / (3 + 2))


def test_labelled_sets_get_a_row_for_each_task(tmp_path, capsys):
    for layer, pixels in zip(("images", "masks"), gpuseg.datasets.grains((96, 96), phases=3), strict=True):
        (tmp_path / layer).mkdir()
        np.save(tmp_path / layer / "one.npy", pixels)
    labelled.main(["--tissues", str(tmp_path)])
    scores = re.findall(r"Dice \| 1 \| ([\d.]+) \| ([\d.]+)", capsys.readouterr().out)
    assert len(scores) == 2
    assert np.min(np.array(scores, float)) > 0.9
