"""An upgrade from the released package, with a store in use: undone, cut short, and then kept."""

import subprocess
import sys
from pathlib import Path

import pytest

from scripts.package.build import ROOT, VERSION, run, seal
from tests.appliance.life import BAD_MIGRATION, KEY, bring, install, stored, upgrade
from tests.appliance.machine import WORK, base_image, switched_on

RELEASE, ITS_COMMIT = "0.3.0", "8aa9128"
PATIENT, NOTE = "KEPT-0417", "written under the released version"


def released_package(folder):
    """Build the release from its own commit, with its own scripts."""
    run("git", "-C", ROOT, "archive", f"--output={folder}/source.tar", ITS_COMMIT)
    run("tar", "-C", folder, "-xf", folder / "source.tar")
    script = "from scripts.package.build import *; print(stage('amd64', ROOT / 'build'))"
    tree = subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True)
    return seal(Path(tree.strip()), "amd64", WORK, KEY, RELEASE, level=1)


@pytest.fixture(scope="module")
def vm(tmp_path_factory):
    with switched_on(base_image()) as machine:
        install(machine, released_package(tmp_path_factory.mktemp("release")))
        machine("first_start(released=True)")
        machine(f"page.post('/patients', code={PATIENT!r})")
        machine.captures = [machine("wait(capture)") for _ in range(2)]
        lesion = min(stored(machine, "SELECT id FROM lesions"))
        machine(f"page.post('/lesions/{lesion}/note', text={NOTE!r})")
        machine.lesion = lesion
        yield machine


def check_it_runs(vm, version):
    """That version runs, has lost nothing, and takes a photograph."""
    assert vm("running_version()") == version
    assert stored(vm, "SELECT id FROM captures") == {*vm.captures}
    record = vm(f"page.get('/lesions/{vm.lesion}')")
    assert PATIENT in record
    assert NOTE in record
    vm.captures.append(vm("wait(capture)"))
    vm("camera(False)")


def test_an_upgrade_that_fails_puts_the_release_back_with_its_store_and_package(vm, package):
    upgrade(vm, package("amd64", VERSION, BAD_MIGRATION))
    assert "upgrade failed and was undone" in vm("page.get('/')")
    check_it_runs(vm, RELEASE)
    vm(f"wait(lambda: listed_version() == '{RELEASE} installed', 3000)")
    assert "kiosk.py" not in vm.sh("systemctl cat lesionary-kiosk")


def cut_upgrade(vm, package, when):
    """Begin an upgrade, and cut the power as soon as an expression holds in the machine."""
    vm("camera(False)")
    vm(f"page.post({bring(vm, package('amd64', VERSION))})")
    vm(f"wait(lambda: bool({when}), 3000)")
    vm.cut_power()
    vm.boot()
    vm("enter()")


def test_a_cut_while_dpkg_unpacks_leaves_the_release_running(vm, package):
    cut_upgrade(vm, package, "any(Path('/usr/lib/lesionary/numpy').glob('*.dpkg-new'))")
    check_it_runs(vm, RELEASE)


def test_a_cut_while_the_new_version_compiles_leaves_the_release_running(vm, package):
    before = vm("os.listdir('/var/cache/lesionary')")
    cut_upgrade(vm, package, f"set(os.listdir('/var/cache/lesionary')) - set({before})")
    check_it_runs(vm, RELEASE)
    vm(f"wait(lambda: listed_version() == '{RELEASE} installed', 3000)")


def test_a_cut_during_the_trial_goes_on_with_it_and_the_store_is_migrated(vm, package):
    tree = vm("os.readlink('/opt/lesionary/current')")
    cut_upgrade(vm, package, f"sh('cat /run/lesionary-started') != {tree!r}")
    check_it_runs(vm, VERSION)
    assert "0 problems" in vm.sh("lesionary verify")
