"""One machine's life, in order: each test goes on from the last."""

import mmap
import os
import random
import re
import threading
import time
from contextlib import suppress

import pytest

from clinic.access import recovery
from clinic.common.audit import CONSOLE
from clinic.transfer.sync import sync
from scripts.package.build import run
from store.db.database import Store
from tests.appliance.life import BAD_MIGRATION, bring, restart, stored, upgrade
from tests.appliance.machine import fat_stick

CODE = "ZEBRA-QUARTZ-4417"  # the patient's
CUTS = int(os.environ.get("LESIONARY_CUTS", 50))
GOOD_MIGRATION = """

@migrations()
def adds_a_table(db: Database) -> None:
    db.executescript("CREATE TABLE from_the_upgrade (x);")
"""


def test_first_start_makes_a_volume_that_the_passphrase_or_the_code_opens(vm):
    vm.code = vm("first_start()")
    assert "LUKS2" in vm.sh("cryptsetup status lesionary")
    restart(vm)
    vm("connect()")
    assert vm("health()['unlocked']") is False
    assert vm.sh("ls -A /var/lib/lesionary") == ""
    with pytest.raises(AssertionError, match="Wrong passphrase"):
        vm("enter('not the passphrase')")
    vm.sh("systemctl start lesionary-nightly")
    assert vm.sh("systemctl show -P ConditionResult lesionary-nightly") == "no"
    vm(f"enter({vm.code.lower()!r})")


def test_the_daemon_is_sandboxed(vm):
    report = vm.sh("systemd-analyze security lesionary.service").splitlines()[-1]
    print(report)
    assert float(re.search(r"\d+\.\d", report)[0]) <= 3.0
    units = "$(find /usr/lib/systemd/system -maxdepth 1 -type f -name '*lesionary*')"
    assert vm.sh(f"systemd-analyze verify --recursive-errors=no {units} 2>&1") == ""


def test_the_scopes_button_and_a_pedal_capture_but_a_keyboard_does_not(vm):
    vm(f"page.post('/patients', code={CODE!r})")
    vm.captures += [
        vm("press_key('A scope', KEY_CAMERA)"),
        vm("press_key('PCsensor FootSwitch', KEY_B)"),
    ]
    assert len({*filter(None, vm.captures)}) == 2
    assert vm("press_key('A keyboard', KEY_B)") is None


def test_a_camera_runs_at_its_best_resolution_unless_limited(vm):
    assert "640×480" in vm("page.get('/device')")
    for move, size in ("lesionary off", "3840/2160"), ("off lesionary", "640/480"):
        vm.sh(f"cd /etc/default && mv {move} && systemctl restart lesionary")
        vm(f"wait(lambda: {size!r} in sh('v4l2-ctl --get-fmt-video'))")
    vm("enter()")


@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        (
            "echo vivid.0 > /sys/bus/platform/drivers/vivid/unbind",
            "until rmmod vivid; do sleep 1; done; modprobe vivid",
        ),
        (
            "v4l2-ctl -c percentage_of_dropped_buffers=100",
            "v4l2-ctl -c percentage_of_dropped_buffers=0",
        ),
        ("v4l2-ctl -c osd_text_mode=2", "v4l2-ctl -c osd_text_mode=0"),
    ],
    ids=["unplugged", "stalled", "frozen"],
)
def test_a_lost_camera_captures_nothing_and_comes_back_by_itself(vm, fault, cure):
    vm.sh(fault)
    time.sleep(8)
    assert vm("health()['camera']") is False
    assert vm("capture()") is None
    vm.sh(cure)
    vm("wait(lambda: health()['camera'])")
    vm.captures.append(vm("wait(capture)"))


def test_a_hot_plugged_stick_is_synced_and_ejected(vm, tmp_path):
    vm.plug(stick := fat_stick(vm.folder / "stick"))
    assert "safe to remove" in vm("task('/sticks/sync', stick=stick())")
    vm.unplug()
    run("mcopy", "-s", "-i", stick, "::LESIONARY", tmp_path)
    with Store(tmp_path / "other") as other:
        recovery.adopt(other, vm.code, CONSOLE)
        sync(other, tmp_path, CONSOLE)
        assert {*other.column("SELECT id FROM captures")} == {*vm.captures}


@pytest.mark.parametrize("make", ["mkfs.vfat -F 32", "mkfs.exfat"])
def test_a_full_stick_and_one_pulled_mid_write_say_so_and_are_healed(vm, make):
    image = vm.folder / "stick"
    image.write_bytes(bytes(40 * 2**20))
    run(*make.split(), image)
    vm.plug(image)
    mount = f"/run/lesionary-sticks/{vm('stick()')}"
    vm.sh(
        f"cd {mount}; echo mine > other; head -c 40M /dev/zero > film; truncate -s -30K film; sync"
    )
    assert "The stick is full" in vm("task('/sticks/sync', stick=stick())")
    vm.sh(f"rm {mount}/film; sync")
    vm.monitor("block_set_io_throttle stick 0 0 0 0 0 1")  # one write a second
    vm("page.post('/sticks/sync', stick=stick())")
    vm(f"wait(lambda: any(Path({mount!r}).rglob('*.part')))")
    vm.unplug()
    assert "was pulled out" in vm("finished()")
    vm("wait(lambda: 'Plug in a USB stick' in page.get('/sticks'))")
    vm.plug(image)
    assert vm("Path('/run/lesionary-sticks', stick(), 'other').read_text()") == "mine\n"
    assert "safe to remove" in vm("task('/sticks/sync', stick=stick())")
    vm.unplug()


def test_a_missed_night_is_caught_up_after_unlocking(vm):
    vm.sh("touch -d '3 days ago' /var/lib/systemd/timers/stamp-lesionary-nightly.timer")
    restart(vm)
    vm("enter()")
    done = "SELECT 1 FROM settings WHERE name IN ('last_refit', 'last_verify')"
    vm(f"wait(lambda: len(query({done!r})) == 2)")


def test_the_clock_the_code_and_the_passphrase_can_be_changed(vm):
    before = vm("time.time()")
    vm("page.post('/clock', **clock(hours=48))")
    assert 47 < (vm("time.time()") - before) / 3600 < 49
    old, vm.code = vm.code, vm("shown_code('/device/key/new')")
    vm(f"page.post('/device/key/confirm', code={vm.code!r}, secret=PASSPHRASE, old_pin=PIN)")
    new = "another long passphrase"
    vm(f"rephrase({vm.code!r}, {new!r})")
    restart(vm)
    for outdated in repr(old), "PASSPHRASE":
        with pytest.raises(AssertionError, match="Wrong passphrase"):
            vm(f"enter({outdated})")
    vm(f"enter({new!r})")
    vm(f"rephrase({new!r}, PASSPHRASE)")


def test_the_watchdog_restarts_a_daemon_that_hangs(vm):
    process = vm.sh("systemctl show -P MainPID lesionary")
    vm.sh(f"kill -STOP {process}")
    vm(f"wait(lambda: sh('systemctl show -P MainPID lesionary') not in ('0', {process!r}))")
    vm("enter()")
    print(vm.sh("lesionary doctor || true"))


def after_upgrade(vm):
    """Return the version that runs and the store's tables. No capture may be missing."""
    assert stored(vm, "SELECT id FROM captures") == {*vm.captures}
    return vm("running_version()"), stored(vm, "SELECT name FROM sqlite_master")


def test_an_upgrade_with_a_wrong_signature_is_refused(vm, package):
    with (deb := package("amd64", "1.1")).open("ab") as file:
        file.write(b"\0")
    assert "is not signed" in vm(f"task({bring(vm, deb)})")
    vm.unplug()
    assert after_upgrade(vm)[0] == "1.0"


def test_a_migration_that_fails_puts_code_store_and_package_back(vm, package):
    upgrade(vm, package("amd64", "1.1", BAD_MIGRATION))
    version, tables = after_upgrade(vm)
    assert (version, "half_done" in tables) == ("1.0", False)
    assert "upgrade failed and was undone" in vm("page.get('/')")
    vm("wait(lambda: listed_version() == '1.0 installed', 3000)")


def test_an_upgrade_migrates_and_keeps_the_data(vm, package):
    upgrade(vm, package("amd64", "1.2", GOOD_MIGRATION))
    version, tables = after_upgrade(vm)
    assert (version, "from_the_upgrade" in tables) == ("1.2", True)
    assert "upgrade failed" not in vm("page.get('/')")


def test_every_acknowledged_capture_survives_power_cuts(vm):
    chance, found = random.Random(0), vm("query('SELECT id, patient FROM lesions')")
    lesion, patient = found[0]
    for _ in range(CUTS):
        vm(f"page.post('/aim', patient={patient!r}, overview=1)")  # saved alike, but not searched
        vm.captures.append(vm("wait(capture)"))
        vm(f"keep_writing({lesion!r})")
        cut = threading.Timer(chance.uniform(0.2, 4), vm.cut_power)
        cut.start()
        with suppress(ConnectionError):
            while True:
                vm.captures += filter(None, [vm("capture()")])
        cut.join()
        vm.boot()
        vm("enter()")
        assert stored(vm, "SELECT id FROM captures") >= {*vm.captures}
    print(len(vm.captures), "captures acknowledged;", vm.sh("lesionary verify"))


def test_removal_keeps_the_data_and_the_raw_disk_reveals_nothing(vm):
    sql = "SELECT hex(substr(file, 6000, 48)) FROM images LIMIT 5"
    pieces = [bytes.fromhex(row[0]) for row in vm(f"query({sql!r})")]
    secrets = [CODE.encode(), b"written as the power fails", vm.code[:9].replace(" ", "-").encode()]
    assert vm.sh(f"grep -c -a {CODE} /dev/mapper/lesionary") != "0"
    vm.sh("dpkg --purge lesionary && test -s /var/lib/lesionary.luks && sync")
    vm.cut_power()
    with vm.disk.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as raw:
        assert raw.find(b"Lesionary's bedside") >= 0  # the plain part can be read
        assert [
            each for each in [*secrets, *pieces, b"long enough passphrase"] if raw.find(each) >= 0
        ] == []
