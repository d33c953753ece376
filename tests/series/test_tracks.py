"""Objects keep their labels."""

import numpy as np
import pytest
from skimage.measure import regionprops_table

import gpuseg
from tests.series.scenes import discs, filmed, wandering


def tracked(*frames, **options):
    """The tracks, and the label at the centre of each disc of each frame."""
    shape = (96, 96) if len(frames[0][0]) == 3 else (32, 32, 32)
    tracks = gpuseg.segment_series(filmed(discs(*frames, shape=shape))).objects(**options)
    pairs = zip(tracks.labels, frames, strict=True)
    return tracks, [[int(labels[disc[:-1]]) for disc in frame] for labels, frame in pairs]


def parents(tracks):
    return dict(zip(tracks.table["label"].tolist(), tracks.table["parent"].tolist(), strict=True))


def test_labels_outlast_a_change_of_raster_order():
    tracks, seen = tracked(*([(20 + 8 * t, 20, 8), (70 - 8 * t, 70, 8)] for t in range(7)))
    assert seen == [[1, 2]] * 7
    assert len(tracks) == 2


def test_small_fast_objects_cross_each_others_path():
    _, seen = tracked(*([(40, 8 + 11 * t, 3), (48, 88 - 11 * t, 3), (80, 80, 4)] for t in range(8)))
    assert seen == [[1, 2, 3]] * 8


def test_the_stage_is_knocked():
    field = [(15, 15, 6), (18, 40, 6), (45, 22, 7), (60, 50, 5)]
    _, seen = tracked(field, field, [(row + 4, column + 25, radius) for row, column, radius in field])
    assert seen == [[1, 2, 3, 4]] * 3


@pytest.mark.parametrize("apart", [6, 9, 16])
def test_a_division_ends_the_mother_and_names_her(apart):
    other = (15, 15, 8)
    daughters = ([other, (55, 50 - apart - t, 7), (55, 50 + apart + t, 7)] for t in range(1, 5))
    tracks, seen = tracked(*[[other, (55, 50, 10)]] * 2, *daughters)
    assert seen[:2] == [[1, 2]] * 2
    assert sorted(seen[-1]) == [1, 3, 4]
    assert parents(tracks) == {1: 0, 2: 0, 3: 2, 4: 2}


def test_granddaughters_in_a_volume():
    pair, three = [(16, 16, 9, 5), (16, 16, 23, 5)], [(16, 10, 9, 4), (16, 22, 9, 4), (16, 16, 23, 5)]
    tracks, seen = tracked([(16, 16, 16, 7)], pair, pair, three)
    assert parents(tracks) == {1: 0, 2: 1, 3: 1, 4: seen[2][0], 5: seen[2][0]}
    assert seen[3][2] == seen[2][1]


def test_a_neighbour_that_appears_is_no_daughter():
    tracks, _ = tracked([(40, 40, 9)], *[[(40, 40, 9), (40, 62, 9)]] * 2)
    assert parents(tracks) == {1: 0, 2: 0}


def test_pieces_that_join_again_were_one():
    whole = [(48, 48, 14)]
    tracks, seen = tracked(whole, [(48, 39, 7), (48, 57, 7)], whole, whole)
    assert seen == [[1], [1, 1], [1], [1]]
    assert tracks.table["frame"].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("split", [True, False])
def test_objects_touch_and_part(split):
    gaps = 18, 13, 9, 5, 5, 9, 13, 18
    tracks, seen = tracked(*([(48, 48 - gap, 10), (49, 48 + gap, 10)] for gap in gaps), split=split)
    assert seen == [[1, 2] if split or gap > 10 else [1, 1] for gap in gaps]
    assert parents(tracks) == {1: 0, 2: 0}


@pytest.mark.parametrize(("gap", "label"), [(2, 2), (1, 3)])
def test_an_object_vanishes_and_returns(gap, label):
    stays, goes = (20, 20, 8), (60, 60, 8)
    _, seen = tracked([stays, goes], [stays], [], [], [stays], [stays, goes], gap=gap)
    assert seen[-1] == [1, label]


@pytest.mark.parametrize("lazy", [False, True])
def test_the_table_is_regionprops_of_each_frame(lazy):
    frames, spacing = filmed(wandering(4)), (2.0, 0.5)
    frames[1] = np.nan
    given = pytest.importorskip("dask.array").from_array(frames) if lazy else frames
    tracks = gpuseg.segment_series(given, spacing=spacing).objects()
    names = "label", "area", "centroid", "bbox", "intensity_mean"
    for table, images in (tracks.table, frames), (tracks.measure(iter(frames**2)), frames**2):
        assert table["frame"].tolist() == [0] * 3 + [2] * 3 + [3] * 3
        for frame in 0, 2, 3:
            labels = np.asarray(tracks.labels[frame])
            assert np.array_equal(labels, tracks.labels_in(frame))
            for name, column in regionprops_table(labels, images[frame], names, spacing=spacing).items():
                assert table[name][table["frame"] == frame] == pytest.approx(column)
    with pytest.raises(ValueError, match="has 3 frames, but the series has 4"):
        tracks.measure(frames[:3])


def test_a_series_without_objects_has_an_empty_table():
    tracks = gpuseg.segment_series(np.zeros((2, 16, 16))).objects()
    assert len(tracks) == len(tracks.table["parent"]) == len(tracks.table["area"]) == 0
    assert tracks.labels.shape == (2, 16, 16)
