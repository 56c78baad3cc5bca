"""Work on many images: on every core, in order, and in constant memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from pipeline.errors import LesionaryError

Progress = Callable[[int, int], None]  # is told how many are done, and of how many

_BATCH_ITEMS, _BATCH_BYTES = 64, 32 * 10**6


def no_progress(done: int, total: int) -> None:
    """Ignore progress. For callers with nowhere to show it."""


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], *, ahead: int | None = None
) -> Iterator[tuple[Item, Result | LesionaryError]]:
    """Yield each item, in order, with its result or with the refusal that it met.

    Threads suffice, as the hot loops release the GIL. Unlike `Executor.map` and joblib, this never
    runs far ahead of a slow consumer: only by `ahead` items, or by a few for each core.
    """

    def attempt(item: Item) -> tuple[Item, Result | LesionaryError]:
        try:
            return item, work(item)
        except LesionaryError as error:
            # Its traceback would keep the image in memory.
            error.__traceback__ = error.__cause__ = error.__context__ = None
            return item, error

    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as pool:
        running: deque[Future[tuple[Item, Result | LesionaryError]]] = deque()
        for item in items:
            running.append(pool.submit(attempt, item))
            if len(running) > (ahead or 4 * cores):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def each_in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress = no_progress
) -> list[Result]:
    """Return every item's result, in order. The first refusal is raised."""
    results: list[Result] = []
    for _, result in in_parallel(work, items):
        if isinstance(result, LesionaryError):
            raise result
        results.append(result)
        progress(len(results), len(items))
    return results


def in_batches[Item](items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Yield lists of as many items as are worth one transaction. `size` gives an item's bytes."""
    batch: list[Item] = []
    held = 0
    for item in items:
        batch.append(item)
        held += size(item)
        if len(batch) >= _BATCH_ITEMS or held >= _BATCH_BYTES:
            yield batch
            batch, held = [], 0
    if batch:
        yield batch
