import pytest
from click.testing import CliRunner

from lesionary.cli import main


@pytest.fixture
def run():
    def run(store, *arguments):
        arguments = ["--data", *map(str, [store.folder, *arguments])]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run
