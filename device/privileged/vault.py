"""The LUKS volume that holds the data folder: a file that takes the disk's free space."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from device.privileged import RefusalError, run

VOLUME = Path("/var/lib/lesionary.luks")
DRAFT = VOLUME.with_suffix(".new")  # its name until it is whole
MOUNT = Path("/var/lib/lesionary")
_MAPPED = Path("/dev/mapper/lesionary")
_FOR_THE_SYSTEM = 4 * 10**9  # bytes left free, which an upgrade needs
_SMALLEST = 10**9
# A change fills the spare slot before it empties the other, so a power cut leaves one that works.
_PASSPHRASE_SLOTS, _CODE_SLOTS = (0, 1), (2, 3)
_HARDNESS = ("--pbkdf", "argon2id", "--pbkdf-memory", 256 * 1024, "--iter-time", 1500)
_WRONG_SECRET, _NEEDS_REPAIR = 2, 4  # exit statuses of cryptsetup and of e2fsck


def state() -> str:
    """Return whether the volume is "open", "locked" or "absent"."""
    if os.path.ismount(MOUNT):
        return "open"
    return "locked" if VOLUME.exists() else "absent"


@contextmanager
def _alone() -> Iterator[None]:
    with Path("/run/lesionary-root/vault.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def create(secret: str, code: str) -> None:
    """Make the volume, which the passphrase `secret` or the recovery code opens, and mount it.

    An existing volume is never touched, and the new one gets its name only once it is whole.
    """
    with _alone():
        if VOLUME.exists():
            raise RefusalError("the volume exists already")
        if _MAPPED.exists():
            run("cryptsetup", "close", _MAPPED.name)
        DRAFT.unlink(missing_ok=True)
        size = (shutil.disk_usage(VOLUME.parent).free - _FOR_THE_SYSTEM) >> 20 << 20
        if size < _SMALLEST:
            raise RefusalError("space")
        DRAFT.touch(0o600)
        run("fallocate", "--length", size, DRAFT)
        has_aes = "aes" in Path("/proc/cpuinfo").read_text().split()  # a Pi 4 has not
        cipher = "aes-xts-plain64" if has_aes else "xchacha12,aes-adiantum-plain64"
        options = ("--cipher", cipher, "--sector-size", 4096, *_HARDNESS)
        run("cryptsetup", "-q", "luksFormat", *options, "--key-file", "-", DRAFT, secret=secret)
        _add(DRAFT, secret, code, _CODE_SLOTS[0])
        _open(DRAFT, secret)
        run("mkfs.ext4", "-q", "-m", 0, "-T", "largefile", _MAPPED)
        os.sync()
        DRAFT.rename(VOLUME)
        os.sync()
        _mount()


def unlock(secret: str) -> None:
    """Open, check and mount the volume. If it is open already, only check the secret."""
    with _alone():
        if _MAPPED.exists():
            _check(secret)
        else:
            _open(VOLUME, secret)
        if state() != "open":
            if run("e2fsck", "-p", _MAPPED, fine=(0, 1, 2, _NEEDS_REPAIR)) == _NEEDS_REPAIR:
                run("e2fsck", "-y", _MAPPED, fine=(0, 1, 2))  # there is no console to ask on
            _mount()


def recode(secret: str, code: str) -> None:
    """Replace the recovery code. `secret` is anything that opens the volume now."""
    _replace(secret, code, _CODE_SLOTS)


def rephrase(secret: str, passphrase: str) -> None:
    """Replace the passphrase. `secret` is anything that opens the volume now."""
    _replace(secret, passphrase, _PASSPHRASE_SLOTS)


def _replace(secret: str, new: str, slots: tuple[int, int]) -> None:
    with _alone():
        _check(secret)
        used = [slot for slot in slots if _is_used(slot)]
        if len(used) == 2:  # an earlier change was cut short; keep whichever is known to work
            opens = _opens(secret, "--key-slot", used[0])
            _empty(used.pop(1 if opens else 0))
        _add(VOLUME, secret, new, min({*slots} - {*used}))
        for slot in used:
            _empty(slot)


def _is_used(slot: int) -> bool:
    return _status("", "--test-passphrase", "--key-slot", slot, VOLUME, fine=(0, 1, 2)) != 1


def _empty(slot: int) -> None:
    run("cryptsetup", "-q", "luksKillSlot", VOLUME, slot)


def _add(volume: Path, secret: str, new: str, slot: int) -> None:
    with os.fdopen(os.memfd_create("secret"), "w") as file:
        file.write(new)
        file.flush()
        in_memory = f"/proc/{os.getpid()}/fd/{file.fileno()}"
        options = (*_HARDNESS, "--new-key-slot", slot, "--key-file", "-")
        run("cryptsetup", "luksAddKey", *options, volume, in_memory, secret=secret)


def _status(secret: str, *arguments: object, fine: tuple[int, ...] = (0, _WRONG_SECRET)) -> int:
    return run("cryptsetup", "open", "--key-file", "-", *arguments, secret=secret or " ", fine=fine)


def _opens(secret: str, *options: object) -> bool:
    return _status(secret, "--test-passphrase", *options, VOLUME) == 0


def _check(secret: str) -> None:
    if not _opens(secret):
        raise RefusalError("secret")


def _open(volume: Path, secret: str) -> None:
    run("swapoff", "--all")  # from here on, memory holds patients' data
    if _status(secret, volume, _MAPPED.name):
        raise RefusalError("secret")


def _mount() -> None:
    run("systemctl", "start", "var-lib-lesionary.mount")
    (data := MOUNT / "data").mkdir(0o700, exist_ok=True)
    shutil.chown(data, "lesionary", "lesionary")
