"""A camera that the tests hold, a daemon around it, and ways to wait for the bedside."""

import sqlite3
import time
from contextlib import closing, contextmanager

from clinic.access.accounts import add_account, clinician_named
from clinic.appliance.daemon import Daemon
from clinic.bedside.screen import Stage
from clinic.common.audit import CONSOLE
from device.camera.cameras import Camera, Frame, Picture
from device.camera.feed import Feed
from device.sticks import Sticks
from pipeline.errors import CameraError
from store.db.data_folder import STORE
from tests.samples import photograph

NAME, PIN = "Doctor", "2468"


class HeldCamera(Camera):
    """Shows `file`, or nothing. Like a real one, it delivers a frame a while after exposing it."""

    def __init__(self):
        self.file = photograph(100)[0]

    def read(self):
        exposed, file = time.monotonic(), self.file
        if file is None:
            raise CameraError("unplugged")
        time.sleep(0.1)  # at 30 frames a second, the live view takes most of a core
        return Frame(Picture.of_file(file), "Held", exposed)


@contextmanager
def running(store, *, account=True, root=None):
    """A daemon on the store's folder, with a folder beside it for a stick."""
    if account and not clinician_named(store, NAME):
        add_account(store, NAME, PIN, CONSOLE, admin=True)
    (stick := store.folder.parent / "stick").mkdir(exist_ok=True)
    with (
        Feed(HeldCamera()) as feed,
        Daemon(
            store.folder, feed, Sticks(None, [stick]), root, simulated=store.simulated
        ) as daemon,
    ):
        yield daemon


@contextmanager
def bedside(store):
    """A station that is signed in, and its camera."""
    with running(store) as daemon:
        daemon.station.sign_in(NAME, PIN)
        yield daemon.station, daemon.feed.camera


def settled(station):
    until(lambda: station.screen.stage != Stage.WORKING)
    return station.screen


def press(station):
    station._last_press = float("-inf")
    station.press()
    return settled(station)


def corrupt(store, table):
    """Overwrite the first page of a table, as a failing card might."""
    store.value("PRAGMA wal_checkpoint(TRUNCATE)")
    page = store.value("SELECT rootpage FROM sqlite_schema WHERE name = ?", table)
    size = store.value("PRAGMA page_size")
    with (store.folder / STORE).open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with closing(sqlite3.connect(store.folder / STORE)) as other, other:  # empties every cache
        other.execute("PRAGMA user_version = 1")


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
