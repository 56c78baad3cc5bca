from functools import cache

import pytest

from scripts.package.build import seal, stage
from tests.appliance.machine import WORK


@pytest.fixture(scope="session")
def staged():
    return cache(lambda architecture: stage(architecture, WORK))


@pytest.fixture(scope="session")
def package(staged):
    """Builds and signs the package, under any version."""

    def package(architecture, version):
        return seal(
            staged(architecture), architecture, WORK, WORK / "test-key.pem", version, level=1
        )

    return package
