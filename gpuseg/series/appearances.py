"""What the object looks like: the statistics that one frame hands to the next."""

from abc import ABC, abstractmethod
from dataclasses import replace

from ..backends.protocol import Array
from ..engine.descent import Descent
from ..engine.progress import Log
from ..engine.settings import Settings
from ..image.picture import Picture
from ..image.problem import Problem, pose
from ..models import Model
from ..models.energy import Energy
from ..search.answers import Answer, find_answer
from .sightings import Sighting, outlined, share_of

LIFETIME = 10
"""The most frames with an object that one fit serves."""


class Appearance(ABC):
    def __init__(self, model: Model, settings: Settings) -> None:
        self.model, self.settings = model, replace(settings, model=model, connected=False)

    @abstractmethod
    def find(self, picture: Picture, last: Array) -> Sighting:
        """All that looks like the object, whose `last` mask is given."""

    def descend(
        self, model: Model, problem: Problem, energy: Energy, start: Array, starts_near: bool
    ) -> Answer:
        """Under statistics that were handed on, for which no object at all is a proper answer."""
        log = Log(self.settings.max_iter, [*filter(None, [self.settings.callback])])
        winner = Descent(problem, energy, self.settings, log, None).run(start, starts_near)
        return Answer(problem, model, winner, tuple(log.history))

    def learn(self, picture: Picture, mask: Array) -> None:  # noqa: B027
        """Take note of which part of that was the object. The mask is neither empty nor full."""


class Given(Appearance):
    """The caller's `Fit`, which is never refitted."""

    def find(self, picture: Picture, last: Array) -> Sighting:
        return Sighting.of(find_answer(pose(picture), self.settings))


class UsersOwn(Appearance):
    """It fits itself to a mask, so the last one is all that can be handed on."""

    def find(self, picture: Picture, last: Array) -> Sighting:
        problem = outlined(picture, last) if 0 < share_of(picture, last) < 1 else pose(picture)
        return Sighting.of(find_answer(problem, self.settings))
