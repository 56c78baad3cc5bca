"""Made-up USB scopes, which answer as Linux's `uvcvideo` does."""

import errno
import io
import os
import threading
import time
from ctypes import c_int
from fractions import Fraction
from functools import cache

import cv2
import numpy as np
from linuxpy.video import raw
from linuxpy.video.raw import ControlID
from PIL import Image

from device.simulator import simulate
from tests.device.made_up.kernel import Driver, attach, refuse

# Each kind's formats, with the frame rates of each size.
MODES = {
    "1080p": {
        "MJPG": {(640, 480): (120, 60, 30), (1280, 720): (60, 30), (1920, 1080): (30, 15)},
        "YUYV": {(640, 480): (30,), (1280, 720): (10,), (1920, 1080): (5,)},
    },
    "no 30 a second": {"MJPG": {(1280, 720): (60, 15)}},  # left to itself, OpenCV gets 60
    "5 megapixels": {
        "MJPG": {
            (320, 240): (30,),
            (640, 480): (30,),
            (1280, 960): (30,),
            (1920, 1080): (30,),
            (2048, 1536): (20,),
            (2592, 1944): (15,),
            (3840, 2880): (2,),
        },
        "H264": {(3840, 2880): (30,)},
    },
    "YUYV only": {
        "YUYV": {(640, 480): (30, 15, 3), (1920, 1080): (7.5, 3), (2592, 1944): (3,)},
    },
    "toy": {"MJPG": {(320, 240): (30,), (640, 480): (30,)}},
}
AUTO_EXPOSURE, EXPOSURE = ControlID.EXPOSURE_AUTO, ControlID.EXPOSURE_ABSOLUTE
AUTO_WHITE, AUTO_FOCUS = ControlID.AUTO_WHITE_BALANCE, ControlID.FOCUS_AUTO
FOCUS = ControlID.FOCUS_ABSOLUTE
# Each control's least, greatest and first value, and its step.
USUAL = {AUTO_EXPOSURE: (0, 3, 3, 1), EXPOSURE: (1, 5000, 156, 1), AUTO_WHITE: (0, 1, 1, 1)}
LENS = {AUTO_FOCUS: (0, 1, 1, 1), FOCUS: (0, 250, 0, 5)}
_ROOM = 2**25  # bytes for each buffer, in a file that is sparse


@cache
def lesion(size):
    return cv2.resize(simulate(100).image, size)


def jpeg(image, **options):
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=90, subsampling=1, **options)
    return file.getvalue()


class Scope(Driver):
    """One scope. A test gives it a habit by setting an attribute."""

    requests = raw.IOC

    def __init__(self, folder, kind="toy", controls=USUAL, number=0):
        self.modes, self.controls = MODES[kind], controls
        self.values = {name: first for name, (_, _, first, _) in controls.items()}
        self.ignores = ()  # controls that it accepts and does not change
        self.most_pixels = 10**9  # that its cable can carry
        self.scene = lesion
        self.sharpest_at = None  # the lens's position
        self.encode = lambda image, count: jpeg(image, comment=str(count))
        self.stalled = self.unplugged = False
        self.may_stop = threading.Event()
        self.may_stop.set()
        self.owner, self.queue, self.count, self.sent = None, [], 0, []
        self._choose(next(iter(self.modes)), 640, 480)
        self.node = folder / f"video{number}"
        self.node.touch()
        os.truncate(self.node, 8 * _ROOM)
        self.link = folder / "by-id/usb-Acme_Scope-video-index0"
        self.link.symlink_to(self.node)
        attach(self.node, self)

    def unplug(self):
        self.link.unlink()
        self.unplugged = True

    def ioctl(self, descriptor, request, address):
        if request == raw.IOC.STREAMOFF & 0xFFFFFFFF:
            self.may_stop.wait()
        if self.unplugged:
            refuse(errno.ENODEV)
        super().ioctl(descriptor, request, address)

    def querycap(self, about: raw.v4l2_capability):
        about.capabilities = raw.Capability.VIDEO_CAPTURE | raw.Capability.STREAMING
        about.device_caps = about.capabilities

    def enum_fmt(self, entry: raw.v4l2_fmtdesc):
        entry.pixelformat = _number(_nth(self.modes, entry.index))

    def enum_framesizes(self, entry: raw.v4l2_frmsizeenum):
        size = _nth(self.modes[_code(entry.pixel_format)], entry.index)
        entry.type, (entry.m1.discrete.width, entry.m1.discrete.height) = 1, size

    def enum_frameintervals(self, entry: raw.v4l2_frmivalenum):
        rates = self.modes[_code(entry.pixel_format)][entry.width, entry.height]
        entry.type = 1
        _set_interval(entry.discrete, _nth(rates, entry.index))

    def _choose(self, code, width, height):
        """Take the size that overlaps the wanted one best, at its first frame rate."""

        def misfit(size):
            overlap = min(size[0], width) * min(size[1], height)
            return size[0] * size[1] + width * height - 2 * overlap

        self.format = code if code in self.modes else next(iter(self.modes))
        self.size = min(self.modes[self.format], key=misfit)
        self.rate = self.modes[self.format][self.size][0]

    def g_fmt(self, format_: raw.v4l2_format):
        pix = format_.fmt.pix
        pix.pixelformat, (pix.width, pix.height) = _number(self.format), self.size
        pix.bytesperline = 2 * pix.width if self.format == "YUYV" else 0
        pix.sizeimage = 2 * pix.width * pix.height

    def s_fmt(self, format_: raw.v4l2_format):
        if self.owner is not None:
            refuse(errno.EBUSY)
        pix = format_.fmt.pix
        self._choose(_code(pix.pixelformat), pix.width, pix.height)
        self.g_fmt(format_)

    def g_parm(self, parameters: raw.v4l2_streamparm):
        _set_interval(parameters.parm.capture.timeperframe, self.rate)

    def s_parm(self, parameters: raw.v4l2_streamparm):
        wanted = parameters.parm.capture.timeperframe
        interval = wanted.numerator / wanted.denominator
        self.rate = min(self.modes[self.format][self.size], key=lambda r: abs(1 / r - interval))
        self.g_parm(parameters)

    def reqbufs(self, request: raw.v4l2_requestbuffers):
        if self.owner not in (None, self.caller):
            refuse(errno.EBUSY)
        self.owner, self.queue = self.caller if request.count else None, []

    def querybuf(self, buffer: raw.v4l2_buffer):
        buffer.length, buffer.m.offset = 2 * self.size[0] * self.size[1], buffer.index * _ROOM

    def qbuf(self, buffer: raw.v4l2_buffer):
        self.queue.append(buffer.index)

    def streamon(self, _: c_int):
        if self.size[0] * self.size[1] > self.most_pixels:
            refuse(errno.ENOSPC)
        self.values = {name: first for name, (_, _, first, _) in self.controls.items()}

    def streamoff(self, _: c_int):
        self.queue = []

    def dqbuf(self, buffer: raw.v4l2_buffer):
        if self.stalled:
            refuse(errno.EAGAIN)
        time.sleep(1 / self.rate)
        self.count += 1
        data, buffer.index = self._frame(), self.queue.pop(0)
        self.sent = [*self.sent[-99:], data] if self.format == "MJPG" else []
        self.querybuf(buffer)
        with self.node.open("r+b") as memory:
            os.pwrite(memory.fileno(), data, buffer.m.offset)
        buffer.bytesused = len(data)
        buffer.timestamp.secs, buffer.timestamp.usecs = divmod(time.monotonic_ns() // 1000, 10**6)

    def _frame(self):
        image = self.scene(self.size)
        if self.sharpest_at is not None:
            blur = 0.3 + abs(self.values[FOCUS] - self.sharpest_at) / 15
            image = cv2.GaussianBlur(image, (0, 0), blur)
        if self.format == "MJPG":
            return self.encode(image, self.count)
        pixels = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_YUYV)
        pixels[0, 0, 0] = np.uint8(self.count % 256)
        return pixels.tobytes()

    def queryctrl(self, control: raw.v4l2_queryctrl):
        facts = self.controls.get(control.id) or refuse(errno.EINVAL)
        control.minimum, control.maximum, control.default_value, control.step = facts
        control.type = raw.CtrlType.INTEGER

    def query_ext_ctrl(self, control: raw.v4l2_query_ext_ctrl):
        after = control.id & 0x0FFFFFFF  # the rest asks for the next control
        control.id = _nth([each for each in sorted(self.controls) if each > after], 0)
        self.queryctrl(control)

    def g_ctrl(self, control: raw.v4l2_control):
        control.value = self.values[control.id]

    def s_ctrl(self, control: raw.v4l2_control):
        exposes_itself = control.id == EXPOSURE and self.values[AUTO_EXPOSURE] != 1
        if exposes_itself or (control.id == FOCUS and self.values[AUTO_FOCUS]):
            refuse(errno.EACCES)
        if control.id not in self.ignores:
            self.values[control.id] = control.value


def _nth(entries, index):
    return list(entries)[index] if index < len(entries) else refuse(errno.EINVAL)


def _number(code):
    return int.from_bytes(code.encode(), "little")


def _code(number):
    return number.to_bytes(4, "little").decode()


def _set_interval(fraction, rate):
    fraction.denominator, fraction.numerator = Fraction(rate).as_integer_ratio()
