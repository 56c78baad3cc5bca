"""The real cage and Chromium, seen through the machine's screen and used by touch and keyboard."""

import re
import time

import cv2
import numpy as np
import pytest

from tests.appliance.guest import PIN

ACCENT, AMBER = (0xA8, 0xD3, 0xE8), (0xEC, 0xD6, 0x8D)  # a primary button, and a refusal
FIELD = (0x0E, 0x0F, 0x10)
KEYS = [
    *(f"f{number}" for number in range(1, 13)),
    *(f"ctrl-{each}" for each in "tnwropsufhjdlk"),
    *(f"ctrl-shift-{each}" for each in ("t", "n", "i", "j", "m", "o", "p", "a", "delete")),
    *("shift-esc", "esc", "shift-f10", "compose", "meta_l", "ac_home", "ac_bookmarks", "help"),
    *("alt-f", "alt-e", "alt-home", "alt-esc", "alt-tab", "alt-spc", "alt-shift-i"),
    *("ctrl-equal", "ctrl-alt-f2", "ctrl-alt-delete", "ctrl-alt-backspace", "alt-sysrq-b"),
]
CLOSING_KEYS = ["ctrl-w", "alt-f4"]


def until(condition, seconds=900):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened: see build/appliance/screen.ppm"
        time.sleep(2)
    return value


def patches(vm, colour=ACCENT):
    """The middles of the button-sized patches of one colour on the screen, from the top."""
    found = (vm.screen() == colour).all(axis=2).astype(np.uint8)
    _, _, facts, middles = cv2.connectedComponentsWithStats(found)
    sized = zip(middles[1:], facts[1:, cv2.CC_STAT_AREA], strict=True)
    return [(int(x), int(y)) for (x, y), area in sized if area > 2000]


def is_locked(vm):
    """Whether the screen is the lock screen, but for a caret or a ring around a control."""
    return (vm.screen() != vm.lock_screen).any(axis=2).mean() < 0.01


def compositor(vm):
    return vm.sh("systemctl show -P MainPID lesionary-kiosk")


def comes_back(vm, process):
    until(lambda: compositor(vm) not in ("0", process))
    until(lambda: is_locked(vm))


@pytest.fixture(scope="module", autouse=True)
def _kiosk(vm):
    vm("[first_start(), camera(False)]")
    patience = "s/^_STARTING, _SILENCE = .*/_STARTING, _SILENCE = 900.0, 120.0/"  # for emulation
    vm.sh(f"sed -i '{patience}' /usr/lib/lesionary/device/kiosk.py")
    flags = 'CHROMIUM_FLAGS="$CHROMIUM_FLAGS --ipc-connection-timeout=900"'  # likewise
    vm.sh(f"echo '{flags}' > /etc/chromium.d/tests")
    tracing = r"[Service]\nEnvironment=WAYLAND_DEBUG=client\nStandardError=file:/run/wayland.log\n"
    vm.sh(f"printf '{tracing}' > /etc/systemd/system/lesionary-kiosk.service.d/tracing.conf")
    vm.sh("touch /run/kiosk-wanted && systemctl daemon-reload && systemctl start lesionary-kiosk")
    until(lambda: len(patches(vm)) == 2)  # "Sign in", and the keypad's "Done"
    time.sleep(10)
    vm.lock_screen = vm.screen()
    vm.panel = vm(f"plug_in('A touchscreen', BTN_TOUCH, {vm.screen().shape[1::-1]})")


def test_chromium_asks_for_the_full_screen_only_once_its_window_exists(vm):
    """cage 0.2.1 aborts if it is asked before the window's first commit."""
    trace = vm.sh(
        r"grep -E 'get_xdg_surface|get_toplevel|commit\(|set_fullscreen' /run/wayland.log"
    )
    before, asked, _ = trace.partition("set_fullscreen")
    assert asked
    window = re.findall(r"get_xdg_surface\(.*(wl_surface.\d+)\)", before)[-1]
    assert f"{window}.commit()" in before.rpartition("get_toplevel")[2]


def test_no_key_leaves_the_page(vm):
    process, boot = compositor(vm), vm.sh("cat /proc/sys/kernel/random/boot_id")
    for key in KEYS:
        vm.monitor(f"sendkey {key}")
        time.sleep(1.5)
        assert is_locked(vm), key
    time.sleep(20)
    assert is_locked(vm)
    assert compositor(vm) == process
    assert (
        vm.sh("cat /proc/sys/kernel/random/boot_id /sys/class/tty/tty0/active") == f"{boot}\ntty1"
    )
    vm.monitor("sendkey 1")
    vm.monitor("sendkey ret")
    until(lambda: patches(vm, AMBER))  # "Wrong PIN": so the keys did arrive
    vm(f"tap({vm.panel}, *{patches(vm, AMBER)[0]})")
    until(lambda: is_locked(vm))


def test_a_double_tap_across_a_page_load_does_not_act_on_the_new_page(vm):
    """The top bar's "Lock" comes up where "Sign in" was."""
    x, y = patches(vm)[0]
    spot = f"{vm.panel}, {x + 10}, {y}"
    for double_tap in f"tap({spot}, 0.15)", f"tap({spot}, 0.4)", f"tap_until_loaded({spot})":
        vm(f"tap({vm.panel}, *{patches(vm, FIELD)[0]})")
        for digit in PIN:
            time.sleep(1)
            vm.monitor(f"sendkey {digit}")
        time.sleep(2)
        vm(double_tap)
        until(lambda: [x > 600 and y > 380 for x, y in patches(vm)] == [True])  # "Capture"
        time.sleep(10)
        assert not is_locked(vm), double_tap
        vm(f"tap({spot})")
        until(lambda: is_locked(vm))


@pytest.mark.parametrize(
    "fault",
    [
        "kill -SEGV $(systemctl show -P MainPID lesionary-kiosk)",
        "kill -KILL $(grep -la 'type=rendere[r]' /proc/[0-9]*/cmdline | cut -d/ -f3)",
    ],
    ids=["cage crashes", "the page crashes"],
)
def test_the_kiosk_comes_back_by_itself(vm, fault):
    process = compositor(vm)
    vm.sh(fault)
    comes_back(vm, process)


@pytest.mark.parametrize("key", CLOSING_KEYS)
def test_a_key_that_closes_the_browser_brings_the_page_back(vm, key):
    vm.monitor(f"sendkey {key}")
    time.sleep(15)
    until(lambda: is_locked(vm))
    assert vm.sh("cat /sys/class/tty/tty0/active") == "tty1"


def test_the_screen_is_turned_and_touch_follows(vm):
    upright = patches(vm)
    vm("page.post('/sign-in', name=NAME, pin=PIN)")
    vm("[page.post('/kiosk/turn'), page.post('/kiosk/turn', keep=1), page.post('/lock')]")
    until(lambda: len(patches(vm)) == 2 and not {*patches(vm)} & {*upright})
    time.sleep(60)  # udev announces the panel anew
    assert not patches(vm, AMBER)
    vm(f"tap({vm.panel}, *{patches(vm)[0]})")
    until(lambda: patches(vm, AMBER), 120)  # "Wrong PIN"
