"""A Debian 13 virtual machine with no network, a virtual camera, and a USB port."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from scripts.package.build import DEPENDS, ROOT, run

WORK = ROOT / "build/appliance"
_HERE = Path(__file__).parent
PACKAGES = sorted({name.split()[0] for name in DEPENDS})
_FOR_THE_TESTS = ["linux-image-amd64", "systemd-sysv", "v4l-utils", "wlr-randr"]
_FILES = {
    "etc/systemd/system/multi-user.target.d/agent.conf": "[Unit]\nWants=agent.service\n",
    "etc/systemd/system/agent.service": (
        "[Service]\nExecStart=python3 /agent.py\nRestart=always\nRestartSec=1\n"
    ),
    "etc/modules-load.d/tests.conf": "vivid\nuinput\n",
    "etc/modprobe.d/vivid.conf": "options vivid node_types=1 num_inputs=1 input_types=0\n",
    # A USB scope gets such a name from udev; the virtual one is on no bus.
    "etc/udev/rules.d/70-vivid.rules": (
        'KERNEL=="video*", SYMLINK+="v4l/by-id/vivid-video-index0"\n'
    ),
    # As on Raspberry Pi OS.
    "usr/lib/systemd/journald.conf.d/40-rpi-volatile-storage.conf": "[Journal]\nStorage=volatile\n",
    "etc/fstab": "/dev/vda / ext4 defaults 0 1\n",
    "agent.py": (_HERE / "agent.py").read_text(),
}


def base_image():
    """Only what the package depends on. It is made once, as it takes minutes."""
    image, tree = WORK / "base.img", WORK / "tree"
    if not image.exists():
        shutil.rmtree(tree, ignore_errors=True)
        WORK.mkdir(parents=True, exist_ok=True)
        include = ",".join([*PACKAGES, *_FOR_THE_TESTS])
        run("mmdebstrap", "--quiet", "--variant=apt", f"--include={include}", "trixie", tree)
        for name, text in _FILES.items():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_text(text)
        for name in "vmlinuz", "initrd.img":
            shutil.copyfile(next((tree / "boot").glob(f"{name}-*")), WORK / name)
        run("mkfs.ext4", "-q", "-F", "-d", tree, WORK / "draft.img", "9G")
        (WORK / "draft.img").rename(image)
        shutil.rmtree(tree)
    return image


def fat_stick(path, *files):
    path.unlink(missing_ok=True)
    run("mkfs.vfat", "-C", "-F", 32, path, 600_000)
    if files:
        run("mcopy", "-i", path, *files, "::")
    return path


@contextmanager
def switched_on(image):
    """A machine that runs from its own copy of a disk."""
    with TemporaryDirectory(dir=WORK) as folder, TemporaryDirectory() as sockets:
        machine = Machine(Path(folder), Path(sockets), image)
        machine.boot()
        try:
            yield machine
        finally:
            machine.cut_power()


class Machine:
    def __init__(self, folder, sockets, image):
        self._sockets = sockets  # a folder with a short path, as a socket's is limited
        self.folder, self.disk = folder, folder / "disk.img"
        self.captures = []  # that it has acknowledged
        run("cp", "--sparse=always", image, self.disk)

    def boot(self):
        sockets = {name: self._sockets / name for name in ("agent", "monitor")}
        for path in sockets.values():
            path.unlink(missing_ok=True)
        # Like a Pi 4, this processor has no AES instructions.
        accelerator = os.environ.get("LESIONARY_ACCEL", "tcg")
        options = f"""-machine q35,accel={accelerator} -cpu Nehalem -m 2048
            -nic none -display none
            -vga none -device virtio-vga,xres=800,yres=480 -device qemu-xhci -device usb-tablet
            -kernel {WORK}/vmlinuz -initrd {WORK}/initrd.img -serial file:{self.folder}/console
            -drive file={self.disk},format=raw,if=virtio -device virtio-serial
            -chardev socket,id=agent,path={sockets["agent"]},server=on,wait=off
            -device virtserialport,chardev=agent,name=agent
            -monitor unix:{sockets["monitor"]},server=on,wait=off"""
        kernel = "root=/dev/vda rw console=ttyS0 quiet mitigations=off"
        self._qemu = subprocess.Popen(["qemu-system-x86_64", *options.split(), "-append", kernel])
        self._agent, self._monitor = (_connect(path) for path in sockets.values())
        self._monitor_says()
        assert json.loads(self._agent.readline()) == "ready"
        for path in _HERE.parent / "client.py", _HERE / "guest.py":
            self(path.read_text(), "exec")

    def __call__(self, source, mode="eval"):
        """The value of an expression, worked out inside."""
        self._agent.write(json.dumps([source, mode]) + "\n")
        self._agent.flush()
        if not (line := self._agent.readline()).endswith("\n"):
            raise ConnectionError("the machine is off")
        reply = json.loads(line)
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def sh(self, command):
        return self(f"sh({command!r})")

    def monitor(self, command):
        self._monitor.write(f"{command}\n")
        self._monitor.flush()
        self._monitor_says()

    def _monitor_says(self):
        said = ""
        while not said.endswith("(qemu) "):
            said += self._monitor.read(1) or "(qemu) "

    def screen(self):
        """What the panel shows, as it is mounted."""
        self.monitor(f"screendump {WORK}/screen.ppm")
        return np.asarray(Image.open(WORK / "screen.ppm"))

    def plug(self, image):
        self.monitor(f"drive_add 0 if=none,id=stick,format=raw,file={image}")
        self.monitor("device_add usb-storage,id=usb,drive=stick,removable=on")

    def unplug(self):
        self.monitor("device_del usb")
        self("wait(lambda: not os.path.exists('/dev/sda'))")

    def wait_until_off(self):
        return self._qemu.wait(300)

    def cut_power(self):
        """The guest's memory is lost. What it had sent to its disk is kept, flushed or not."""
        self._qemu.kill()
        self._qemu.wait()


def _connect(path):
    line = socket.socket(socket.AF_UNIX)
    deadline = time.monotonic() + 30
    while line.connect_ex(str(path)):
        assert time.monotonic() < deadline, "QEMU did not start"
        time.sleep(0.05)
    line.settimeout(3600)
    return line.makefile("rw", errors="replace")
