"""The real lgpio and gpiozero against a made-up header."""

import ctypes
import threading
import time

import _lgpio
import lgpio
import pytest
from gpiozero.pins import local

from clinic.appliance.controls import Controls
from device import panel
from device.panel import BUTTON_PIN, LED_PIN, Light, Panel, header_chip
from tests.bedside import running, until
from tests.device.made_up.chips import Chip

# Each board's revision, and the labels of its chips by number. The header's is the last.
BOARDS = {
    "Pi 4": (0xB03115, {1: "raspberrypi-exp-gpio", 0: "pinctrl-bcm2711"}),
    "Pi 5": (0xC04170, {10: "gpio-brcmstb@107d508500", 0: "pinctrl-rp1"}),
    "Pi 5, older kernel": (0xC04170, {0: "gpio-brcmstb@107d508500", 4: "pinctrl-rp1"}),
}


def header(dev, monkeypatch, board):
    revision, labels = BOARDS[board]
    monkeypatch.setattr(local, "get_pi_revision", lambda: revision)
    return [Chip(dev, number, label) for number, label in labels.items()][-1]


@pytest.mark.parametrize("board", BOARDS)
def test_each_bouncing_press_counts_once_and_a_spike_not_at_all(dev, monkeypatch, board):
    button, presses = header(dev, monkeypatch, board).line(BUTTON_PIN), []
    found = Panel.find(lambda: presses.append(1), lambda _: None)
    for count in 1, 2:
        button.switch(True, bounces=4)
        until(lambda least=count: found.show(Light.READY) or len(presses) >= least, 20)
        button.switch(False, bounces=4)
        time.sleep(0.2)
    button.switch(False, bounces=2)  # as static on its wire would give
    time.sleep(0.2)
    found.close()
    assert len(presses) == 2


def test_the_button_is_heard_even_if_lgpio_misses_its_claim(dev, monkeypatch):
    chip, presses = header(dev, monkeypatch, "Pi 4"), []
    drowsy, claimed, library = threading.Event(), threading.Event(), ctypes.CDLL(_lgpio.__file__)

    @ctypes.CFUNCTYPE(None)
    def linger():  # its thread calls this between finding no claim and falling asleep
        drowsy.set()
        claimed.wait()

    library.lgGpioSetSamplesFunc(linger, None)
    until(lambda: lgpio.gpiochip_close(lgpio.gpiochip_open(0)) or drowsy.is_set(), 20)
    found = Panel.find(lambda: presses.append(1), lambda _: None)
    library.lgGpioSetSamplesFunc(None, None)
    claimed.set()
    chip.line(BUTTON_PIN).switch(True)
    until(lambda: found.show(Light.READY) or presses, 20)
    chip.line(BUTTON_PIN).switch(False)
    time.sleep(0.2)
    found.close()
    assert presses == [1]


def test_another_computers_chip_is_left_alone(dev):
    chip = Chip(dev, 0, "INT3450:00")
    assert Panel.find(lambda: None, lambda _: None) is None
    assert not chip.lines


def test_the_button_captures_the_led_follows_and_a_long_press_shuts_down(dev, store, monkeypatch):
    monkeypatch.setattr(panel, "HOLD_SECONDS", 2.0)
    chip, off = header(dev, monkeypatch, "Pi 4"), threading.Event()
    button, led = chip.line(BUTTON_PIN), chip.line(LED_PIN)
    with running(store) as daemon, Controls(daemon, lambda: None) as hardware:
        monkeypatch.setattr(daemon, "shut_down", off.set)
        until(lambda: hardware.light() is Light.READY and led.level)
        assert header_chip() == 0  # as the doctor asks, which must not disturb the button
        button.switch(True, bounces=3)
        time.sleep(0.1)
        button.switch(False, bounces=3)
        until(lambda: store.db["captures"].count == 1)
        time.sleep(0.5)
        button.switch(True, bounces=3)
        assert off.wait(30)
        daemon.feed.camera.file = None
        until(lambda: hardware.light() is Light.FAULT and not led.level)
    assert store.column("SELECT discarded FROM captures ORDER BY taken_at") == [0, 1]
