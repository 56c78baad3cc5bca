"""These tests need `preload.c` in their process, so `test_real_libraries.py` starts them."""

import pytest

from device import panel
from device.camera import usb_camera
from tests.device.made_up import kernel


@pytest.fixture(autouse=True)
def dev(tmp_path, monkeypatch):
    """The folder that stands for /dev."""
    folder = tmp_path / "dev"
    (folder / "by-id").mkdir(parents=True)
    monkeypatch.setattr(usb_camera, "BY_ID", folder / "by-id")
    monkeypatch.setattr(panel, "DEVICES", folder)
    kernel.keep_chips_in(folder)
    yield folder
    assert not kernel.crashes, kernel.crashes[0]
