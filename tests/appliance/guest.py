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
KEY_CAMERA, KEY_B = 212, 48
page = None


def sh(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def wait(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, RuntimeError):
            if value := condition():
                return value
        time.sleep(0.2)
    raise TimeoutError(sh("journalctl -b --no-pager -n 40"))


def health():
    return json.load(urlopen(f"{URL}/healthz", timeout=10))


def connect():
    global page
    page = wait(lambda: Client(URL))


def clock(hours=0):
    now = time.localtime(time.time() + 3600 * hours)
    return {"day": time.strftime("%d/%m/%Y", now), "time": time.strftime("%H:%M", now)}


def first_start():
    connect()
    page.post("/start/language", language="en")
    page.post("/start/date", **clock())
    secrets = {
        "pin": PIN,
        "pin_again": PIN,
        "passphrase": PASSPHRASE,
        "passphrase_again": PASSPHRASE,
    }
    page.post("/start/administrator", name=NAME, **secrets)
    code = shown_code("/start/code")
    page.post("/start/confirm", code=code)
    return code


def shown_code(path):
    return " ".join(re.findall(r"<span>([A-Z2-7]{4})</span>", page.get(path)))


def enter(secret=PASSPHRASE):
    connect()
    page.post("/unlock", secret=secret, **clock())
    page.post("/sign-in", name=NAME, pin=PIN)
    wait(lambda: health()["camera"] and health()["ready"])


def saved():
    """The capture that the screen says is saved, if any."""
    found = re.search(r'id="query" class="figure" href="/captures/(\w+)"', page.get("/"))
    return found and found[1]


def capture():
    time.sleep(0.4)
    page.post("/capture")
    return saved()


def press_key(name, key):
    """Plug in an input device, press a key on it, and unplug it."""
    page.post("/live")
    device = os.open("/dev/uinput", os.O_WRONLY)
    fcntl.ioctl(device, 0x40045564, 1)  # UI_SET_EVBIT, EV_KEY
    fcntl.ioctl(device, 0x40045565, key)  # UI_SET_KEYBIT
    fcntl.ioctl(device, 0x405C5503, struct.pack("4H80sI", 3, 1, 1, 1, name.encode(), 0))  # set-up
    fcntl.ioctl(device, 0x5501)  # UI_DEV_CREATE
    time.sleep(4)
    for value in 1, 0:
        os.write(device, struct.pack("llHHi", 0, 0, 1, key, value) + struct.pack("llHHi", *[0] * 5))
    time.sleep(2)
    wait(lambda: "Hold still" not in page.get("/"))
    os.close(device)
    return saved()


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

    threading.Thread(target=write, daemon=True).start()


def query(sql):
    script = """import json, sqlite3, sys
print(json.dumps(sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchall()))"""
    command = ["runuser", "-u", "lesionary", "--", "python3", "-c", script]
    return json.loads(
        subprocess.check_output([*command, "/var/lib/lesionary/data/lesionary.sqlite", sql])
    )


def running_version():
    return Path("/opt/lesionary/current/version").read_text().strip()


def rephrase(secret, new):
    twice = {"passphrase": new, "passphrase_again": new}
    page.post("/device/key/passphrase", secret=secret, old_pin=PIN, **twice)
