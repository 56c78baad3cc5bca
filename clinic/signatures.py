"""Keep every case's signature up to date, and load the atlas whole."""

from clinic.bulk import Progress, in_batches, in_parallel, no_progress
from pipeline.analysis import analyse
from pipeline.errors import LesionaryError, StoreError
from pipeline.model import Model, signature_version
from store import cases
from store.atlas import Atlas, IncompleteAtlasError
from store.cases import Derived
from store.database import Store


def derive(model: Model | None, file: bytes, border: bytes | None = None) -> Derived:
    """What is stored beside a case's image."""
    analysis = analyse(file, model, border=border, labelled=True)
    return Derived(
        signature_version(model), analysis.signature, analysis.whole_field, analysis.preview()
    )


def load_atlas(store: Store, progress: Progress = no_progress) -> Atlas:
    """The whole atlas. Signatures that are missing or of another version are computed first."""
    while True:
        try:
            return Atlas.load(store)
        except IncompleteAtlasError:
            _describe_missing(store, progress)


def _describe_missing(store: Store, progress: Progress) -> None:
    captures = cases.undescribed(store, model := store.model)
    progress(done := 0, len(captures))
    sources = ((capture, *cases.source_files(store, capture)) for capture in captures)
    results = in_parallel(lambda source: derive(model, *source[1:]), sources)
    for batch in in_batches(results, lambda result: len(result[0][1])):
        with store.transaction():
            for (capture, _, _), derived in batch:
                if isinstance(derived, LesionaryError):
                    raise StoreError(f"case {capture} cannot be described: {derived}")
                cases.save_derived(store, capture, derived)
        progress(done := done + len(batch), len(captures))
