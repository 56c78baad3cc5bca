"""Timing, and reporting against a target."""

import time
from collections.abc import Callable


def timed[Result](work: Callable[[], Result], repeats: int = 5) -> tuple[Result, float]:
    """The result, and the least time in seconds over some repeats."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def report(what: str, figures: str, met: bool | None = None) -> bool:
    verdict = "" if met is None else "ok" if met else "MISSED"
    print(f"{verdict:7}{what}: {figures}", flush=True)
    return met is not False
