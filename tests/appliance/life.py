"""What people do to a machine: install the package, restart it, and bring it an upgrade."""

from contextlib import suppress

from tests.appliance.machine import WORK, fat_stick

KEY = WORK / "test-key.pem"
BAD_MIGRATION = """

@migrations()
def fails_half_way(db: Database) -> None:
    db.executescript("DELETE FROM captures; CREATE TABLE half_done (x);")
    if db.conn.execute("SELECT count(*) FROM changes").fetchone()[0]:
        raise RuntimeError("this migration is broken")
"""


def install(vm, deb):
    vm.plug(fat_stick(vm.folder / "stick", deb))
    vm("wait(lambda: os.path.exists('/dev/sda'))")
    vm.sh("echo LESIONARY_CAMERA_WIDTH=640 > /etc/default/lesionary")  # emulation is slow
    # The kiosk's own tests start it. It would slow the rest, so no upgrade may enable it either.
    vm.sh("mkdir /etc/systemd/system/lesionary-kiosk.service.d")
    condition = r"[Unit]\nConditionPathExists=/run/kiosk-wanted\n"
    vm.sh(f"printf '{condition}' > /etc/systemd/system/lesionary-kiosk.service.d/tests.conf")
    vm.sh("mount /dev/sda /mnt && dpkg -i /mnt/*.deb && umount /mnt")
    vm.unplug()


def restart(vm):
    with suppress(ConnectionError, AssertionError):  # it may be off before it answers
        vm("page.post('/shut-down')")
    assert vm.wait_until_off() == 0
    vm.boot()


def bring(vm, deb):
    """Plug in a stick with a package and its signature. Returns the fields that ask for it."""
    vm.plug(fat_stick(vm.folder / "stick", deb, f"{deb}.sig"))
    return f"'/sticks/upgrade', stick=stick(), name={deb.name!r}"


def upgrade(vm, deb):
    """Install a package from a stick, and sign in once its trial has ended, either way."""
    vm("camera(False)")
    process = vm.sh("systemctl show -P MainPID lesionary")
    vm(f"page.post({bring(vm, deb)})")
    vm(f"wait(lambda: sh('systemctl show -P MainPID lesionary') != {process!r}, 3000)")
    vm("wait(lambda: not os.path.exists('/opt/lesionary/on-trial') and health()['ready'], 3000)")
    vm("enter()")
    vm.unplug()


def stored(vm, sql):
    return {row[0] for row in vm(f"query({sql!r})")}
