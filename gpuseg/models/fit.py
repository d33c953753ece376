"""Statistics fitted on one image and applied to others."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

from ..backends.protocol import Array
from ..image.intensities import Intensities
from ..image.problem import Problem
from ..statistics.light import Light
from ..statistics.sides import has_higher_mean, obeying
from ..statistics.weights import GradientWeights
from .base import Model
from .contrast_criterion import ContrastCriterion
from .contrast_fitting import fit_contrast
from .energy import Criterion, Energy, Price
from .gaussians import GlobalGaussians, LocalCriterion


@dataclass(frozen=True, eq=False)
class Fit(Model):
    """The statistics of an object and its background, as `gpuseg.fit` found them.

    Passed as the model of `gpuseg.segment`, it judges any image with the same channels and units
    by this one criterion, without refitting. It is a few kilobytes and holds no image.

    Attributes
    ----------
    model : object
        The model whose statistics these are.
    """

    model: Model
    intensities: Intensities = field(repr=False)
    criterion: Criterion = field(repr=False)
    prices: tuple[Price, ...] = field(repr=False)
    opening: Criterion | None = field(default=None, repr=False)
    """What gives a first mask to a criterion that needs one."""
    inertia: float = field(default=0.0, repr=False)
    edges: GradientWeights | None = field(default=None, repr=False)

    knows_side = True
    expects_object = False

    @property
    def reach(self) -> float:
        """How far from a pixel its force looks, in pixels of the finest axis."""
        return self.criterion.reach + (self.opening.reach if self.opening else 0)

    @property
    def light_gauge(self) -> ContrastCriterion | None:
        """The part that measures uneven light on each image, if one does."""
        part = self.opening or self.criterion
        return part if isinstance(part, ContrastCriterion) and part.lighting != "even" else None

    def lit_by(self, light: Light) -> "Fit":
        """For a block, which is too small to show the light."""
        assert self.light_gauge is not None
        lit = replace(self.light_gauge, light=light)
        return replace(self, opening=lit) if self.opening else replace(self, criterion=lit)

    def find_start(self, problem: Problem) -> Array:
        return obeying(problem, (self.opening or self.criterion).start(problem.picture, self.prices[0].cell))

    def energy(self, problem: Problem, start: Array) -> Energy:
        starts_near = isinstance(self.criterion, ContrastCriterion)
        return Energy(
            self.criterion, self.prices, inertia=self.inertia, edges=self.edges, starts_near=starts_near
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON, which holds no code. Every later version of gpuseg opens it."""
        from .storage import save

        save(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Fit":
        """Read what `save` wrote, or a pickled `Fit` of any version. Nothing in the file is run.

        Raises
        ------
        ValueError
            If the file holds anything else.
        """
        from .storage import load

        return load(path)

    # A pickle holds the saved form too, so that it outlives the layout of these classes.
    def __getstate__(self) -> str:
        from .storage import to_json

        return to_json(self)

    def __setstate__(self, state: Any) -> None:
        from .storage import from_json

        vars(self).update(vars(from_json(state)))


def check_bounded(model: Model | None) -> None:
    if model is not None and not model.has_bounded_reach:
        raise ValueError(
            f"model {model!r} looks at pixels any distance away, so it cannot be fitted or run by blocks; "
            "use 'auto', or any named model but 'ambiguous_regions' and 'guided'"
        )


def freeze(model: Model, problem: Problem, energy: Energy, mask: Array) -> Fit:
    """The statistics that an energy gives the two sides of `mask`."""
    if isinstance(model, Fit):
        return model
    picture, backend = problem.picture, problem.backend
    criterion, prices = energy.criterion(picture, mask), []
    evidence = criterion.evidence(picture, mask)
    for price in energy.prices:
        noise = energy.unit(price, problem, evidence, mask)
        prices.append(Price(price.cell, price.weight * (1 if noise is None else float(noise[0]))))
    opening = _opening(problem, mask).on_host(backend) if isinstance(criterion, LocalCriterion) else None
    edges = energy.edges if isinstance(energy.edges, GradientWeights) else None
    return Fit(
        model, picture.intensities, criterion.on_host(backend), tuple(prices), opening, energy.inertia, edges
    )


def _opening(problem: Problem, mask: Array) -> Criterion:
    picture = problem.picture
    if found := fit_contrast(picture, 1 if has_higher_mean(problem, picture.brightness, mask) else -1):
        return found.criterion.cores
    means = GlobalGaussians(means_only=True)
    return means.fit(picture.backend, means.summarise(picture, mask))
