import pytest

from tests.records import clinic


@pytest.fixture
def rooms(tmp_path):
    with clinic(tmp_path) as made:
        yield made
