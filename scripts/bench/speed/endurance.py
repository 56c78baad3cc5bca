"""The daemon beside other work, and over thousands of captures."""

import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from clinic.access import recovery
from clinic.common.audit import CONSOLE
from scripts.bench.harness.bedside import Running, daemon, press
from scripts.bench.harness.processes import command, memory
from scripts.bench.harness.timing import report
from scripts.bench.speed.commands import renamed
from store.db.database import Store

_MOST_PRESSES = 30


def beside_other_work(folder: Path, data: Path, camera: Path) -> Iterator[bool]:
    with TemporaryDirectory() as scratch:
        copy, stick = shutil.copytree(folder, Path(scratch, "data")), Path(scratch, "stick")
        renamed(data / "ham10000", stick / "set")
        with Store(copy) as store:
            recovery.adopt(store, recovery.new_code(), CONSOLE)
        with daemon(copy, camera, "--stick", stick) as running:
            client, processes = running.client, []
            usual, _ = _while(running, lambda: True)

            def tasked() -> bool:
                return "true" in client.get("/sticks/news.json")

            def outside(*arguments: object) -> Callable[[], bool]:
                quiet = subprocess.DEVNULL
                process = subprocess.Popen(command(copy, *arguments), stdout=quiet, stderr=quiet)
                processes.append(process)
                return lambda: process.poll() is None

            def touch_sync() -> Callable[[], bool]:
                client.post("/sticks/sync", stick="stick")
                return tasked

            def touch_import() -> Callable[[], bool]:
                client.post("/sticks/import", stick="stick", folder="set")
                while tasked():
                    time.sleep(0.2)
                task = client.get("/sticks/task").split('name="task" value="')[1][:32]
                client.post("/sticks/import/confirm", task=task, stick="stick")
                return tasked

            starts: dict[str, Callable[[], Callable[[], bool]]] = {
                "refit": lambda: outside("refit"),
                "sync from the screen": touch_sync,
                "import from the command line": lambda: outside(
                    "import", stick / "set", "--folds", "1-3"
                ),
                "import from the screen": touch_import,
            }
            for name, start in starts.items():
                times, gap = _while(running, start())
                for process in processes:
                    process.terminate()
                    process.wait()
                client.post("/sticks/stop")
                while tasked():
                    time.sleep(0.2)
                ratio, worst = (float(f(times) / np.median(usual)) for f in (np.median, np.max))
                figures = (
                    f"{ratio:.2f}× the usual {np.median(usual) * 1e3:.0f} ms, {worst:.2f}× at worst"
                )
                yield report(
                    f"{len(times)} captures during {name}",
                    f"{figures}; live view's longest gap {gap * 1e3:.0f} ms",
                    worst <= 2,
                )


def _while(running: Running, busy: Callable[[], bool]) -> tuple[list[float], float]:
    """The presses' times, and the longest wait for a live frame."""
    times: list[float] = []
    frames, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.066):
            with running.client.open("/live.jpg") as reply:
                frames.extend([time.perf_counter()] * bool(reply.read()))

    (watcher := threading.Thread(target=watch)).start()
    while busy() and len(times) < _MOST_PRESSES:
        times.append(press(running.client))
    done.set()
    watcher.join()
    return times, float(np.diff(frames).max())


def soak(folder: Path, camera: Path, count: int = 5000) -> Iterator[bool]:
    with (
        TemporaryDirectory() as scratch,
        daemon(shutil.copytree(folder, Path(scratch, "data")), camera) as running,
    ):
        samples = []
        for number in range(count):
            if number % 7 == 0:
                running.client.post("/patients", code=f"P-{number}")
            seconds, handles = (
                press(running.client),
                len(list(Path(f"/proc/{running.pid}/fd").iterdir())),
            )
            samples.append((1e3 * seconds, memory(running.pid, "VmRSS"), handles))
        peak = memory(running.pid)
    early, late = (np.median(part, axis=0) for part in np.array_split(samples, 10)[1::8])
    figures = ", ".join(
        f"{a:.0f} to {b:.0f} {unit}"
        for a, b, unit in zip(early, late, ("ms", "MB", "handles"), strict=True)
    )
    yield report(
        f"{count:,} captures, second tenth to last",
        f"{figures}; peak {peak:.0f} MB",
        bool((late <= 1.1 * early).all() and peak < 600),
    )
