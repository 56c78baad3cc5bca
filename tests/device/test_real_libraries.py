"""Run the tests in `made_up`, each file in a process that has `preload.c` in it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

MADE_UP = Path(__file__).with_name("made_up")


@pytest.mark.parametrize("name", sorted(path.name for path in MADE_UP.glob("test_*.py")))
def test_the_real_libraries_work_with_made_up_devices(name, tmp_path):
    library = str(tmp_path / "preload.so")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, MADE_UP / "preload.c"], check=True)
    settings = {"LD_PRELOAD": library, "LESIONARY_MADE_UP": library, "LG_WD": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path / 'inner'}", MADE_UP / name],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
