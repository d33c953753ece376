"""Work off the interface's thread, one job after another."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from napari.utils.notifications import notification_manager
from qtpy.QtCore import QObject, Qt, Signal

T = TypeVar("T")


def notifying(action: Callable[[], object]) -> Callable[..., bool]:
    """A slot that shows what `action` raises as one of napari's notifications, and says if all went well."""

    def slot(*_: object) -> bool:
        try:
            action()
        except Exception as error:
            notification_manager.receive_error(type(error), error, error.__traceback__)
            return False
        return True

    return slot


@dataclass
class _Job:
    title: str
    then: Callable[[Any], object] | None
    always: Callable[[bool], object] | None
    is_cancelled: bool = False


class Jobs(QObject):
    """In order, since each stroke builds on the last, and an `Editor` serves one thread at a time."""

    changed = Signal()
    """A job was added, or has ended."""
    advanced = Signal(int, int)
    """Steps done, and steps in all."""
    _ended = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._thread = ThreadPoolExecutor(1, "gpuseg")
        self._waiting: list[_Job] = []
        self._running: _Job | None = None
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def title(self) -> str | None:
        """Of the oldest job that has not ended."""
        return self._waiting[0].title if self._waiting else None

    def submit(
        self,
        title: str,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        always: Callable[[bool], object] | None = None,
    ) -> None:
        """On the interface's thread, `then` gets what `work` returns, and `always` whether it was got."""
        job = _Job(title, then, always)
        self._waiting.append(job)
        self._thread.submit(self._run, job, work).add_done_callback(self._ended.emit)
        self.changed.emit()

    def cancel(self) -> None:
        for job in self._waiting:
            job.is_cancelled = True

    def checkpoint(self, *_: object) -> None:
        """For work to call now and then. It ends a job that is cancelled."""
        if self._running is not None and self._running.is_cancelled:
            raise CancelledError

    def report(self, done: int, total: int) -> None:
        """A `checkpoint` for work that knows how far it has come."""
        self.checkpoint()
        self.advanced.emit(done, total)

    def _run(self, job: _Job, work: Callable[[], T]) -> T:
        self._running = job
        self.checkpoint()
        return work()

    def _deliver(self, outcome: Future[Any]) -> None:
        job = self._waiting.pop(0)
        deliver = notifying(lambda: job.then(outcome.result()) if job.then else outcome.result())
        has_worked = not job.is_cancelled and deliver()
        if job.always:
            job.always(has_worked)
        self.changed.emit()
