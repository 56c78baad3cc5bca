"""What a refit costs, at the size of the public collections and at ten times it."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pipeline.model import signature_version
from pipeline.signature import assemble, descriptions
from scripts.bench.timing import report
from store import changes
from store.atlas import Atlas
from store.database import Store
from store.derived import Derived, save_derived
from store.records import Capture, Diagnosis, Lesion, derived_id


def run(folder: Path, atlas: Atlas, import_seconds: float | None) -> Iterator[bool]:
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch) / "data")
        seconds, megabytes = _refit(copy)
        quick = import_seconds is None or seconds <= import_seconds
        figures = f"{seconds:.0f} s, {megabytes:.0f} MB"
        yield report(f"refit of {len(atlas.cases):,} cases", figures, quick and megabytes < 500)
        with Store(copy) as store, store.transaction():
            _multiply(store, atlas)
        longer, megabytes = _refit(copy)
        figures = f"{longer:.0f} s, {longer / seconds:.1f}× as long, {megabytes:.0f} MB"
        yield report("refit of ten times as many", figures, longer <= 12 * seconds)


def _refit(folder: Path) -> tuple[float, float]:
    start = time.perf_counter()
    command = [sys.executable, "-m", "lesionary", "--data", str(folder), "refit"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        peak = 0
        while child.poll() is None:  # rusage would count this process's memory, from before exec
            lines = Path(f"/proc/{child.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(x.split()[1]) for x in lines if x.startswith("VmHWM"))])
            time.sleep(0.1)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return time.perf_counter() - start, peak / 1000


def _multiply(store: Store, atlas: Atlas) -> None:
    """Nine more cases for each, with every description taken from some case of its diagnosis."""
    chance = np.random.default_rng(0)
    parts = [descriptions(atlas.index.signature(row)) for row in range(len(atlas.cases))]
    alike = {name: np.flatnonzero(atlas.diagnoses == name) for name in {*atlas.diagnoses}}
    for number, case in enumerate(atlas.cases * 9):
        key = derived_id("multiplied", str(number))
        donors = chance.choice(alike[case.diagnosis], len(parts[0]))
        mixed = [parts[row][name].tobytes() for row, name in zip(donors, parts[0], strict=True)]
        for record in (
            Lesion(key),
            Diagnosis(key, case.diagnosis, case.malignancy, case.confirmed_by),
            Capture(key, store.add_image(key.encode()), key, True, collection=case.collection),
        ):
            changes.write(store, record, "benchmark")
        derived = Derived(signature_version(atlas.model), assemble(mixed), False, b"")
        save_derived(store, key, derived)
