"""Statistics fitted on one image and applied to others."""

from dataclasses import dataclass, field, replace

from ..backends.protocol import Array
from ..criteria import Criterion
from ..energy import Energy, Evidence, Stage, force_unit
from ..intensities import Intensities
from ..problem import Problem
from .base import Model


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
    stages: tuple[Stage, ...] = field(repr=False)

    def find_start(self, problem: Problem) -> Array:
        return problem.backend.xp.zeros(problem.shape, bool)

    def energy(self, problem: Problem, start: Array) -> Energy:
        evidence = Evidence(self.criterion.force(problem))
        return Energy(lambda mask: evidence, self.stages, refits=False)


def freeze(model: Model, problem: Problem, mask: Array) -> Fit:
    """The statistics that a global model gives the two sides of `mask`."""
    energy = model.energy(problem, mask)
    evidence = energy.evidence(mask)
    assert evidence.criterion is not None
    noise = force_unit(energy, problem, evidence, mask)
    unit = 1.0 if noise is None else float(noise[0])
    stages = tuple(replace(stage, weight=stage.weight * unit) for stage in energy.stages)
    return Fit(model, problem.intensities, evidence.criterion(), stages)
