"""The real OpenCV against made-up scopes."""

import re
import time
from contextlib import closing, suppress

import cv2
import numpy as np
import pytest

from clinic.appliance import controls
from clinic.appliance.checks import doctor
from clinic.appliance.controls import Controls
from clinic.appliance.daemon import Daemon
from clinic.bedside import calibrating
from clinic.bedside.live import LiveView
from clinic.common.preferences import preferences
from device.camera import auto_camera, usb_camera
from device.camera.auto_camera import AutoCamera
from device.camera.cameras import Locks, Wanted
from device.camera.feed import Feed
from device.sticks import Sticks
from pipeline.codec import decode
from pipeline.errors import CalibrationError, CameraError
from tests.bedside import until
from tests.device.made_up import scopes
from tests.device.made_up.scopes import LENS, USUAL, Scope, jpeg


@pytest.fixture
def camera():
    with closing(AutoCamera()) as opened:
        yield opened


def first_frame(camera, tries=1):
    for _ in range(tries - 1):
        with suppress(CameraError):
            return camera.read()
    return camera.read()


@pytest.mark.parametrize(
    ("kind", "width", "mode"),
    [
        ("1080p", None, ("MJPG", (1920, 1080), 30)),
        ("1080p", 1279, ("MJPG", (640, 480), 30)),
        ("5 megapixels", None, ("MJPG", (2592, 1944), 15)),
        ("5 megapixels", 1920, ("MJPG", (1920, 1080), 30)),
        ("5 megapixels", 100, ("MJPG", (320, 240), 30)),
        ("no 30 a second", None, ("MJPG", (1280, 720), 15)),
        ("YUYV only", None, ("YUYV", (1920, 1080), 7.5)),
    ],
)
def test_a_scope_runs_in_its_best_mode_within_the_limit(
    dev, camera, monkeypatch, kind, width, mode
):
    if width:
        monkeypatch.setenv("LESIONARY_CAMERA_WIDTH", str(width))
    scope = Scope(dev, kind)
    frame = camera.read()
    assert (scope.format, scope.size, scope.rate) == mode
    assert frame.camera == "Acme_Scope {}×{}".format(*scope.size)
    assert frame.time < time.monotonic() - 1 / scope.rate
    kept = decode(frame.picture.file).image
    assert cv2.absdiff(kept, scopes.lesion(scope.size)).mean() < 3  # so red is red
    assert scope.format != "MJPG" or frame.picture.file == scope.sent[-1]


def test_a_cable_that_cannot_carry_the_best_mode_gets_the_next_that_works(dev, camera):
    Scope(dev, "5 megapixels").most_pixels = 2_100_000
    assert first_frame(camera, tries=8).picture.size == (1920, 1080)


def test_settings_are_locked_read_back_and_applied_again_after_replugging(dev, camera):
    scope = Scope(dev, controls=USUAL | LENS)
    scope.ignores = [scopes.AUTO_WHITE]
    camera.wanted = Wanted(exposure=80, focus=0.41)
    camera.read()
    assert camera.locks == Locks(80, white_balance=False, can_focus=True, autofocus=False)
    assert not camera.is_steady
    scope.unplug()
    with pytest.raises(CameraError, match="unplugged"):
        camera.read()
    with pytest.raises(CameraError, match="no camera"):
        camera.read()
    scope = Scope(dev, controls=USUAL | LENS, number=2)
    camera.read()
    assert camera.is_steady
    assert [scope.values[each] for each in (scopes.EXPOSURE, scopes.FOCUS)] == [80, 100]


@pytest.mark.parametrize(
    ("controls", "locks"),
    [
        ({}, Locks(None, False)),
        (USUAL, Locks(156, True)),
        (USUAL | {scopes.AUTO_FOCUS: (0, 1, 1, 1)}, Locks(156, True, autofocus=True)),
    ],
    ids=["no controls", "fixed focus", "only autofocus"],
)
def test_a_scope_with_few_controls_works_and_says_what_is_locked(dev, camera, controls, locks):
    Scope(dev, controls=controls)
    camera.read()
    assert camera.locks == locks


def test_a_stalled_frozen_or_busy_scope_gives_no_frame_and_comes_back(dev, camera, monkeypatch):
    monkeypatch.setattr(usb_camera, "_FROZEN", 0.1)
    scope = Scope(dev)
    camera.read()
    with pytest.raises(CameraError, match="another program"):
        AutoCamera().read()
    scope.stalled = True
    with pytest.raises(CameraError, match="stalled"):
        camera.read()
    scope.stalled, working = False, scope.encode
    scope.encode = lambda image, _: jpeg(image)
    with pytest.raises(CameraError, match="frozen"):
        camera.read()
    scope.encode = working
    assert camera.read().picture.file == scope.sent[-1]


def without_tables(file):
    """Most scopes leave out the standard Huffman tables, which come before the restart interval."""
    return file[: file.index(b"\xff\xc4")] + file[file.index(b"\xff\xdd") :]


@pytest.mark.parametrize(
    "habit",
    [
        lambda file: file[:-2],
        lambda file: file[:-2] + bytes(700),
        lambda file: file + bytes(700),
        lambda file: re.sub(b"\xff[\xd0-\xd7]", lambda marker: b"\x11\x22" + marker[0], file),
        without_tables,
    ],
    ids=["no end marker", "padding instead", "padding", "stray bytes", "no tables"],
)
def test_a_scopes_odd_jpegs_are_kept_as_whole_files(dev, habit):
    scope = Scope(dev)
    scope.encode = lambda image, count: habit(
        jpeg(image, comment=str(count), restart_marker_rows=1)
    )
    with Feed(AutoCamera()) as feed:
        file = LiveView(feed).sharpest_after().picture.file
        assert feed.gives_a_picture()
    assert np.array_equal(decode(file).image, decode(jpeg(scopes.lesion(scope.size))).image)


def test_a_frame_that_lost_a_packet_is_never_the_one_that_is_kept(dev):
    def encode(image, count):
        whole = jpeg(image, comment=str(count), restart_marker_rows=1)
        return [whole[:9000] + whole[12_000:], whole[:9000], whole][count % 3]

    scope = Scope(dev)
    scope.encode = encode
    with Feed(AutoCamera()) as feed:
        kept = [LiveView(feed).sharpest_after().picture.image for _ in range(4)]
    whole = decode(jpeg(scopes.lesion(scope.size))).image
    assert all(np.array_equal(image, whole) for image in kept)


def test_health_and_the_doctor_know_when_every_frame_is_damaged(dev, tmp_path):
    Scope(dev).encode = lambda image, count: jpeg(image, comment=str(count))[:9000]
    with Feed(AutoCamera()) as feed:
        until(lambda: feed.showing)
        assert Daemon(tmp_path, feed, Sticks()).health()["camera"] is False
    assert doctor.check_camera({}).advice


def test_the_focus_is_found_remembered_and_left_alone_with_nothing_to_see(dev, store, monkeypatch):
    monkeypatch.setattr(calibrating, "_LENS_SETTLES", 0.05)
    scope = Scope(dev, controls=USUAL | LENS)
    scope.sharpest_at = 170
    with Feed(AutoCamera()) as feed:
        until(lambda: feed.showing)
        calibrating.find_focus(store, feed)
        found = preferences(store).focus
        assert found == pytest.approx(170 / 250, abs=0.01)
        scope.sharpest_at = None
        with pytest.raises(CalibrationError, match="nothing to focus on"):
            calibrating.find_focus(store, feed)
        until(lambda: scope.values[scopes.FOCUS] == 170)
    assert preferences(store).focus == found


def test_a_scope_whose_closing_blocks_is_noticed_and_does_not_keep_out_the_next(
    dev, tmp_path, monkeypatch
):
    monkeypatch.setattr(auto_camera, "_CLOSING", 0.05)
    monkeypatch.setattr(controls, "_STUCK", 1.5)
    scope = Scope(dev)
    with Feed(AutoCamera()) as feed:
        watch = Controls(Daemon(tmp_path, feed, Sticks()), lambda: None)
        until(lambda: feed.showing)
        scope.may_stop.clear()
        scope.stalled = True
        until(lambda: not watch.is_alive())
        scope.unplug()
        Scope(dev, number=2)
        until(lambda: feed.showing and watch.is_alive())
        scope.may_stop.set()
