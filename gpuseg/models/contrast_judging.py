"""Ranking one side's drafts by the one score, against edges that are evened out so that dim ones count."""

import math

import numpy as np

from ..backends.protocol import Evenness, HostArray
from ..image.picture import Picture
from ..image.summaries import BEYOND_CHANCE, MEDIAN_NORMAL_SIZE, middle
from ..statistics.agreement import Edges
from ..statistics.contrast import CONVINCING, HANDICAP
from ..statistics.cuts import ABOVE_RIPPLE, MARGIN, Cut, ground_noise
from ..statistics.excerpts import blurred
from ..statistics.mixtures import joint_mixture
from ..statistics.views import CLEAR, View
from .contrast_drafts import TIE, Draft, Judged, heights, lightings, with_gain

SHINING_KNEE, ABSORBING_KNEE = 0.1, 2.0
"""Objects higher than this many thresholds all weigh alike in the score.

Things that shine differ by decades. Things that absorb are at most black, and faint ones are mostly stains.
"""
CREST = 1.4
"""Of an object's height. Toward it, edges count less, since they are the object's texture."""
UNEVEN_HANDICAP, HAZE_HANDICAP = 1.01, 1.03
"""Light that is free to vary can also follow the objects, so it must do better.

Patches are common under what absorbs, as stains. Under what shines they are mostly clumps of objects.
"""
WITH_GAIN = 0.7
"""Of the best score without it. A gain scores less, since it raises the dim side's noise with its objects."""
SWARM = 12
"""Times the first cut's outline."""


def best_light(picture: Picture, view: View, sign: int, cut: Cut) -> tuple[Judged, HostArray, bool]:
    """With the noise in the ground's gradient, and whether the light is even but for patches."""
    drafts = [Draft.of(view, criterion) for criterion in lightings(view, sign, cut)]
    usual = next(draft for draft in reversed(drafts) if draft.criterion.lighting != "patchy")
    shines = sign > 0 and view.mixture in (picture.intensities.brightness, joint_mixture(picture))
    winner, noise = _best_draft(view, drafts, usual, cut, shines)
    if shines and _holds_noise(view, winner, cut):
        winner, noise = _best_draft(view, drafts, usual, cut, shines=False)
    return winner, noise, usual.criterion.lighting == "even"


def _holds_noise(view: View, winner: Judged, cut: Cut) -> bool:
    """Noise that is louder in patches, as after JPEG, is underrated. Evened out, it drowns a few objects."""
    profile, index = winner.profile, winner.profile.bin_of(winner.criterion.floor)
    is_faint = winner.score < CONVINCING and profile.clarity[index] < CLEAR
    are_many = profile.boundary[index] > SWARM * view.profile.boundary[view.best_cut(winner.criterion.sign)]
    return is_faint and are_many and cut.thickness > 2 and not cut.holds_parts


def _best_draft(
    view: View, drafts: list[Draft], usual: Draft, cut: Cut, shines: bool
) -> tuple[Judged, HostArray]:
    edges, evenness = _evened_edges(view, usual, cut, shines)
    profiles = edges.profiles(*((draft.smooth, draft.thresholds) for draft in drafts))
    judged = [Judged.of(draft.criterion, each, cut) for draft, each in zip(drafts, profiles, strict=True)]
    handicaps = {
        "even": 1,
        "stepped": 1,
        "smooth": UNEVEN_HANDICAP,
        "patchy": HAZE_HANDICAP if shines else UNEVEN_HANDICAP,
    }
    merits = np.array([each.score / handicaps[each.criterion.lighting] for each in judged])
    if view.excerpt.has_cuts:
        skipped = int(any(_shows_uneven_light(each, judged[0]) for each in judged))
        merits[:skipped] = -np.inf
        merits[skipped:][_have_unseen_boundary(view, judged[skipped:])] = -np.inf
    index = int(merits.argmax())
    winner = judged[index]
    # Even light comes first and smooth light next. The first may have won by keeping to the bright side.
    if index := index or int(usual.criterion.lighting == "smooth"):
        gained = with_gain(view, drafts[index], judged[index].criterion.floor, edges, evenness, cut)
        if gained and gained.score > WITH_GAIN * winner.score:
            winner = gained._replace(score=max(gained.score, judged[index].score))
    return winner, edges.noise


def _have_unseen_boundary(view: View, drafts: list[Judged]) -> HostArray:
    """Which drafts hold more of the lattice than one that scores alike. The strips miss their outline."""
    scores = [draft.score for draft in drafts]
    areas = np.array([np.count_nonzero(heights(view, each) > each.floor) for each, _, _ in drafts])
    are_alike = np.greater_equal(scores, min(TIE * max(scores), max(scores)))
    # Patchy light may hold less only because it has hollowed an object out, which the strips miss too.
    are_rivals = are_alike & [draft.criterion.lighting != "patchy" for draft in drafts]
    least = areas[are_rivals].min(initial=areas.max())
    return areas > HANDICAP * least + BEYOND_CHANCE * math.sqrt(least + 1)


def _shows_uneven_light(draft: Judged, even: Judged) -> bool:
    """Whether smooth light varies by more than its floor. One level then fails, if only out of sight."""
    criterion = draft.criterion
    assert criterion.light is not None
    is_rival = criterion.lighting == "smooth" and HANDICAP * draft.score > even.score
    return is_rival and bool(np.ptp(criterion.light.levels) > criterion.floor)


def _evened_edges(view: View, usual: Draft, cut: Cut, shines: bool) -> tuple[Edges, Evenness]:
    """What judges every draft: the edges on the objects' side, above the noise of the ground alone."""
    grid, rest, share = view.excerpt.pixels, heights(view, usual.criterion), usual.criterion.edge_share
    on_ground = usual.criterion.sign * view.sample.neighbourhoods[0, 1] < cut.base
    ripple = -middle(rest[rest <= 0]) / MEDIAN_NORMAL_SIZE if (rest <= 0).any() else 0.0
    knee = max((SHINING_KNEE if shines else ABSORBING_KNEE) * cut.height, ABOVE_RIPPLE * ripple)
    evenness = Evenness(usual.thresholds, share * knee, MARGIN * min(cut.height, knee), CREST / share)
    noise = ground_noise(view, usual.criterion.sign, cut, on_ground)
    return Edges.of(grid, blurred(grid, usual.smooth), noise, evenness), evenness
