"""Long work that the touchscreen starts, one piece at a time, beside the bedside."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from clinic.common.bulk import Progress
from clinic.transfer.exchange import Report
from pipeline.errors import LesionaryError
from pipeline.text import Text
from store.ids import random_id

logger = logging.getLogger(__name__)


@dataclass
class Task:
    """One piece of long work: how far it is, and how it ended."""

    kind: str
    stick: str | None = None  # the name of the one that it works on
    id: str = field(default_factory=random_id)
    progress: tuple[int, int] = (0, 0)
    result: object = None
    error: Text | None = None
    ejected: bool = False  # its stick is safe to remove
    stopping: bool = False
    finished: threading.Event = field(default_factory=threading.Event)

    @property
    def went_wrong(self) -> bool:
        """Whether it failed, or was a sync that left something held or missing."""
        if isinstance(self.result, Report) and self.result.is_incomplete:
            return True
        return self.error is not None and not self.stopping

    def report(self, done: int, total: int) -> None:
        """Note the work's progress. It raises if a person has asked the work to stop."""
        if self.stopping:
            raise LesionaryError("it was stopped; what was done so far is kept")
        self.progress = (done, total)


class Tasks:
    """Runs one task at a time, and remembers one that went wrong until somebody has seen it."""

    def __init__(self) -> None:
        self.latest: Task | None = None
        self.unseen: Task | None = None  # it went wrong, and nobody has looked at it yet
        self._starting = threading.Lock()

    @property
    def busy(self) -> bool:
        return self.latest is not None and not self.latest.finished.is_set()

    def start(
        self,
        kind: str,
        work: Callable[[Progress], object],
        eject: Callable[[], bool] | None = None,
        *,
        stick: str | None = None,
    ) -> None:
        """Begin `work` in a thread. `eject` follows it, and returns whether the stick is free."""
        with self._starting:
            if self.busy:
                raise LesionaryError("wait for the work that is under way to finish")
            task = self.latest = Task(kind, stick)

        def run() -> None:
            try:
                task.result = work(task.report)
                stick_is_needed = isinstance(task.result, Report) and task.result.held
                if eject and not stick_is_needed:
                    task.ejected = eject()
            except LesionaryError as error:
                task.error = error.text
            except Exception:
                logger.exception("%s failed", kind)
                task.error = Text(
                    "it failed; if it fails again, call whoever looks after this device"
                )
            finally:
                if task.went_wrong:
                    self.unseen = task
                task.finished.set()

        threading.Thread(target=run, name=kind, daemon=True).start()

    def look(self, *, at_unseen: bool = False) -> Task | None:
        """Return the latest task, or the one that went wrong, to be shown to a person."""
        task = self.unseen if at_unseen and self.unseen else self.latest
        if task and task.finished.is_set() and task is self.unseen:
            self.unseen = None
        return task

    def close(self) -> None:
        """Stop the running task, and wait for it to end."""
        if task := self.latest:
            task.stopping = True
            task.finished.wait()
