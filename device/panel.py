"""The button and the LED on the Pi's header."""

import time
from collections.abc import Callable
from enum import Enum
from importlib.util import find_spec
from pathlib import Path
from typing import Any

DEVICES = Path("/dev")
BUTTON_PIN, LED_PIN = 17, 27  # BCM numbers
HOLD_SECONDS = 4.0
_BOUNCE = 0.03  # seconds
_HEADER_CHIPS = ("pinctrl-rp1", "pinctrl-bcm2711")  # Pi 5 and Pi 4; their numbers have moved


class Light(Enum):
    """What the LED shows. Each value is its seconds on and its seconds off."""

    READY = (1.0, 0.0)
    BUSY = (0.1, 0.1)
    FAULT = (0.15, 1.35)


def header_chip() -> int | None:
    """Return the number of the GPIO chip behind a Pi's 40-pin header, or None off a Pi."""
    chips = sorted(DEVICES.glob("gpiochip*"))
    if not chips or find_spec("lgpio") is None:
        return None
    import lgpio

    for number in (int(chip.name.removeprefix("gpiochip")) for chip in chips):
        handle = lgpio.gpiochip_open(number)
        label = lgpio.gpio_get_chip_info(handle)[3]
        lgpio.gpiochip_close(handle)
        if label in _HEADER_CHIPS:
            return number
    return None


def _wake_lgpio(chip: int) -> None:
    """Wake the thread that reports presses, which closing any chip does.

    If that thread is on its way to sleep as the button is claimed, it misses the claim and sleeps
    on (`lgPthAlerts.c` in lgpio 0.2.2). Nothing tells whether it has, so it is woken often.
    """
    import lgpio

    lgpio.gpiochip_close(lgpio.gpiochip_open(chip))


class Panel:
    """The wired button and LED."""

    def __init__(
        self,
        pins: Any,
        pressed: Callable[[], None],
        held: Callable[[float], None],
        keep_listening: Callable[[], None] = lambda: None,
    ) -> None:
        """`pins` is a gpiozero pin factory. `held` is told when the long press began."""
        from gpiozero import LED, Button

        self._pins, self._keep_listening = pins, keep_listening
        self._button = Button(
            BUTTON_PIN, bounce_time=_BOUNCE, hold_time=HOLD_SECONDS, pin_factory=pins
        )
        self._button.when_pressed = lambda: pressed()
        self._button.when_held = lambda: held(time.monotonic() - self._button.pressed_time)
        self._led = LED(LED_PIN, pin_factory=pins)
        self._light: Light | None = None

    @classmethod
    def find(cls, pressed: Callable[[], None], held: Callable[[float], None]) -> "Panel | None":
        """Return the panel on this Pi's header, or None on another computer."""
        if (chip := header_chip()) is None:
            return None
        from gpiozero.pins.lgpio import LGPIOFactory

        return cls(LGPIOFactory(chip), pressed, held, lambda: _wake_lgpio(chip))

    def show(self, light: Light) -> None:
        """Set the LED, and keep the button heard. Call it several times a second."""
        self._keep_listening()
        if light is not self._light:
            self._light = light
            if light is Light.READY:
                self._led.on()
            else:
                self._led.blink(*light.value)

    def close(self) -> None:
        self._button.pin.when_changed = None  # closing alone leaves lgpio's callback in place
        self._button.close()
        self._led.close()
        self._pins.close()
