"""What the benchmarks run on. Each part is made when first needed, and kept beside the atlas."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from pathlib import Path

from clinic.atlas.signatures import derive, load_atlas
from clinic.common.audit import CONSOLE
from clinic.transfer.import_plan import plan_import
from clinic.transfer.importing import import_collection
from scripts import datasets
from scripts.bench.harness import year
from scripts.bench.harness.growth import grow
from scripts.bench.speed.search import as_1080p
from store.atlas.atlas import Atlas
from store.db.data_folder import STORE
from store.db.database import Store
from store.db.derived import Derived, Source


class Bench:
    def __init__(self, data: Path, store: Store, not_skin: Path | None) -> None:
        self.data, self.store, self.folder, self.not_skin = data, store, store.folder, not_skin

    @cached_property
    def atlas(self) -> Atlas:
        return load_atlas(self.store)

    @cached_property
    def camera(self) -> Path:
        """Cameras' own files, framed as a 1080p scope would. Nothing was tuned on them."""
        folder = self.folder.with_name("camera")
        folder.mkdir(exist_ok=True)
        for source, _ in datasets.images(self.data, "native"):
            as_1080p(source, folder)
        return folder

    @cached_property
    def files(self) -> list[bytes]:
        return [path.read_bytes() for path in self.camera.iterdir()]

    @cached_property
    def derived(self) -> Derived:
        return derive(self.store.model, Source(self.files[0]))

    def grown(self, size: int) -> Path:
        """100,000 cases take from a quarter of an hour to an hour, on two cores."""
        return self._copy(f"atlas-{size}", lambda store: grow(store, size))

    @cached_property
    def tiny(self) -> Path:
        with Store(self.folder.with_name("atlas-26")) as store:
            import_collection(store, plan_import(store, self.data / "native"), CONSOLE)
        return store.folder

    @cached_property
    def busy(self) -> Path:
        """The atlas, and 70,000 captures of 10,000 patients, at 600×450."""
        files = [path.read_bytes() for path, _ in datasets.images(self.data, "ham10000", [0])]

        def fill(store: Store) -> None:
            if not store.db.table("patients").count:
                year.fill(store, 70_000, files, self.derived)

        return self._copy("busy-year", fill)

    def _copy(self, name: str, complete: Callable[[Store], None]) -> Path:
        folder = self.folder.with_name(name)
        if not folder.exists():
            folder.mkdir()
            with closing(sqlite3.connect(folder / STORE)) as copy:
                self.store.db.conn.backup(copy)
        with Store(folder) as store:
            complete(store)
            load_atlas(store)
        return folder
