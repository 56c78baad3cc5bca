"""Stock a simulated store with an atlas."""

from clinic.accounts import CONSOLE
from clinic.bulk import Progress, in_batches, in_parallel, no_progress
from device.cameras import simulated_photograph
from pipeline.errors import LesionaryError, StoreError
from store import changes
from store.database import Store
from store.records import Capture, Diagnosis, Lesion, derived_id
from store.vocabulary import read_diagnosis

ATLAS_SIZE = 240


def stock(store: Store, progress: Progress = no_progress, *, size: int = ATLAS_SIZE) -> None:
    """Add whichever of the demo's cases are missing."""
    if not store.simulated:
        raise StoreError("simulated lesions never mix with real ones")
    ids = {seed: derived_id("simulated", str(seed)) for seed in range(size)}
    seeds = [seed for seed in ids if store.get(Lesion, ids[seed]) is None]
    done = 0
    for batch in in_batches(in_parallel(simulated_photograph, seeds), lambda _: 0):
        with store.transaction():
            for seed, result in batch:
                if isinstance(result, LesionaryError):
                    raise result
                (file, diagnosis), key = result, ids[seed]
                for record in (
                    Lesion(key, source_id=f"simulated-{seed}"),
                    Diagnosis(key, confirmed_by="simulated", **vars(read_diagnosis(diagnosis))),
                    Capture(key, store.add_image(file), key, True, name=f"simulated-{seed}.jpg"),
                ):
                    changes.write(store, record, CONSOLE.id)
        progress(done := done + len(batch), len(seeds))
