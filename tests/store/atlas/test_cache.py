import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from clinic.appliance.verify import verify
from clinic.atlas.signatures import load_atlas
from clinic.neighbours.search import search
from clinic.records import captures, erasure
from pipeline.describe.packs import Numbers
from pipeline.describe.signature import is_well_formed
from pipeline.rank.weights import shipped
from store.atlas import atlas as atlas_module
from store.atlas import cache
from store.atlas.array_file import map_arrays, write_arrays
from store.atlas.atlas import Atlas
from store.db.data_folder import CACHE, STORE
from store.db.database import Store
from tests.records import DOCTOR, add_patient, confirm, photograph_of
from tests.samples import MODEL, photograph


@pytest.fixture(autouse=True)
def _cache_small_atlases(monkeypatch):
    monkeypatch.setattr(atlas_module, "_WORTH_CACHING", 3)


def add_case(store, seed, diagnosis="nevus"):
    capture = photograph_of(store, photograph(seed)[0], add_patient(store, f"P{seed}"))
    confirm(store, capture, diagnosis)
    return capture


def assert_as_if_read_anew(store):
    loaded, fresh = load_atlas(store), Atlas(store)
    query = fresh.index.signature(0)
    found, expected = (search(x, query, shipped("overall"), top=99) for x in (loaded, fresh))
    assert (found, loaded.mix, loaded.size) == (expected, fresh.mix, fresh.size)


def test_a_second_start_reads_only_what_has_changed_since(stocked, monkeypatch):
    changed, gone = add_case(stocked, 100), add_case(stocked, 101)
    load_atlas(stocked)
    confirm(stocked, changed, "melanoma")
    captures.set_discarded(stocked, gone.id, True, DOCTOR)
    asked, real = [], atlas_module.read_cases
    monkeypatch.setattr(atlas_module, "read_cases", lambda *x: asked.append(x[2]) or real(*x))
    load_atlas(stocked)
    assert [{*each} for each in asked] == [{changed.lesion, gone.lesion}]
    for seed in range(102, 106):  # enough for the cache to be written again
        assert_as_if_read_anew(stocked)
        add_case(stocked, seed)
    assert_as_if_read_anew(stocked)


@pytest.mark.parametrize("place", [0, b"ties", 0.5, 0.999, None])
def test_a_damaged_cache_is_passed_over_and_made_again(stocked, place):
    load_atlas(stocked)
    file = bytearray((stocked.folder / CACHE).read_bytes())
    if place is None:
        del file[len(file) // 2 :]
    elif isinstance(place, bytes):  # an array's name in the header, which still parses
        file[file.index(place)] ^= 0x01
    else:
        file[int(place * len(file))] ^= 0x40
    (stocked.folder / CACHE).write_bytes(file)
    assert cache.load(stocked) is None
    assert_as_if_read_anew(stocked)
    assert cache.load(stocked)


def test_a_store_put_back_from_a_copy_does_not_use_the_later_cache(stocked, tmp_path):
    stocked.close()
    shutil.copy(stocked.folder / STORE, tmp_path / "copy")
    for seed in 100, 101:
        with Store(stocked.folder) as store:
            add_case(store, seed)
            assert_as_if_read_anew(store)
        shutil.copy(tmp_path / "copy", stocked.folder / STORE)


def test_an_erasure_takes_the_cache_with_it_even_while_that_is_being_made(stocked, monkeypatch):
    first, second = (add_patient(stocked, code) for code in "AB")
    for seed, patient in enumerate([first, second], 100):
        confirm(stocked, photograph_of(stocked, photograph(seed)[0], patient))
    stale = load_atlas(stocked)
    assert first.encode() in (stocked.folder / CACHE).read_bytes()
    assert (stocked.folder / CACHE).stat().st_mode & 0o077 == 0
    erasure.erase_patient(stocked, first, DOCTOR)
    stale.cache(stocked)
    assert not list(stocked.folder.glob(f"{CACHE}*"))
    monkeypatch.setattr(
        cache, "write_arrays", lambda *_: erasure.erase_patient(stocked, second, DOCTOR)
    )
    load_atlas(stocked)
    assert not list(stocked.folder.glob(f"{CACHE}*"))


def test_a_signature_that_a_check_has_thrown_out_does_not_live_on_in_the_cache(stocked):
    stocked.db.execute(
        "UPDATE signatures SET signature = CAST(signature || 'xx' AS BLOB) WHERE rowid = 3"
    )
    stale = load_atlas(stocked)
    assert verify(stocked).problems
    stale.cache(stocked)
    index = load_atlas(stocked).index
    assert all(is_well_formed(index.signature(row), MODEL) for row in range(len(index)))


def test_the_cache_never_takes_the_last_of_the_disk(stocked, monkeypatch):
    monkeypatch.setattr(cache, "RESERVE", shutil.disk_usage(stocked.folder).total)
    monkeypatch.setattr(stocked, "free_bytes", lambda: 10**18)  # as if SQLite had free pages
    assert load_atlas(stocked).size == 40
    assert not (stocked.folder / CACHE).exists()


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        arrays.arrays(st.sampled_from(["u1", "?", "i4", "u8", "U3"]), arrays.array_shapes()),
        min_size=1,
    )
)
def test_any_arrays_come_back_equal_and_aligned(tmp_path, given):
    with (tmp_path / "file").open("wb") as file:
        write_arrays(file, {str(n): array for n, array in enumerate(given)})
    found = map_arrays(tmp_path / "file")
    for n, array in enumerate(given):
        assert np.array_equal(found[str(n)], array)
        assert (found[str(n)].flags.aligned, found[str(n)].flags.c_contiguous) == (True, True)


def test_code_that_lays_the_arrays_out_differently_does_not_use_the_cache(stocked, monkeypatch):
    load_atlas(stocked)
    assert cache.load(stocked)
    real = Numbers.tables
    monkeypatch.setattr(Numbers, "tables", staticmethod(lambda *given: [real(*given)[0] + 1]))
    assert cache.load(stocked) is None
