import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from store.db.database import Store
from tests.records import Clock
from tests.samples import make_collection, run_import

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--appliance", action="store_true", help="Also the slow, emulated tests.")


def pytest_ignore_collect(collection_path, config):
    can_run = {
        Path(__file__).parent / "appliance": config.getoption("--appliance"),
        Path(__file__).parent / "device/made_up": "LESIONARY_MADE_UP" in os.environ,
    }
    return None if can_run.get(collection_path, True) else True


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """Forty simulated lesions in five folds, standing in for a real set."""
    folder = tmp_path_factory.mktemp("sets") / "atlas"
    return make_collection(folder, range(40), fold=lambda seed: seed % 5)


@pytest.fixture(scope="session")
def _stocked_once(tmp_path_factory, collection):
    folder = tmp_path_factory.mktemp("stocked")
    with Store(folder) as opened:
        run_import(opened, collection)
    return folder


@pytest.fixture
def stocked(_stocked_once, tmp_path):
    """A store of its own that holds the collection."""
    with Store(shutil.copytree(_stocked_once, tmp_path / "stocked")) as opened:
        yield opened


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("LESIONARY_IMAGES", "/nonexistent"))
    if not (folder / "ham10000").is_dir():
        pytest.skip("the public collections are not at hand: see docs/architecture.md")
    return folder
