"""The default: the models that could explain an image and its hints, and the choice among them."""

from ..backends.protocol import Array
from ..engine.settings import Settings
from ..image.picture import Picture, forget
from ..image.problem import Problem
from ..models import Bhattacharyya, Guided, LocalContrast, Model
from ..models.contrast_fitting import ContrastFit
from ..models.local_contrast import contrast_for
from ..models.starts import shows_pattern
from ..statistics.blocks import blocks_of_mixture, measure_blocks
from ..statistics.contrast import CONVINCING, mottle_of_specks, shows_broad_objects, shows_single_marks
from ..statistics.debris import is_in_few_pieces
from ..statistics.halos import find_halos
from ..statistics.measures import WHITE_GRAIN, grain
from ..statistics.moments import mean_difference
from ..statistics.mottle import measure_mottle
from ..statistics.sides import oriented
from ..statistics.spikes import despiked
from .attempts import trial
from .confidence import DOUBTFUL, confidence_in_contrast, confidence_in_force
from .densities import telling_features
from .faint import faint_region
from .fields import SURE, is_cluttered_box, stands_despite_hints
from .obedience import dice, is_obeyed
from .outlines import SAME_OBJECT, best_for_outline, outlines_a_part
from .patterns import shows_pattern_on_light

LEAST_LEAD = 0.25
"""The share of its specks that a region holds, less its share of the rest."""
FEWEST_SPECKS = 10


def choose_model(problem: Problem, settings: Settings, bounded: bool = False) -> Model:
    """With `bounded`, among the models that can be fitted and run by blocks."""
    picture, hints = problem.picture, problem.hints
    if picture.is_constant:
        return Bhattacharyya()
    found = None if is_cluttered_box(problem) else _brightness_candidate(problem, settings)
    if not hints.locate_object:
        return LocalContrast() if found else Bhattacharyya(features=telling_features(picture))

    if found is not None:
        draft = found.criterion.start(picture, 1)
        if not hints.promise_object and dice(picture, hints.init, draft) > SAME_OBJECT:
            return LocalContrast() if bounded else best_for_outline(problem, settings)
        if stands_despite_hints(problem, found, draft):
            return Guided() if not bounded and outlines_a_part(problem, settings, draft) else LocalContrast()
    if bounded or grain(picture) >= WHITE_GRAIN or (found is None and _marks_a_pattern(problem, settings)):
        return Bhattacharyya(features=telling_features(picture))
    forget(picture, despiked)  # The solver can take its memory.
    return Guided()


def _marks_a_pattern(problem: Problem, settings: Settings) -> bool:
    """Whether a stroke lies in a region that densities are sure of, and `Guided` finds no edge around it."""
    picture = problem.picture
    if problem.hints.box is not None:
        return False
    if measure_mottle(picture).side > 1 and (faint := faint_region(picture)) is not None:
        return is_obeyed(problem, oriented(problem, faint))
    if not shows_pattern(picture) or _pattern_agreement(picture) < CONVINCING:
        return False
    # Densities will part any photograph with confidence, so they come second.
    guided = trial(problem, Guided(), settings)
    if guided and confidence_in_force(picture, guided) > DOUBTFUL:
        return False
    region = trial(problem, Bhattacharyya(), settings)
    return bool(region and confidence_in_force(picture, region) > SURE and is_obeyed(problem, region.mask))


def _brightness_candidate(problem: Problem, settings: Settings) -> ContrastFit | None:
    """None if brightness marks out nothing, or if whole distributions tell more."""
    picture = problem.picture
    if problem.foreground == "auto" and shows_pattern_on_light(picture):
        return None
    if find_halos(picture) and (found := contrast_for(problem)):
        return found
    # Stripes have strong edges and are one region, so a pattern is judged on its blocks, and comes first.
    may_be_pattern = problem.foreground == "auto" and not shows_broad_objects(picture)
    is_pattern = may_be_pattern and shows_pattern(picture) and not shows_single_marks(picture)
    of_pattern = _pattern_agreement(picture) if is_pattern else 0
    if of_pattern > CONVINCING and len(picture.image) == 1:
        return None
    found = contrast_for(problem)
    if found is None:
        return None
    if _is_region_of_noise(picture, found):
        return found if _densities_miss(problem, settings, found) else None
    if of_pattern < min(found.agreement, CONVINCING):
        return found
    return found if blocks_of_mixture(picture, found.criterion.mixture).are_ordered else None


def _is_region_of_noise(picture: Picture, found: ContrastFit) -> bool:
    if found.is_speckled and found.is_evenly_lit and measure_mottle(picture).side == 1:
        return True
    if found.criterion.view(picture).as_crowd:
        return False
    may_be_speckle = mottle_of_specks(picture, found.criterion.mixture).law.may_be_speckle
    return may_be_speckle and faint_region(picture) is not None


def _densities_miss(problem: Problem, settings: Settings, found: ContrastFit) -> bool:
    """Whether their region has little to do with what contrast finds, which should be its specks."""
    picture = problem.picture
    if confidence_in_contrast(found) < DOUBTFUL:
        return False
    if problem.hints.locate_object:
        region = faint_region(picture)
    else:
        tried = trial(problem, Bhattacharyya(features=telling_features(picture)), settings)
        region = tried and tried.mask
    return region is not None and not _make_up(picture, found.criterion.start(picture, 1), region)


def _make_up(picture: Picture, specks: Array, region: Array) -> bool:
    """Whether they are the specks of that region, or of the rest."""
    backend = picture.backend
    moments = backend.to_host(backend.moments(region.astype("float32")[None], specks, picture.labels))
    if not moments[:, 0, 0].all():
        return True
    lead, (sizes, held) = mean_difference(moments)[0], moments[:, 0].T
    marked, bare = held if lead > 0 else sizes - held
    # Shot noise is louder around a membrane too. But specks that leave most of a region bare are many.
    return abs(lead) >= LEAST_LEAD and (
        marked >= bare or not is_in_few_pieces(picture, specks, FEWEST_SPECKS)
    )


def _pattern_agreement(picture: Picture) -> float:
    return measure_blocks(picture, "intensity").verdict.agreement
