from functools import cache

import pytest

from scripts.package.build import seal, stage
from tests.appliance.life import KEY, install
from tests.appliance.machine import WORK, base_image, switched_on


@pytest.fixture(scope="session")
def staged():
    return cache(lambda architecture: stage(architecture, WORK))


@pytest.fixture(scope="session")
def package(staged):
    """Builds and signs the package, under any version, and with one more migration if need be."""

    def package(architecture, version, migration=""):
        source = staged(architecture) / "usr/lib/lesionary/store/db/migrations.py"
        original = source.read_text()
        source.write_text(original + migration)
        try:
            return seal(staged(architecture), architecture, WORK, KEY, version, level=1)
        finally:
            source.write_text(original)

    return package


@pytest.fixture(scope="session")
def installed(package):
    """A disk with the package on it, before its first start."""
    with switched_on(base_image()) as machine:
        install(machine, package("amd64", "1.0"))
        machine.sh("sync")
        machine.cut_power()
        return machine.disk.rename(WORK / "installed.img")


@pytest.fixture(scope="module")
def vm(installed):
    """One machine for each file of tests. Each test goes on from the last."""
    with switched_on(installed) as machine:
        yield machine
