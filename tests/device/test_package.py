"""The package's scripts under the real dpkg, with tiny packages in a folder of their own."""

import os
import shutil
import subprocess
from configparser import ConfigParser

import pytest

from scripts.package.build import ROOT

FILES = ROOT / "scripts/package/files"


def test_the_journal_outlasts_a_reboot_on_raspberry_pi_os(tmp_path):
    folder = shutil.copytree(FILES / "usr/lib/systemd/journald.conf.d", tmp_path / "journald")
    (folder / "40-rpi-volatile-storage.conf").write_text("[Journal]\nStorage=volatile\n")
    (settings := ConfigParser()).read(sorted(folder.iterdir()))  # in systemd's order
    assert settings["Journal"]["Storage"] == "persistent"


@pytest.mark.skipif(not shutil.which("dpkg"), reason="it needs dpkg")
@pytest.mark.parametrize("how_far", ["--install", "--unpack"], ids=["undone", "cut short"])
def test_dpkg_lists_the_version_that_runs_after_a_failed_upgrade(tmp_path, how_far):
    root, running = tmp_path / "root", tmp_path / "root/opt/lesionary/current/version"
    for folder in running.parent, root / "var/lib/dpkg":
        folder.mkdir(parents=True)
    settings = {"DPKG_ROOT": str(root), "DPKG_FORCE": "not-root,script-chrootless,bad-path"}
    (home := tmp_path / "home").mkdir()
    (home / ".dpkg.cfg").write_text(f"log {tmp_path}/log\n")

    def run(*command):
        environment = os.environ | settings | {"HOME": str(home)}
        return subprocess.check_output(command, env=environment, text=True)

    def package(version):
        tree = tmp_path / version
        (tree / "DEBIAN").mkdir(parents=True)
        shutil.copy(FILES / "DEBIAN/preinst", tree / "DEBIAN")
        (tree / "DEBIAN/prerm").write_text("#!/bin/sh\n")
        (tree / "DEBIAN/prerm").chmod(0o755)
        fields = "Package: lesionary\nArchitecture: all\nMaintainer: Tests\nDescription: tiny"
        (tree / "DEBIAN/control").write_text(f"{fields}\nVersion: {version}\n")
        (tree / "usr").mkdir()
        for name in "unit", f"only in {version}":
            (tree / "usr" / name).write_text(version)
        run("dpkg-deb", "--root-owner-group", "--build", tree)
        return f"{tree}.deb"

    def after_a_start():
        run(FILES / "usr/libexec/lesionary/restore-package")
        files = {path.name: path.read_text() for path in (root / "usr").iterdir()}
        return run("dpkg-query", "-Wf", "${Version} ${db:Status-Status}", "lesionary"), files

    run("dpkg", "--install", package("1.0"))
    running.write_text("1.0\n")
    run("dpkg", how_far, package("2.0"))
    assert after_a_start() == ("1.0 installed", {"unit": "1.0", "only in 1.0": "1.0"})
    run("dpkg", "--install", package("3.0"))
    running.write_text("3.0\n")
    assert after_a_start() == ("3.0 installed", {"unit": "3.0", "only in 3.0": "3.0"})
