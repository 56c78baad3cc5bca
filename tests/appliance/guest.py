"""What the tests do inside the virtual machine. It is sent there after `tests/client.py`."""

# ruff: noqa: F821
import fcntl
import json
import os
import re
import struct
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

URL = "http://127.0.0.1:8750"
NAME, PIN, PASSPHRASE = "Doctor", "2468", "a long enough passphrase"
EV_KEY, EV_ABS = 1, 3
KEY_CAMERA, KEY_B, BTN_TOUCH = 212, 48, 330
page = None


def sh(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def wait(condition, seconds=300, every=0.2):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, RuntimeError):
            if value := condition():
                return value
        time.sleep(every)
    raise TimeoutError(sh("journalctl -b --no-pager -n 40"))


def health():
    return json.load(urlopen(f"{URL}/healthz", timeout=10))


def connect():
    global page
    page = wait(lambda: Client(URL), 900)


def clock(hours=0):
    now = time.localtime(time.time() + 3600 * hours)
    return {"day": time.strftime("%d/%m/%Y", now), "time": time.strftime("%H:%M", now)}


def make_administrator():
    page.post("/start/date", **clock())
    twice = {"pin_again": PIN, "passphrase_again": PASSPHRASE}
    page.post("/start/administrator", name=NAME, pin=PIN, passphrase=PASSPHRASE, **twice)


def camera(plugged_in):
    """Plug the virtual camera in or out. Its frames take most of an emulated processor's time."""
    if plugged_in != Path("/sys/bus/platform/drivers/vivid/vivid.0").exists():
        if plugged_in:
            sh("until rmmod vivid; do sleep 1; done; modprobe vivid")
        else:
            sh("echo vivid.0 > /sys/bus/platform/drivers/vivid/unbind")


def up_to_the_code(released=False):
    """Go through the first start until it shows its code. The release asks another question."""
    camera(False)
    connect()
    if released:
        page.post("/start/language", language="en")
    else:
        page.post("/start/clinic", way="new")
    make_administrator()
    return shown_code("/start/code")


def first_start(released=False):
    code = up_to_the_code(released)
    page.post("/start/confirm", code=code)
    get_ready()
    return code


def shown_code(path):
    return " ".join(re.findall(r"<span>([A-Z2-7]{4})</span>", page.get(path)))


def enter(secret=PASSPHRASE):
    connect()
    camera(False)
    page.post("/unlock", secret=secret, **clock())
    page.post("/sign-in", name=NAME, pin=PIN)
    get_ready()


def get_ready():
    wait(lambda: health()["ready"], 900)
    camera(True)
    wait(lambda: health()["camera"])


def saved():
    """The capture that the screen says is saved, if any."""
    found = re.search(r'id="query" class="figure" href="/captures/(\w+)"', page.get("/"))
    return found and found[1]


def capture():
    time.sleep(0.4)
    page.post("/capture")
    return saved()


def plug_in(name, key, panel=None):
    """Make an input device with one key. With the size of a `panel`, it is a touchscreen."""
    device = os.open("/dev/uinput", os.O_WRONLY)
    fcntl.ioctl(device, 0x40045564, EV_KEY)  # UI_SET_EVBIT
    fcntl.ioctl(device, 0x40045565, key)  # UI_SET_KEYBIT
    for axis, length in enumerate(panel or ()):
        fcntl.ioctl(device, 0x40045564, EV_ABS)
        fcntl.ioctl(device, 0x4004556E, 1)  # UI_SET_PROPBIT, INPUT_PROP_DIRECT
        range_ = struct.pack("H6i", axis, 0, 0, length - 1, 0, 0, 0)
        fcntl.ioctl(device, 0x401C5504, range_)  # UI_ABS_SETUP
    fcntl.ioctl(device, 0x405C5503, struct.pack("4H80sI", 3, 1, 1, 1, name.encode(), 0))  # set-up
    fcntl.ioctl(device, 0x5501)  # UI_DEV_CREATE
    time.sleep(4)
    return device


def send(device, *events):
    os.write(device, b"".join(struct.pack("llHHi", 0, 0, *each) for each in (*events, (0, 0, 0))))


def press_key(name, key):
    """Plug in an input device, press a key on it, and unplug it."""
    page.post("/live")
    device = plug_in(name, key)
    for value in 1, 0:
        send(device, (EV_KEY, key, value))
    time.sleep(2)
    wait(lambda: "Hold still" not in page.get("/"))
    os.close(device)
    return saved()


def tap(panel, x, y, *pauses):
    """Tap a spot of the panel, and again after each pause."""
    for pause in (0, *pauses):
        time.sleep(pause)
        send(panel, (EV_ABS, 0, x), (EV_ABS, 1, y), (EV_KEY, BTN_TOUCH, 1))
        send(panel, (EV_KEY, BTN_TOUCH, 0))


def beats():
    return json.load(urlopen(f"{URL}/kiosk/news.json", timeout=60))["beats"]


def tap_until_loaded(panel, x, y):
    """Tap a spot over and over, until the page that this leads to has run its scripts."""
    before = beats()
    wait(lambda: beats() > before, every=0.05)  # the old page's next sign of life is now far off
    before = beats()
    wait(lambda: beats() > before or tap(panel, x, y), every=0.15)


def task(path, **fields):
    page.post(path, **fields)
    return finished()


def finished():
    wait(lambda: not json.loads(page.get("/sticks/news.json"))["busy"], 3000)
    return page.get("/sticks/task")


def stick():
    return wait(lambda: json.loads(page.get("/sticks/news.json"))["sticks"])[0]


def keep_writing(lesion):
    """Commit without a pause, so that a power cut falls in the middle of a write."""

    def write():
        while True:
            page.post(f"/lesions/{lesion}/note", text="written as the power fails")

    in_background(write)


def in_background(work):
    threading.Thread(target=work, daemon=True).start()


def query(sql):
    script = """import json, sqlite3, sys
print(json.dumps(sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchall()))"""
    command = ["runuser", "-u", "lesionary", "--", "python3", "-c", script]
    return json.loads(
        subprocess.check_output([*command, "/var/lib/lesionary/data/lesionary.sqlite", sql])
    )


def running_version():
    return Path("/opt/lesionary/current/version").read_text().strip()


def listed_version():
    time.sleep(10)  # asking is slow, and would slow what is waited for
    return sh("dpkg-query -Wf '${Version} ${db:Status-Status}' lesionary")


def rephrase(secret, new):
    twice = {"passphrase": new, "passphrase_again": new}
    page.post("/device/key/passphrase", secret=secret, old_pin=PIN, **twice)
