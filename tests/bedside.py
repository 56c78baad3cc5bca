"""A camera that the tests hold, and a way to wait for the bedside."""

import time
from contextlib import contextmanager

from clinic.visit import Station
from device.cameras import Frame
from device.feed import Feed
from pipeline.codec import decode
from pipeline.errors import CameraError
from tests.samples import photograph


class HeldCamera:
    """Shows `file`, or nothing. Like a real one, it delivers a frame a while after exposing it."""

    def __init__(self):
        self.file = photograph(100)[0]

    def read(self):
        exposed, file = time.monotonic(), self.file
        if file is None:
            raise CameraError("unplugged")
        time.sleep(0.05)
        return Frame(decode(file).image, file, exposed)

    def captured(self):
        pass


@contextmanager
def bedside(store):
    camera = HeldCamera()
    with Feed(camera) as feed, Station(store, feed) as station:
        yield station, camera


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
