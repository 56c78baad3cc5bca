"""A made-up GPIO chip, which answers as Linux's character device does."""

import os
import time

from linuxpy.gpio import raw

from tests.device.made_up.kernel import Driver, attach

_EDGES = raw.LineFlag.EDGE_RISING | raw.LineFlag.EDGE_FALLING


class Line(Driver):
    """One pin. Its events go down a pipe, whose reading end stands for the claimed line."""

    requests = raw.IOC

    def __init__(self, number):
        self.number, self.flags, self.driven, self.grounded = number, raw.LineFlag.INPUT, 0, False
        self.reading, self._writing = os.pipe2(os.O_NONBLOCK)
        attach(self.reading, self)

    @property
    def level(self):
        if self.flags & raw.LineFlag.OUTPUT:
            return self.driven
        return int(bool(self.flags & raw.LineFlag.BIAS_PULL_UP) and not self.grounded)

    def switch(self, closed, bounces=0):
        """Close or open a switch to ground. Its contacts bounce first, a millisecond each time."""
        start = time.monotonic_ns() - 2 * bounces * 10**6
        events = []
        for step, state in enumerate([closed, not closed] * bounces + [closed]):
            before, self.grounded = self.level, state
            if self.level != before and self.flags & _EDGES:
                edge = raw.LineEventId.RISING_EDGE if self.level else raw.LineEventId.FALLING_EDGE
                events.append(raw.gpio_v2_line_event(start + step * 10**6, edge, self.number))
        os.write(self._writing, b"".join(map(bytes, events)))

    def line_get_values(self, values: raw.gpio_v2_line_values):
        values.bits = self.level

    def line_set_values(self, values: raw.gpio_v2_line_values):
        self.driven = values.bits & 1


class Chip(Driver):
    requests = raw.IOC

    def __init__(self, folder, number, label):
        self.label, self.lines = label, {}
        (folder / f"gpiochip{number}").touch()
        attach(folder / f"gpiochip{number}", self)

    def line(self, number):
        if number not in self.lines:
            self.lines[number] = Line(number)
        return self.lines[number]

    def chipinfo(self, about: raw.gpiochip_info):
        about.label, about.lines = self.label.encode(), 54

    def get_lineinfo(self, about: raw.gpio_v2_line_info):
        about.flags = self.line(about.offset).flags

    def get_line(self, request: raw.gpio_v2_line_request):
        line = self.line(request.offsets[0])
        line.flags, request.fd = request.config.flags, os.dup(line.reading)
        line.driven = request.config.attrs[0].attr.values & 1
