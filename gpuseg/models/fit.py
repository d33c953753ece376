"""Statistics fitted on one image and applied to others."""

from dataclasses import dataclass, field, replace

from ..backends.protocol import Array, Force
from ..engine.energy import Energy, Evidence, Stage, force_unit
from ..image.intensities import Intensities
from ..image.problem import Problem, measured_once
from .base import Model
from .criteria import Criterion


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
        backend, factors = problem.backend, problem.factors(self.stages[0].cell)
        force = backend.pool_force(_force(problem, self.criterion), problem.labels, factors, 1.0, None)
        return backend.expand(
            backend.sign_step(force, None, problem.pooled(factors).labels), problem.labels, factors
        )

    def energy(self, problem: Problem, start: Array) -> Energy:
        evidence = Evidence(_force(problem, self.criterion))
        return Energy(lambda mask: evidence, self.stages, refits=False)


@measured_once
def _force(problem: Problem, criterion: Criterion) -> Force:
    return criterion.force(problem)


def freeze(model: Model, problem: Problem, mask: Array, relaxation: float) -> Fit:
    """The statistics that a global model gives the two sides of `mask`, found at this share of the price."""
    energy = model.energy(problem, mask)
    evidence = energy.evidence(mask)
    assert evidence.criterion is not None
    stages = []
    for stage in (stage.relaxed(relaxation) for stage in energy.stages):
        noise = force_unit(energy, stage, problem, evidence, mask)
        stages.append(replace(stage, weight=stage.weight * (1 if noise is None else float(noise[0]))))
    return Fit(model, problem.intensities, evidence.criterion(), tuple(stages))
