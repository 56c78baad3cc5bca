"""The buttons, the LED and systemd's watchdog, tied to the daemon."""

import faulthandler
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from clinic.appliance.daemon import Daemon
from clinic.bedside.screen import Stage
from device.health import tell_systemd
from device.panel import Light, Panel
from device.pedals import Pedals, Source
from pipeline.errors import LesionaryError

_STUCK = 120  # seconds without a sign of life from the worker or the camera's thread
_TICK, _PING = 0.1, 2.0  # seconds
_STANDARD_ERROR = 2
_FAULTS = (Stage.NO_CAMERA, Stage.NOT_SAVED, Stage.DISK_FULL, Stage.FAILED)

logger = logging.getLogger(__name__)


class Controls:
    """Passes presses to the daemon, and shows its state on the LED and to the watchdog."""

    def __init__(self, daemon: Daemon, give_up: Callable[[], None]) -> None:
        """`give_up` ends the daemon, once it has failed to open its store."""
        self._daemon, self._give_up = daemon, give_up
        self.panel: Panel | None = None
        self._pedals = Pedals(self.pressed)
        self._presses: list[threading.Thread] = []
        self._listing = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="watch", daemon=True)

    def pressed(self, source: Source = Source.BUTTON) -> None:
        """Take a press in a thread of its own: one that queued would get a later frame."""
        if self._daemon.checkup.takes_press(source):
            return
        if station := self._daemon.station:
            press = threading.Thread(target=station.press, name="press", daemon=True)
            with self._listing:
                press.start()
                self._presses = [each for each in self._presses if each.is_alive()] + [press]

    def held(self, since: float) -> None:
        """Shut down, because the button has been held since this monotonic time."""
        try:
            if station := self._daemon.station:
                with suppress(LesionaryError):
                    station.take_back_press(since)
            self._daemon.shut_down()
        except LesionaryError as error:
            logger.warning("cannot shut down: %s", error)

    def light(self) -> Light:
        """Return what the LED should show now."""
        if self._daemon.checkup.tests_led:
            return Light.BUSY
        station = self._daemon.station
        if not station or not station.live.camera or station.display.screen.stage in _FAULTS:
            return Light.FAULT
        screen = station.display.screen
        working = screen.stage == Stage.WORKING and (screen.clinician or not screen.capture)
        return Light.BUSY if working or not station.worker.ready else Light.READY

    def is_alive(self) -> bool:
        """Return whether the watchdog may be told that all is well."""
        station, beats = self._daemon.station, [self._daemon.feed.beat]
        if station:
            if not station.worker.is_alive():
                return False
            beats.append(station.worker.beat)
        return time.monotonic() - min(beats) < _STUCK

    def _watch(self) -> None:
        pinged, was_alive = 0.0, True
        while not self._closing.wait(_TICK):
            if self._daemon.failure:
                return self._give_up()
            if self.panel:
                self.panel.show(self.light())
            if time.monotonic() - pinged > _PING:
                if is_alive := self.is_alive():
                    tell_systemd("WATCHDOG=1")
                elif was_alive:  # the journal then shows where it hung, and none of its data
                    logger.error("a thread is stuck, so the watchdog will restart the daemon")
                    faulthandler.dump_traceback(_STANDARD_ERROR)
                pinged, was_alive = time.monotonic(), is_alive
        return None

    def __enter__(self) -> Self:
        try:
            self.panel = self.panel or Panel.find(self.pressed, self.held)
        except Exception:  # lgpio's errors share no base; the screen's button still works
            logger.exception("the GPIO button cannot be used")
        self._pedals.start()
        self._thread.start()
        tell_systemd("READY=1")
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        self._pedals.close()
        if self.panel:
            self.panel.close()
        for press in self._presses:
            press.join()
